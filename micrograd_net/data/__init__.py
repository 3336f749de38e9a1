"""Tables to numbers, and the built-in datasets."""
