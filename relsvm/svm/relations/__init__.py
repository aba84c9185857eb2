"""What a classifier of relations has beyond its kernel machine, and its work on documents."""
