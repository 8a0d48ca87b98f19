"""What the cases of several areas are built from."""
