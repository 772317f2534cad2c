"""Proof obligations as SMT-LIB scripts: a file each, or one stream."""

from __future__ import annotations

from collections.abc import Mapping

from rulespec.exporting.seals import BLANK_SEAL, sealed


def scripts(obligations: Mapping[str, str]) -> dict[str, str]:
    return {name: sealed(f"; {BLANK_SEAL}\n{text.rstrip()}\n") for name, text in obligations.items()}


def stream(obligations: Mapping[str, str]) -> str:
    """For one run of a solver. An `(exit)` would end that run early, so it is left out."""
    parts = (
        f"; {name}\n{text.rstrip().removesuffix('(exit)').rstrip()}\n" for name, text in obligations.items()
    )
    return "(reset)\n".join(parts)
