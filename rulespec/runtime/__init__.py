"""The reference interpreter. What it does is what the language means."""
