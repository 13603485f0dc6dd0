"""JSON Lines and JSON documents. New text is spliced in, so numbers, key order and spacing stay as they were."""
