"""Create, read, update and delete, on built-in kinds."""
