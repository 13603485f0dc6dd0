"""The ways to reach a bot. They carry turns, and decide nothing."""
