"""Solves a graph of states for its chances: exactly, or within a bound that is itself exact."""
