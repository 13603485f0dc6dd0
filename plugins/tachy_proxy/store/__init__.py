"""What is kept about each sender, in memory or in Redis. All of it is bounded and expires."""
