"""Wire formats: JSON, YAML and protobuf, negotiation, how values are written, and size limits."""
