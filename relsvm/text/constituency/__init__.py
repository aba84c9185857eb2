"""The linker for constituency trees, as in the paper: Charniak's parser and WordNet."""
