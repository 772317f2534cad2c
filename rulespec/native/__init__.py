"""The native engine: compiles a game to machine code, which plays just as the interpreter does.

The core becomes terms (`translation`), which become LLVM IR (the `emit_` modules), which
llvmlite compiles (`jit`). Compiled code only notices that something went wrong. The interpreter then
plays that game again, and says what it was.
"""


class Unavailable(Exception):
    """The game cannot be compiled here. The message says why, and can follow the word "because"."""
