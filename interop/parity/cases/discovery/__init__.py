"""What a server says about itself: version, groups, resources, OpenAPI and health."""
