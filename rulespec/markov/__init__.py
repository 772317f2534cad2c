"""Exact chances: of one table, and of a whole game over all its states."""
