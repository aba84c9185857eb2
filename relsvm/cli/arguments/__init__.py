"""The commands' arguments, apart from their work so that help starts at once."""
