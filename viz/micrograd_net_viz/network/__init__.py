"""The network picture, at whatever detail fits on a slide."""
