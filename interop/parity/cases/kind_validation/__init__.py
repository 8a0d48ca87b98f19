"""What each kind refuses and what it lets through: one mistake per dry-run create."""
