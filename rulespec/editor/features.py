"""Answers an editor's questions about one file, in the types of the Language Server Protocol."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from lsprotocol import types as lsp

from rulespec.editor.analysis import Analysis, plain_rows
from rulespec.editor.completer import completions
from rulespec.editor.diagnostics import Mark
from rulespec.editor.document_symbols import Heading, outline
from rulespec.editor.formatting import formatted
from rulespec.editor.hover import hover
from rulespec.editor.lsp_positions import Positions
from rulespec.editor.symbols import Symbols, definition
from rulespec.errors import Place, RulesError, start_of

# The protocol's name for each kind. Completions and outlines each have an enum with these names in it.
_KINDS = {
    "Constant": ("option", "set"),
    "Enum": ("type",),
    "Struct": ("dice", "picture"),
    "Field": ("state",),
    "Function": ("def", "table", "result", "built-in"),
    "Method": ("step", "setup"),
    "Event": ("rule", "move", "finish"),
    "Interface": ("invariant", "possible", "example"),
    "EnumMember": ("value", "case"),
    "Variable": ("local",),
    "Module": ("section",),
    "File": ("file",),
    "Operator": ("remove", "reword"),
    "Keyword": ("keyword",),
}
_KIND_NAMES = {kind: name for name, kinds in _KINDS.items() for kind in kinds}


class Features:
    """`uris` are the editor's own names for the files that it has open."""

    def __init__(self, analysis: Analysis, uris: Mapping[Path, str], units: Callable[[str], int]) -> None:
        self.analysis = analysis
        self.uris = uris
        self.positions = Positions(analysis.buffers, units)

    def diagnostics(self, marks: Iterable[Mark]) -> list[lsp.Diagnostic]:
        found = []
        for severity, problem in marks:
            related = [
                lsp.DiagnosticRelatedInformation(self._location(place), note) for place, note in problem.also
            ]
            guess = re.fullmatch(r"did you mean `(\w+)`\?", problem.hint)
            diagnostic = lsp.Diagnostic(
                self.positions.range(problem.place or start_of(str(self.analysis.path))),
                "\n".join(filter(None, [problem.message, problem.hint])),
                severity=lsp.DiagnosticSeverity[severity.capitalize()],
                code=problem.code,
                source="rulespec",
                related_information=related or None,
                data={"guess": guess[1]} if guess and self._is_word(problem.place) else None,
            )
            found.append(diagnostic)
        return found

    def fixes(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        return [
            lsp.CodeAction(
                f"Change to `{guess}`",
                kind=lsp.CodeActionKind.QuickFix,
                diagnostics=[diagnostic],
                is_preferred=True,
                edit=lsp.WorkspaceEdit({params.text_document.uri: [lsp.TextEdit(diagnostic.range, guess)]}),
            )
            for diagnostic in params.context.diagnostics
            if diagnostic.source == "rulespec" and (guess := (diagnostic.data or {}).get("guess"))
        ]

    def hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        if found := hover(self.analysis, *self._cursor(params.position)):
            return lsp.Hover(
                lsp.MarkupContent(lsp.MarkupKind.Markdown, found[0]), self.positions.range(found[1])
            )
        return None

    def definition(self, params: lsp.DefinitionParams) -> lsp.Location | None:
        symbols = Symbols(self.analysis.sources)
        spot = symbols.name_at(*self._cursor(params.position))
        symbol = symbols.meaning(spot) if spot else None
        return self._location(definition(symbol, spot.node)) if spot and symbol else None

    def completion(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        return [
            lsp.CompletionItem(
                offer.word,
                kind=lsp.CompletionItemKind[_KIND_NAMES[offer.kind]],
                detail=offer.detail or None,
                documentation=offer.prose or None,
                sort_text=f"{rank:05}",
            )
            for rank, offer in enumerate(completions(self.analysis, *self._cursor(params.position)))
        ]

    def outline(self, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
        return (
            [self._symbol(heading) for heading in outline(self.analysis.own.tree)]
            if self.analysis.own
            else []
        )

    def formatting(self, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
        path = self.analysis.path
        written = self.analysis.buffers.written(path)
        try:
            text = formatted(written, str(path)).replace("\n", "\r\n" if "\r\n" in written else "\n")
        except RulesError:
            return None
        return [] if text == written else [lsp.TextEdit(self.positions.whole(path), text)]

    def _symbol(self, heading: Heading) -> lsp.DocumentSymbol:
        return lsp.DocumentSymbol(
            heading.name,
            lsp.SymbolKind[_KIND_NAMES[heading.kind]],
            self.positions.range(heading.whole),
            self.positions.range(heading.place),
            detail=heading.detail,
            children=[self._symbol(inner) for inner in heading.inner],
        )

    def _is_word(self, place: Place | None) -> bool:
        """Only then is it safe to put a guess in its place."""
        rows = plain_rows(self.analysis.buffers.read(self.analysis.path))
        if place is None or not place.line == place.end_line <= len(rows):
            return False
        return rows[place.line - 1][place.column - 1 : place.end_column - 1].isidentifier()

    def _cursor(self, position: lsp.Position) -> tuple[int, int]:
        return self.positions.line_and_column(self.analysis.path, position)

    def _location(self, place: Place) -> lsp.Location:
        path = Path(place.file).resolve()
        return lsp.Location(self.uris.get(path) or path.as_uri(), self.positions.range(place))
