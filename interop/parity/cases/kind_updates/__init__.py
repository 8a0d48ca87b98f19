"""What may change once an object exists, the subresources, field selectors and deletion."""
