"""The library that the built-in plugins share, and that yours may use too. docs/toolkit.md describes it."""
