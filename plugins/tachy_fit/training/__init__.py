"""Learning a bot from its examples."""
