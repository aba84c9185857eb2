"""Trees, vectors, examples and labels."""
