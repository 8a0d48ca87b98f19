"""Lists: selectors, pages, versions and order."""
