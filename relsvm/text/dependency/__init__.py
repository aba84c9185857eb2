"""The linker for dependency trees, in any language that spaCy parses."""
