"""What the built-in commands share: their options, and how they write to a terminal."""
