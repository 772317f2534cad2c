"""Finds the files of a game, and resolves their edits into one list of declarations."""
