"""Explore: its keys, and the menu that leads to everything else."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from w2vtui.results.finding import Finding
from w2vtui.tui.background import notify
from w2vtui.tui.dialogs.questions import Pick, Read, ask_for, whole_number
from w2vtui.tui.screens.answering import AnsweringPage
from w2vtui.tui.screens.page import TABLE_BINDINGS
from w2vtui.tui.text import lines, palette, plain
from w2vtui.vectors.k_means import Clusters
from w2vtui.vectors.query_syntax import FUNCTIONS

_MATRICES = {
    "in": "the vectors that words have as inputs",
    "out": "the vectors that words have when they are predicted",
    "mean": "the mean of each word's input and output vectors",
    "concat": "each word's input and output vectors, end to end",
    "blend": "one part of each word's input vector to two of its output vector",
}
_MENU = (  # what it does, its key and its action
    ("Save this answer, as a figure or a table", "t", "take_away"),
    ("Export the whole model, for another program", "E", "export"),
    ("How did this word change over time?", "g", "view(1)"),
    ("Which documents use this word?", "g", "view(2)"),
    ("Choose what the map shows", "m", "map_menu"),
    ("Leave some answers out", "f", "filter"),
    ("List the documents", "D", "documents"),
    ("Give the documents a year or an author, or use only some", "F", "scope"),
)


def _hidden(key: str, action: str, name: str, tooltip: str) -> Binding:
    return Binding(key, action, name, show=False, tooltip=tooltip)


class ExplorePage(AnsweringPage):
    HELP = """
Type a word and press Enter, to see the words that your text uses in the same way. Similarity is the cosine of two \
words' vectors: 1 for the same use, and near 0 for none in common. Tab completes a word, and ↑ recalls earlier queries.

↓ moves into the answers, where single keys work, and ↑ comes back. The passages show where the selected answer \
occurs with your word; Enter goes to it. From an empty box, 1 to 5 change the page; press / first to type a number.

