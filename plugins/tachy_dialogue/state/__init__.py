"""Track what the customer has told us and asked for, and complete their follow-ups."""
