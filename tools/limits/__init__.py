"""The checker of limits. See docs/limits.md."""
