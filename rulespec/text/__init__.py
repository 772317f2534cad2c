"""Says what happens in a game, in its author's own names."""
