"""What the server stores for a new object of each kind: defaults, status and admission."""
