"""Each suite has a `run` that returns its results as Markdown."""
