"""How a message becomes turns, for every kind of bot. `exchange.py` makes all the decisions."""
