"""Answers an editor's questions about one file, in the types of the Language Server Protocol."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from lsprotocol import types as lsp

from rulespec.editor.analysis import Analysis, plain_rows
from rulespec.editor.client import Client
from rulespec.editor.completer import completions
from rulespec.editor.diagnostics import Mark, as_typed
from rulespec.editor.document_symbols import Heading, outline
from rulespec.editor.formatting import formatted
from rulespec.editor.hover import hover
from rulespec.editor.lsp_positions import Positions
from rulespec.editor.markup import Markdown, PlainText
from rulespec.editor.symbols import Symbols, definition
from rulespec.errors import Place, RulesError, start_of

# The protocol's name for each kind. Completions and outlines each have an enum with these names in it.
_KINDS = {
    "Constant": ("option", "set"),
    "Enum": ("type",),
    "Struct": ("dice", "picture", "scoresheet"),
    "Field": ("state",),
    "Function": ("def", "table", "result", "built-in"),
    "Method": ("step", "setup"),
    "Event": ("rule", "move", "finish", "forbid", "must"),
    "Interface": ("invariant", "possible", "note", "progress", "strategy", "example"),
    "EnumMember": ("value", "case"),
    "Variable": ("local",),
    "Module": ("section",),
    "File": ("file",),
    "Operator": ("remove", "reword"),
    "Keyword": ("keyword",),
}
_KIND_NAMES = {kind: name for name, kinds in _KINDS.items() for kind in kinds}
# What stands in for a kind that the protocol's first version did not have.
_OLDER_KINDS = {
    "Constant": "Property",
    "Struct": "Class",
    "Event": "Method",
    "EnumMember": "Enum",
    "Operator": "Property",
}


class Features:
    """`uris` are the editor's own names for the files that it has open."""

    def __init__(
        self, analysis: Analysis, uris: Mapping[Path, str], units: Callable[[str], int], client: Client
    ) -> None:
        self.analysis = analysis
        self.uris = uris
        self.client = client
        self.positions = Positions(analysis.buffers, units)

    def diagnostics(self, marks: Iterable[Mark]) -> list[lsp.Diagnostic]:
        found = []
        for severity, problem in marks:
            lines, related = [problem.message, problem.hint], []
            for place, note in problem.also:
                if self.client.related_places:
                    related.append(lsp.DiagnosticRelatedInformation(self._location(place), note))
                else:
                    lines.append(f"{Path(place.file).name}:{place.line}: {note}")
            diagnostic = lsp.Diagnostic(
                self.positions.range(problem.place or start_of(str(self.analysis.path))),
                "\n".join(filter(None, lines)),
                severity=lsp.DiagnosticSeverity[severity.capitalize()],
                code=problem.code,
                source="rulespec",
                related_information=related or None,
            )
            found.append(diagnostic)
        return found

    def hints(self, labels: Mapping[int, str], wanted: lsp.Range) -> list[lsp.InlayHint]:
        """Each label at the end of its line."""
        file, rows, found = str(self.analysis.path), self.analysis.rows, []
        for line, label in sorted(labels.items()):
            column = len(rows[line - 1].rstrip()) + 1
            end = self.positions.range(Place(file, line, column, line, column)).end
            if wanted.start.line <= end.line <= wanted.end.line:
                found.append(lsp.InlayHint(end, label, padding_left=True))
        return found

    def fixes(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        """The guesses are made anew, since not every editor hands a diagnostic's `data` back."""
        kind, only = lsp.CodeActionKind.QuickFix, params.context.only
        if not self.client.quick_fixes or (only and kind not in only):
            return []
        guesses = [
            (self.positions.range(problem.place), guess[1])
            for _, problem in as_typed(self.analysis)
            if (guess := re.fullmatch(r"did you mean `(\w+)`\?", problem.hint))
            and problem.place
            and self._is_word(problem.place)
        ]
        return [
            lsp.CodeAction(
                f"Change to `{guess}`",
                kind=kind,
                diagnostics=[diagnostic],
                is_preferred=self.client.preferred_fixes or None,
                edit=lsp.WorkspaceEdit({params.text_document.uri: [lsp.TextEdit(diagnostic.range, guess)]}),
            )
            for diagnostic in params.context.diagnostics
            for stretch, guess in guesses
            if diagnostic.source == "rulespec" and diagnostic.range == stretch
        ]

    def hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        kind, markup = lsp.MarkupKind.PlainText, PlainText()
        if self.client.markdown_hover:
            kind, markup = lsp.MarkupKind.Markdown, Markdown()
        if found := hover(self.analysis, *self._cursor(params.position), markup):
            return lsp.Hover(lsp.MarkupContent(kind, found[0]), self.positions.range(found[1]))
        return None

    def definition(self, params: lsp.DefinitionParams) -> lsp.Location | None:
        symbols = Symbols(self.analysis)
        spot = symbols.name_at(*self._cursor(params.position))
        symbol = symbols.meaning(spot) if spot else None
        return self._location(definition(symbol, spot.node)) if spot and symbol else None

    def completion(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        return [
            lsp.CompletionItem(
                offer.word,
                kind=self._completion_kind(offer.kind),
                detail=offer.detail or None,
                documentation=offer.prose or None,
                sort_text=f"{rank:05}",
            )
            for rank, offer in enumerate(completions(self.analysis, *self._cursor(params.position)))
        ]

    def outline(
        self, params: lsp.DocumentSymbolParams
    ) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
        headings = outline(self.analysis.own.tree) if self.analysis.own else []
        if self.client.nested_outline:
            return [self._symbol(heading) for heading in headings]
        return list(self._flat(headings, None))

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
            self._symbol_kind(heading.kind),
            self.positions.range(heading.whole),
            self.positions.range(heading.place),
            detail=heading.detail,
            children=[self._symbol(inner) for inner in heading.inner],
        )

    def _flat(self, headings: Iterable[Heading], container: str | None) -> Iterator[lsp.SymbolInformation]:
        for heading in headings:
            yield lsp.SymbolInformation(
                location=self._location(heading.whole),
                name=heading.name,
                kind=self._symbol_kind(heading.kind),
                container_name=container,
            )
            yield from self._flat(heading.inner, heading.name)

    def _symbol_kind(self, kind: str) -> lsp.SymbolKind:
        found = lsp.SymbolKind[name := _KIND_NAMES[kind]]
        known = self.client.any_symbol_kind or found <= lsp.SymbolKind.Array
        return found if known else lsp.SymbolKind[_OLDER_KINDS[name]]

    def _completion_kind(self, kind: str) -> lsp.CompletionItemKind:
        found = lsp.CompletionItemKind[name := _KIND_NAMES[kind]]
        known = self.client.any_completion_kind or found <= lsp.CompletionItemKind.Reference
        return found if known else lsp.CompletionItemKind[_OLDER_KINDS[name]]

    def _is_word(self, place: Place) -> bool:
        """Only then is it safe to put a guess in its place."""
        rows = plain_rows(self.analysis.buffers.read(self.analysis.path))
        if not place.line == place.end_line <= len(rows):
            return False
        return rows[place.line - 1][place.column - 1 : place.end_column - 1].isidentifier()

    def _cursor(self, position: lsp.Position) -> tuple[int, int]:
        return self.positions.line_and_column(self.analysis.path, position)

    def _location(self, place: Place) -> lsp.Location:
        path = Path(place.file).resolve()
        return lsp.Location(self.uris.get(path) or path.as_uri(), self.positions.range(place))
