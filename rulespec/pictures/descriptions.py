"""Says what a drawing shows, for a reader who cannot see it."""

from __future__ import annotations

from rulespec.ir.core import COLOURS
from rulespec.pictures.drawing import Drawing, Shape

_MOST_NAMED = 60
_BRIEF = 10


def described(drawing: Drawing, title: str, opening: Drawing | None = None) -> str:
    """The shapes' own `alt` texts or, where there are none, what stands in each row; then the key.

    A long description leaves out what was already so in the `opening` position.
    """
    sentences = list(dict.fromkeys(shape.alt for shape in drawing.shapes if shape.alt)) or _rows(drawing)
    known = {shape.alt for shape in opening.shapes} if opening and len(sentences) > _BRIEF else set()
    if set() < (news := set(sentences) - known) < set(sentences):
        sentences = [*(words for words in sentences if words in news), "The rest is as at the start"]
    key = "; ".join(f"{shape_name(shapes[0])}, {words}" for words, shapes in drawing.key().items())
    parts = [title or "A picture", *sentences, *([f"Key: {key}"] if key else [])]
    return " ".join(part if part.endswith((".", "!", "?", "。")) else f"{part}." for part in parts)


def shape_name(shape: Shape) -> str:
    """What a shape looks like, such as "red arrow"."""
    colour = ("", *COLOURS)[shape.colour]
    kind = {"mark": shape.sign, "cell": "square", "label": "words"}.get(shape.kind, shape.kind)
    return f"{colour} {kind}".strip()


def _rows(drawing: Drawing) -> list[str]:
    left, top, _, _ = drawing.bounds
    named = [shape for shape in drawing.shapes if shape.text or shape.kind in ("piece", "mark")]
    rows: dict[int, list[str]] = {}
    for shape in sorted(named, key=lambda shape: (shape.y, shape.x))[:_MOST_NAMED]:
        where = f" in column {shape.x - left + 1}" if shape.kind in ("piece", "mark") else ""
        rows.setdefault(shape.y - top + 1, []).append(_name(shape) + where)
    more = [f"There are {len(named) - _MOST_NAMED} more"] if len(named) > _MOST_NAMED else []
    return [*(f"Row {row}: {', '.join(names)}" for row, names in rows.items()), *more]


def _name(shape: Shape) -> str:
    if shape.kind == "piece":
        return f"{shape_name(shape)} {shape.text}".strip()
    return shape.key or f"a {shape.sign}" if shape.kind == "mark" else shape.text
