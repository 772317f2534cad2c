"""Builds every reachable state of a game, with the chance of each step between them."""
