"""The cases, with a module or a package for each area."""
