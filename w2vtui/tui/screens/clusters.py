"""Browsing k-means clusters."""

from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

from w2vtui.analysis.clusters import Clustering
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.tui import requests
from w2vtui.tui.background import exchange, in_background
from w2vtui.tui.keys import entry
from w2vtui.tui.panel_results import Result
from w2vtui.tui.screens.question_page import QuestionPage
from w2vtui.tui.screens.saving import save_numbers
from w2vtui.tui.text import word
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.tui.widgets.results import ResultTable, default_cells
from w2vtui.vectors.k_means import Clusters


class ClustersPanel(QuestionPanel):
    """The clusters, beside the members of the selected one."""

    def __init__(self) -> None:
        super().__init__(Clustering, "Clusters")
        self.table = ResultTable("Clusters", "clusters", elastic=2)
        self.members = ResultTable("Members", "members", elastic=0)
        self._vocabulary = Vocabulary([])

    @property
    def clusters(self) -> Clusters | None:
        return self.finding.details if self.finding else None

    def body(self) -> ComposeResult:
        yield Horizontal(self.table, self.members)

    def _word(self, name: str) -> Text:
        return word(name, shown=self._vocabulary.label(name))

    def draw(self, finding: Finding) -> None:
        if subject := self.subject():
            self._vocabulary = subject.embedding.vocabulary
        clusters: Clusters = finding.details
        gap = Text(" · " if self._vocabulary.labels else " ")

        def cells(row: tuple[int, int, str]) -> list[Text]:
            typical = gap.join(self._word(clusters.words[at]) for at in clusters.typical(row[0], 14))
            return [*default_cells(finding.table, row)[:2], typical]

        title = f"{len(clusters)} clusters of words used alike"
        self.table.show(finding.table, title, ("#", "size", "typical words"), cells)
        self._show_members()

    def clear(self, reason: str) -> None:
        super().clear(reason)
        self.members.empty("")

    def result(self) -> Result | None:
        return self.members.result() if self.members.has_focus else super().result()

    @on(ResultTable.RowHighlighted, "#clusters")
    def _show_members(self) -> None:
        def cells(member: tuple[str, float]) -> list[Text]:
            name, cosine = member
            return [self._word(name), Text(f"{cosine:.2f}")]

        if (clusters := self.clusters) and self.table.current:
            label, *_ = self.table.current
            rows = [(clusters.words[at], float(clusters.closeness[at])) for at in clusters.members(label).tolist()]
            self.members.show(Table(("word", "cosine"), rows), f"Cluster {label}", ("word", "fit"), cells)


class ClustersPage(QuestionPage):
    HELP = (
        "A cluster is a group of words that are used alike (found by k-means, on cosines). It is listed by its typical "
        "words. Enter moves to all of them, commonest first; a word's fit is its similarity to the group as a whole."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        entry("show_map", "Map the clusters", "Show the clusters on Explore's map"),
        entry("export", "Export the clusters", "Save every word's cluster as CSV"),
    ]
    panel: ClustersPanel

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(ClustersPanel(), matrix)
        self.panel.question = Clustering(matrix=matrix)

    @on(ResultTable.RowSelected)
    def _go(self, event: ResultTable.RowSelected) -> None:
        if event.table is self.panel.table:
            self.set_focus(self.panel.members)
        else:
            self.request(requests.Explore(event.table.current[0], is_word=True))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return (
            bool(self.panel.finding) if action in ("show_map", "export") else super().check_action(action, parameters)
        )

    def action_show_map(self) -> None:
        if isinstance(self.panel.question, Clustering):
            self.request(requests.MapClusters(self.panel.question.clusters))

    @exchange
    async def action_export(self) -> None:
        if clusters := self.panel.clusters:
            save_numbers(self, Result("clusters", await in_background(self, clusters.table)))
