"""Coverage-guided fuzzing of the readers and the engine; docs/architecture.md says how."""
