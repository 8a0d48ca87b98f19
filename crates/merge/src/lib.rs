//! Kubernetes' patches, field ownership and server-side apply.
