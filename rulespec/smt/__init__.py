"""Proves claims by induction with Z3. docs/proofs.md gives the method."""
