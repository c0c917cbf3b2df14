"""Browsing k-means clusters."""

from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from w2vtui.analysis.clusters import Clustering
from w2vtui.analysis.question import Subject
from w2vtui.errors import explain
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.tui import requests
from w2vtui.tui.dialogs.questions import ask_for, whole_number
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.text import word
from w2vtui.tui.widgets.results import ResultTable, default_cells
from w2vtui.vectors.k_means import Clusters


class ClustersPage(SidePage):
    HELP = (
        "A cluster is a group of words that are used alike (found by k-means, on cosines). It is listed by its typical "
        "words. Enter moves to all of them, commonest first; a word's fit is its similarity to the group as a whole."
    )
    AUTO_FOCUS = "#clusters"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "choose_count", "How many", tooltip="Choose how many clusters, and cluster the latest vectors"),
        Binding("m", "show_map", "Map", tooltip="Show the clusters on the map"),
        Binding("E", "export", "Export", tooltip="Save every word's cluster as CSV"),
    ]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(matrix)
        self.overview, self.members = ResultTable("Clusters", "clusters", 2), ResultTable("Members", "members", 0)
        self.clusters: Clusters | None = None

    def body(self) -> ComposeResult:
        with Horizontal():
            yield self.overview
            yield self.members

    def on_mount(self) -> None:
        self._cluster(None)

    def _cluster(self, count: int | None) -> None:
        self.overview.say("Sorting the words into groups by meaning…", "Clusters")
        self.members.empty("")

        def find() -> tuple[Clusters, Finding]:
            finding = Clustering(count, self.matrix).ask(Subject(self.embedding))
            return finding.details, finding

        self.background.start(find, lambda result: self._show(*result), self._refuse)

    def _refuse(self, error: Exception) -> None:
        self.overview.say(explain(error), "Clusters", "Press n to choose how many.")

    def _show(self, clusters: Clusters, finding: Finding) -> None:
        summary, self.overview.finding = finding.table, finding
        self.clusters, gap = clusters, Text(" · " if self.embedding.vocabulary.labels else " ")

        def cells(row: tuple[int, int, str]) -> list[Text]:
            typical = gap.join(self.word(clusters.words[at]) for at in clusters.typical(row[0], 14))
            return [*default_cells(summary, row)[:2], typical]

        self.overview.show(
            summary, f"{len(clusters)} clusters of words used alike", ("#", "size", "typical words"), cells
        )
        self._show_members()

    def word(self, name: str) -> Text:
        return word(name, shown=self.embedding.vocabulary.label(name))

    @on(ResultTable.RowHighlighted, "#clusters")
    def _show_members(self) -> None:
        if self.clusters and (row := self.overview.current):
            found = self.clusters
            table = Table(
                ("word", "cosine"),
                [(found.words[at], float(found.closeness[at])) for at in found.members(row[0]).tolist()],
            )
            self.members.show(
                table,
                f"Cluster {row[0]}",
                ("word", "fit"),
                lambda entry: [self.word(entry[0]), Text(f"{entry[1]:.2f}")],
            )

    @on(ResultTable.RowSelected)
    def _go(self, event: ResultTable.RowSelected) -> None:
        if event.table is self.overview:
            self.members.focus()
        elif row := self.members.current:
            self.request(requests.Explore(row[0], is_word=True))

    def action_choose_count(self) -> None:
        fields = {"How many? (empty to go by the vocabulary's size)": str(len(self.clusters)) if self.clusters else ""}
        ask_for(self.app, "Clusters", fields, lambda count: self._cluster(whole_number(count)))

    def action_show_map(self) -> None:
        if self.clusters:
            self.request(requests.MapClusters(self.clusters))

    def action_export(self) -> None:
        if clusters := self.clusters:
            self.save_table("Export the clusters", "clusters.csv", clusters.table)
