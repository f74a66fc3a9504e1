"""`compare`: its `plan`, its `runner`, its `cache` of finished runs, and its statistics."""
