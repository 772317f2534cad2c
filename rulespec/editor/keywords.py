"""The language's own words, with what an editor says about them."""

from __future__ import annotations

from rulespec.ir import builtins

# Each is the word, its form, and what it does.
_Words = dict[str, tuple[str, str]]

HEADERS: _Words = {
    "game": ('game "Title"', "The first line of a game."),
    "variant": ('variant "Title" of base with a, b', "The first line of a file that changes another."),
    "part": ('part "Title" of whole', "The first line of a file that another includes."),
}
DECLARATIONS: _Words = {
    "option": ("option n: T = v", "A constant that a variant or the command line may set."),
    "type": ("type T = a..b", "A range with both ends included, or an enum such as `x | y`."),
    "dice": ("dice d = N of a..b", "Fair dice. The name is also the type of a roll."),
    "state": ("state x[I]: T = v", "A variable or an array that play changes."),
    "def": ("def f(p: T) = e", "A value or function. It may read the state."),
    "table": ("table f(p: T):", "A function by cases."),
    "step": ("step s(p: T):", "Statements to call by name."),
    "setup": ("setup:", "Statements that run once, before play."),
    "rule": ("rule r overrides a:", "An action that happens by itself."),
    "move": ("move m(p: T) by e:", "An action that a player may choose."),
    "finish": ("finish when e", "The end of the game."),
    "result": ("result r(p: T) = e", "An outcome: true or false, or a number."),
    "invariant": ("invariant i: e", "A claim that is true after setup and after every action."),
    "possible": ("possible p: e", "A claim that some play makes this true."),
    "forbid": ("forbid name: e", "No move is legal after which this would be true."),
    "must": ("must name: e", "If some legal move would make this true, only such moves are legal."),
    "note": ("note name: e", "The prose above stands alone. It leaves the book if this is no longer true."),
    "progress": ("progress p: e", "A hint for the proof that play can end: what is lower nearer the finish."),
    "strategy": ("strategy s:", "A way to choose moves, for `--play`. The first line that fits one decides."),
    "scoresheet": ('scoresheet s "Title" for a until b:', "What a host enters in place of each roll."),
    "example": ("example x:", "A worked example, which is also a test."),
    "picture": ('picture p "Caption":', "A drawing made from the rules."),
}
OTHER_TOP: _Words = {
    "section": ('section "Title"', "A heading in the rulebook."),
    "require": ("require e", "Which option values go together."),
    "include": ("include name", "The lines of that part count as this file's."),
    "decides": ("decides topic", "Two files that decide one topic do not go together."),
    "with": ("with other:", "Lines that apply only if that variant is played too."),
    "private": ("private state x: T", "Only this file sees the name."),
}
MAY_BE_PRIVATE = ("def", "table", "step", "type", "dice", "state")
CHANGES: _Words = {
    "set": ("set o = v", "Give an option another value."),
    "extend": (
        "extend step s:",
        "Add to a def, result, table, step, rule, move, picture, scoresheet or setup.",
    ),
    "replace": ("replace def f = e", "Put this in place of the one of the same name."),
    "disable": ("disable name", "The rule or move is never available."),
    "remove": ("remove name", "Take a declaration out."),
    "reword": ("reword name", "The prose above this line replaces that declaration's."),
}

STATEMENTS: _Words = {
    "when": ("when e", "A guard, at the head of a rule or move. All must hold."),
    "let": ("let x = e", "A local, fixed to the end of its block."),
    "var": ("var x: T = e", "A local that can be written."),
    "if": ("if e:", "Run the block if this is true."),
    "elif": ("elif e:", "Otherwise, run the block if this is true."),
    "else": ("else:", "Otherwise, run the block."),
    "for": ("for x in D:", "Run the block for each value."),
    "while": ("while e at most N:", "Run the block while this is true. It is a fault to need more turns."),
    "roll": ("roll x: d", "Roll dice."),
    "pick": ("pick x: T where e weight w", "Chance picks one fitting value, evenly or by weight."),
    "shuffle": ("shuffle T into a", "Deal the values of a type at random into an array."),
    "draw": ("draw cell(x = 1, y = 1)", "Add a shape to a picture."),
    "tell": ('tell "Player {p} scores."', "Words for what has happened. It changes nothing."),
}
CASES: _Words = {
    "case": ("case name overrides a when e: value", "One case of a table."),
    "otherwise": ("otherwise: value", "The value when no case applies."),
}
EXAMPLE_LINES: _Words = {
    "set": CHANGES["set"],
    "given": ("given x[i] = e", "Write the state."),
    "do": ("do a(args) with d = [2, 2, 2]", "The action must be available. Run it with these draws."),
    "forbid": ("forbid a(args)", "The action must not be available."),
    "expect": ("expect e", "This must be true now."),
}
SHEET_LINES: _Words = {
    "enter": ('enter x "Label"', "The host enters this state."),
    "show": ('show x "Label"', "Show this state, def or result after each entry."),
    "rank": ('rank f "Label"', "Order the standings by this number, the lowest first."),
    "ignore": ("ignore x", "Do not ask for this state, and show nothing that rests on it."),
    "given": EXAMPLE_LINES["given"],
    "do": ("do s(args)", "Run a step after the entries."),
    "expect": ("expect e", "Entries that make this false are refused."),
}
BUILT_INS: _Words = {name: (found.form, found.meaning) for name, found in builtins.BUILT_INS.items()}
CONSTANTS = ("true", "false")
OPERATORS = ("and", "or", "not", "implies", "in", "if", "else", "for")
# The words inside a line, by the word that the line starts with.
JOINTS = {
    "variant": ("of", "with"),
    "dice": ("of",),
    "rule": ("overrides",),
    "move": ("by",),
    "finish": ("when",),
    "case": ("overrides", "when"),
    "pick": ("where", "weight"),
    "while": ("at", "most"),
    "note": ("when",),
    "part": ("of",),
    "shuffle": ("into",),
    "do": ("with",),
    "scoresheet": ("until",),
    "show": ("per",),
}

TOP = HEADERS | DECLARATIONS | OTHER_TOP | CHANGES
INNER = STATEMENTS | CASES | SHEET_LINES | EXAMPLE_LINES
