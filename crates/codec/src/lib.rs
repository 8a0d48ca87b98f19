//! Kubernetes' wire formats: JSON, YAML, protobuf and query strings.