The map is a flat view (PCA) of a space with many more directions, so its distances are rough. With replicas (the \
same training repeated, on Runs), each answer also shows in how many it is among the top ten.
"""
    EXAMPLES: ClassVar[dict[str, list[tuple[str, str]]]] = {
        "Queries": [
            ("king", "the words used like it"),
            ("king - man + woman", "arithmetic; also 2*paris - france"),
            ("man : king :: woman : ?", "an analogy"),
            ("man : king :: woman : queen", "the rank of an expected answer"),
            ("cat ~ dog", "the similarity of two words"),
            ('"c++", "new york"', "words with symbols or spaces"),
            (FUNCTIONS["odd"], "the odd one out"),
            (FUNCTIONS["grid"], "every pair's similarity"),
            (FUNCTIONS["predict"], "what it predicts around it"),
            (FUNCTIONS["fill"], "what best fills the gap"),
            (FUNCTIONS["basket"], "what to recommend next"),
            ("axis(he:she, man:woman)", "the extremes of an axis"),
            ("axis(he:she; nurse, doctor)", "some words along it"),
            ("axis(@men:@women; @jobs)", "your lists (L), wherever a word may stand"),
        ]
    }
    BINDINGS: ClassVar[list[BindingType]] = [
        _hidden("escape", "leave", "Answers", "Leave the query box for the answers"),
        Binding("ctrl+t", "tools", "Menu: save, export, analyse…", tooltip="The menu, from the query box too"),
        Binding("a", "menu", "Menu", tooltip="Everything that can be done with this model"),
        Binding("ctrl+t", "menu", show=False),
        *TABLE_BINDINGS,
        Binding("E", "export", "Export", tooltip="Export vectors, neighbours or recommendations"),
        Binding("b", "back", "Back", tooltip="Go back along the trail of queries"),
        Binding("g", "next_view", "View", tooltip="Show the map, the word over time, or its counts by document"),
        Binding("m", "map_menu", "Map", tooltip="Map the query, pinned words or clusters; choose axes"),
        _hidden("G", "group_by", "Group by", "Choose the field of the timeline or the counts"),
        _hidden("F", "scope", "Fields", "Give the documents fields, or use only some of them"),
        _hidden("O", "order", "Order", "Spread the passages out, or sort them by their context"),
        _hidden("z", "enlarge", "Enlarge", "Give the focused panel the whole screen, or undo that"),
        _hidden("p", "pin", "Pin", "Pin the selected word for the map, or unpin it"),
        _hidden("x", "next_matrix", "Matrix", "Switch between the in, out, mean, concat and blend vectors"),
        _hidden("u", "switch_method", "3CosMul", "Solve analogies by 3CosMul, or by 3CosAdd"),
        _hidden("i", "switch_inputs", "Inputs", "Let the query's own words be answers, or not"),
        _hidden("f", "filter", "Filter", "Filter the answers by count or pattern"),
        _hidden("w", "watch_query", "Watch", "Watch this query on Train"),
        _hidden("P", "positions", "Position weights", "Show the size of the weights at each place in the window"),
        _hidden("D", "documents", "Documents", "List the documents that the model was trained on"),
    ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if self.embedding is None:
            return action.startswith("focus")
        applies = {
            **dict.fromkeys(("leave", "tools"), self.focused is self.box),
            **dict.fromkeys(("documents", "view", "next_view", "group_by", "scope", "order"), self.has_text),
            "positions": "positions" in self.embedding.model.tables,
            "back": len(self.trail) > 1,
            "watch_query": bool(self.state.runs.monitor and self.trail),
        }
        return applies.get(action, True)

    def action_leave(self) -> None:
        self.set_focus(self.results)

    def action_tools(self) -> None:
        self.action_menu()

    def action_menu(self) -> None:
        def applies(key: str, action: str) -> bool:
            return bool(self.check_action(action.partition("(")[0], ()))

        entries, accent = [entry for entry in _MENU if applies(*entry[1:])], f"bold {palette(self).accent}"
        labels = [Text.assemble((f"{key}  ", accent), label) for label, key, _ in entries]

        def chosen(at: int | None) -> None:
            if at is not None:
                self.call_later(partial(self.run_action, entries[at][2]))

        self.app.push_screen(Pick("Menu · these keys also work in the answers", labels), chosen)

    def action_back(self) -> None:
        self.trail.pop()
        self.go(self.trail[-1])

    def action_enlarge(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused in (self.results, self.views.current, self.passages) and self.focused:
            self.maximize(self.focused, container=False)

    def action_view(self, at: int) -> None:
        self.views.choose(at, focus=True)

    def action_next_view(self) -> None:
        self.views.choose(self.views.at + 1, focus=True)

    def action_group_by(self) -> None:
        self.views.choose(self.views.at or 1)
        if view := self.views.word_view:
            view.action_edit()

    def action_scope(self) -> None:
        from w2vtui.tui.screens.scoping import change_scope

        change_scope(self)

    def action_order(self) -> None:
        self.passages.action_choose_order()

    def action_map_menu(self) -> None:
        self.views.choose(0)
        self.map.choose()

    def map_clusters(self, clusters: Clusters) -> None:
        self.map.clusters = clusters
        self.map.set_subject("clusters")
        self.views.choose(0, focus=True)

    def action_pin(self) -> None:
        row = self.results.current if self.focused is self.results else None
        if chosen := (row[0] if row else self.map.selected) or (self.answer.inputs[0] if self.answer else None):
            self.map.toggle_pin(chosen)

    def other_findings(self) -> list[Finding]:
        from w2vtui.analysis.curves import model_findings

        return model_findings(self.embedding) if self.embedding else []

    def action_next_matrix(self) -> None:
        if self.embedding:
            names = self.embedding.matrices
            name = names[(names.index(self.options.matrix or self.embedding.default_matrix) + 1) % len(names)]
            only = "Hierarchical models and imported vectors have only the in matrix."
            notify(self, only if len(names) == 1 else f"Matrix {name}: {_MATRICES[name]}.")
            self.change_options(matrix=name)

    def action_switch_method(self) -> None:
        self.change_options(method="3cosmul" if self.options.method == "3cosadd" else "3cosadd")

    def action_switch_inputs(self) -> None:
        self.change_options(include_inputs=not self.options.include_inputs)

    def action_filter(self) -> None:
        def apply(least: str, pattern: str) -> None:
            self.change_options(min_count=whole_number(least) or 0, pattern=pattern)

        fields = {
            "Only words seen at least so many times": str(self.options.min_count or ""),
            "Only words that match a regular expression, such as ing$": self.options.pattern,
        }
        ask_for(self.app, "Filter the answers", fields, apply)

    def action_watch_query(self) -> None:
        if monitor := self.state.runs.monitor:
            self.state.runs.set_watch([self.trail[-1], *(monitor.watch or [])])
            notify(self, f"Watching {self.trail[-1]} on Train.")

    def action_documents(self) -> None:
        from w2vtui.tui.screens.documents import DocumentsPage

        self.app.push_screen(DocumentsPage())

    def action_positions(self) -> None:
        from w2vtui.tui.widgets.chart import position_bars

        if self.embedding and (table := self.embedding.model.tables.get("positions")) is not None:
            bars = position_bars(table, min(self.size.width - 8, 68), 8, palette(self))
            about = plain("The size of the weights, by their distance from the centre.")
            self.app.push_screen(Read("Position weights", lines(bars, about)))

    def action_export(self) -> None:
        from w2vtui.tui.screens.exporting import export_model

        export_model(self, self.options.matrix)
