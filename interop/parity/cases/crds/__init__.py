"""CustomResourceDefinitions, and the objects that they define."""
