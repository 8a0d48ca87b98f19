"""Checkers that start servers of their own. Run them from the root, as `python3 -m tools.NAME`."""
