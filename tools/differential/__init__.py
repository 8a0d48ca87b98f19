"""The differential tester. See README.md."""
