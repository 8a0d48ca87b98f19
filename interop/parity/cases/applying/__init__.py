"""Server-side apply, and the managedFields that every write maintains."""
