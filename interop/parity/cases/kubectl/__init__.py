"""The real kubectl doing everyday work. No controller runs, so the cases write any status."""
