"""The columns and cells that `kubectl get` shows for each kind."""
