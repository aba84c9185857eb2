"""Formats whose records have named fields, and the map from those names to roles."""
