"""The page at /playground, and the two routes that only it calls."""
