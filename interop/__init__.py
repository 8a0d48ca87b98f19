"""What checks skeg against the real Kubernetes and its clients. See README.md."""
