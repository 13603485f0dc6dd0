"""Counters in Prometheus's default registry, which `tachy serve` shows. No label holds a message."""

from prometheus_client import Counter, Histogram

OUTCOMES = Counter("tachy_llm_outcomes", "Messages and replies meant for the LLM.", ["task", "outcome"])
CALLS = Counter("tachy_llm_calls", "Requests sent to the LLM's server.")
CACHE_HITS = Counter("tachy_llm_cache_hits", "Answers that came from the cache.")
TOKENS = Counter("tachy_llm_tokens", "Tokens that the server says it used.", ["kind"])
SECONDS = Histogram("tachy_llm_call_seconds", "Time that a request took.", buckets=(0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 30))
