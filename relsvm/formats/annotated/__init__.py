"""Formats that mark spans of a text, and the relations between them."""
