"""One resource in several API versions: CRDs, conversion webhooks and built-in kinds."""
