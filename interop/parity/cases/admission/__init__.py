"""What stands between a write and storage: webhooks, validating policies and the default plugins."""
