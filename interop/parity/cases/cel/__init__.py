"""CEL rules in a CRD's schema (x-kubernetes-validations)."""
