"""Requests, and the answers that kube-apiserver 1.34.3 gave to them. See ../README.md."""
