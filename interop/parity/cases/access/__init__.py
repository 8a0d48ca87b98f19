"""Who a caller is and what they may do: tokens, reviews, RBAC and impersonation."""
