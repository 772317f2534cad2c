"""Says what a drawing shows, for a reader who cannot see it."""

from __future__ import annotations

from rulespec.language import say, to_say
from rulespec.pictures.drawing import Drawing, Shape

_MOST_NAMED = 60
_BRIEF = 10
# In the order of `COLOURS`.
_COLOURS = (
    to_say("red"), to_say("green"), to_say("yellow"), to_say("blue"), to_say("purple"), to_say("orange"),
    to_say("teal"), to_say("pink"), to_say("grey"), to_say("black"), to_say("white"),
)  # fmt: skip
_SHAPES = {
    "cell": to_say("square"), "label": to_say("words"), "piece": to_say("piece"), "arrow": to_say("arrow"),
    "cross": to_say("cross"), "ring": to_say("ring"), "dot": to_say("dot"), "star": to_say("star"),
}  # fmt: skip


def described(drawing: Drawing, title: str, opening: Drawing | None = None) -> str:
    """The shapes' own `alt` texts or, where there are none, what stands in each row; then the key.

    A long description leaves out what was already so in the `opening` position.
    """
    sentences = list(dict.fromkeys(shape.alt for shape in drawing.shapes if shape.alt)) or _rows(drawing)
    known = {shape.alt for shape in opening.shapes} if opening and len(sentences) > _BRIEF else set()
    if set() < (news := set(sentences) - known) < set(sentences):
        sentences = [*(words for words in sentences if words in news), say("The rest is as at the start.")]
    key = "; ".join(f"{shape_name(shapes[0])}, {words}" for words, shapes in drawing.key().items())
    parts = [title or say("A picture"), *sentences, *([say("Key: {key}.", key=key)] if key else [])]
    return " ".join(part if part.endswith((".", "!", "?", "。")) else f"{part}." for part in parts)


def colour_word(colour: int) -> str:
    return say(_COLOURS[colour - 1])


def shape_name(shape: Shape) -> str:
    """What a shape looks like, such as "red arrow"."""
    kind = say(_SHAPES[shape.sign if shape.kind == "mark" else shape.kind])
    return say("{colour} {shape}", colour=colour_word(shape.colour), shape=kind) if shape.colour else kind


def _rows(drawing: Drawing) -> list[str]:
    left, top, _, _ = drawing.bounds
    named = [shape for shape in drawing.shapes if shape.text or shape.kind in ("piece", "mark")]
    rows: dict[int, list[str]] = {}
    for shape in sorted(named, key=lambda shape: (shape.y, shape.x))[:_MOST_NAMED]:
        words = shape.text
        if shape.kind in ("piece", "mark"):
            what = f"{shape_name(shape)} {shape.text}".strip() if shape.kind == "piece" else shape.key
            words = say(
                "{what} in column {column}", what=what or shape_name(shape), column=shape.x - left + 1
            )
        rows.setdefault(shape.y - top + 1, []).append(words)
    more = [say("There is more: {count} in all.", count=len(named))] * (len(named) > _MOST_NAMED)
    return [
        *(say("Row {row}: {things}.", row=row, things=", ".join(names)) for row, names in rows.items()),
        *more,
    ]
