"""`Program`: the core of a game and its symbol table, which is all that a back end may know of the files."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, NamedTuple, Self, TypeVar, cast

from rulespec.errors import Place, Problem
from rulespec.ir import core as c
from rulespec.ir import types
from rulespec.ir.phrase import Phrase
from rulespec.ir.types import ListType, Type

P = TypeVar("P", covariant=True)
Meaning = c.Const | Type | c.Dice | c.Stored | c.Function | c.Procedure | c.Action | c.Claim


class Source(NamedTuple):
    """A rules file. `reference` asks for it again from any folder, and `place` is its header."""

    path: Path
    reference: str
    text: str
    place: Place


class Symbol(NamedTuple):
    """A declaration. `kind` is its keyword. It is `live` if it can run under the options."""

    kind: str
    place: Place
    name_place: Place
    live: bool
    cases: Mapping[str, Place]
    in_library: bool = False


class Free(NamedTuple):
    """Options of whole numbers that setup picks, as one of `choices`, so that one proof covers them all."""

    names: tuple[str, ...] = ()
    choices: tuple[tuple[int, ...], ...] = ()


class Condition(NamedTuple):
    """A `when` line, or one part of its `and`, with the `defs` and tables that it names itself."""

    place: Place
    text: str
    prose: list[str]
    defs: list[str]
    test: c.Function
    is_disable: bool = False


class Restriction(NamedTuple):
    """A `forbid` or a `must`. `test` says whether one move, with some arguments, would make it true."""

    name: str
    kind: str
    test: c.Function


class Origin(NamedTuple):
    prose: list[str]
    place: Place


class Hint(NamedTuple):
    """A `progress` declaration: what its author says is lower nearer the finish. It may be wrong.

    `parts` come the most important first, each as its text on one line and as a number or truth value.
    """

    name: str
    prose: list[str]
    parts: tuple[tuple[str, c.Expr], ...]


class Withdrawn(NamedTuple):
    """An invariant that a variant has removed or replaced, at `place`. `text` is its condition."""

    name: str
    text: str
    place: Place


class Given(NamedTuple):
    place: Place
    procedure: c.Procedure


class Attempt(NamedTuple):
    """A `do`, which is `allowed`, or a `forbid`. The arguments are not held to their types."""

    place: Place
    allowed: bool
    action: c.Action
    args: tuple[c.Expr, ...]
    draws: tuple[tuple[str, c.Expr], ...]


class Expect(NamedTuple):
    place: Place
    condition: c.Expr


ExampleLine = Given | Attempt | Expect


@dataclass(frozen=True)
class Example(Generic[P]):
    """An example ready to run, in `rules`, which have its `set` lines applied."""

    rules: P
    lines: tuple[ExampleLine, ...]


class Program(ABC):
    """`sources` are all the files, in stacking order, and `asked` those that were named.

    `settings` are the option values from outside the files. The abstract methods lower more of the files
    on demand, and raise `RulesError` for what does not fit. A program is sent to a worker as its files.
    """

    game: c.Game
    symbols: Mapping[str, Symbol]
    sources: tuple[Source, ...]
    asked: tuple[Source, ...]
    settings: dict[str, object]
    warnings: list[Problem]

    @property
    def title(self) -> str:
        return self.game.title

    @property
    def options(self) -> dict[str, object]:
        """Each option's value, as JSON has it."""
        return {name: types.to_json(found.value, found.type) for name, found in self.game.options.items()}

    def names(self, *kinds: str, live: bool = False) -> list[str]:
        """The declarations with these keywords, or just the live ones."""
        return [name for name, s in self.symbols.items() if s.kind in kinds and (s.live or not live)]

    def stored(self, state: str) -> c.Stored:
        return cast(c.Stored, self.meaning(state))

    def dice_of(self, type_: Type) -> c.Dice | None:
        """The dice of which this is the type of a roll. The type alone forgets repeated faces."""
        found = self.meaning(type_.dice) if isinstance(type_, ListType) and type_.dice else None
        return found if isinstance(found, c.Dice) else None

    @abstractmethod
    def meaning(self, name: str) -> Meaning:
        """A declaration, lowered: a function for a def or table, a procedure for a picture."""

    @abstractmethod
    def prose(self, name: str) -> list[str]:
        """The paragraphs of a declaration, or of a case as `table.case`."""

    @abstractmethod
    def caption(self, picture: str) -> str: ...

    @abstractmethod
    def option_type(self, name: str) -> Type: ...

    @abstractmethod
    def expression(self, written: str) -> c.Expr:
        """An expression that is in no file, such as a helper invariant. It sees every symbol."""

    @abstractmethod
    def phrase(self, name: str) -> Phrase:
        """A claim, def, result or table as it is written. Its locals are the parameters of its `meaning`."""

    @abstractmethod
    def premise(self, invariant: str) -> c.Expr | None:
        """When an invariant has anything to say: the left of its `implies`, or the `if` of its `all`."""

    @abstractmethod
    def conditions(self, action: str) -> Iterator[Condition]:
        """The guard of a rule or move as it is written, part by part."""

    @abstractmethod
    def restrictions(self, move: str) -> Iterator[Restriction]:
        """Those that judge a move whose `when` lines can hold."""

    @abstractmethod
    def origin(self, function: c.Function) -> Origin:
        """The declaration, or the `extend def` line, that this is the meaning of."""

    @abstractmethod
    def tests(self) -> list[str]:
        """The text of each `if` and `when` line's condition. Many fit only where they stand."""

    @abstractmethod
    def hints(self) -> list[Hint]:
        """The hints that fit these files and options, the latest file's first. It never raises."""

    @abstractmethod
    def strategy(self, name: str) -> Mapping[str, c.Function]:
        """For each move by name, the `rank` that a strategy gives it."""

    @abstractmethod
    def options_behind(self, name: str) -> list[str]:
        """The options that a declaration names itself, or through defs and tables."""

    @abstractmethod
    def withdrawn(self) -> list[Withdrawn]:
        """Their text need not fit these files."""

    @abstractmethod
    def example(self, name: str) -> Example[Self]: ...

    @abstractmethod
    def is_inherited(self, name: str) -> bool:
        """Whether other files or options apply than those that its own file asks for."""

    @abstractmethod
    def home_of(self, name: str) -> Self:
        """The file that declares this, under its own rules and options. If that cannot load, these rules."""

    @abstractmethod
    def base(self) -> Self | None:
        """The house rules that the author's last file builds on, if there are any and they load alone."""

    @abstractmethod
    def with_options(self, options: Mapping[str, object], free: Free | None = None) -> Self:
        """The same files with these options set."""

    @abstractmethod
    def require(self, options: Mapping[str, object]) -> None:
        """Refuse options that would break a `require`, at far less cost than `with_options`."""

    @abstractmethod
    def lints(self) -> list[Problem]:
        """Warnings on how the files are written, which only `check` and `book` show."""
