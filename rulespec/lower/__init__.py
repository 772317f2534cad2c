"""Resolves names, checks types and lowers to the core, in one pass over each declaration."""
