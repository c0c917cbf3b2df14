"""words, clusters and map: views of a whole model."""

from argparse import Namespace

from w2vtui.cli.exploring import open_model
from w2vtui.cli.output import report, tell, tell_notes
from w2vtui.errors import UsageError
from w2vtui.files.atomic import atomic_write
from w2vtui.vectors import word_map
from w2vtui.vectors.answers import Options, ask
from w2vtui.vectors.browsing import browse
from w2vtui.vectors.clusters import cluster
from w2vtui.vectors.map_layout import as_svg


def words(given: Namespace) -> None:
    vectors = open_model(given.model, given.limit).embedding.vectors(given.matrix)
    report(given, browse(vectors, given.pattern, given.sort).table(given.top))


def clusters(given: Namespace) -> None:
    found = cluster(open_model(given.model, given.limit).embedding.vectors(given.matrix), given.clusters)
    members = [
        {"cluster": label, "words": [found.words[row] for row in found.members(label)]}
        for label in range(1, len(found) + 1)
    ]
    report(given, found.summary(), members)


def draw_map(given: Namespace) -> None:
    if bool(given.x) != bool(given.y):
        raise UsageError("A map needs both --x and --y, or neither.")
    embedding = open_model(given.model, given.limit).embedding
    vectors = embedding.vectors(given.matrix)
    if given.expression:
        answer = ask(embedding, given.expression, Options(given.top, given.matrix))
        tell_notes(answer.notes)
        subject = word_map.of_answer(answer)
    else:
        subject = word_map.of_clusters(cluster(vectors, given.clusters))
    drawn = word_map.draw(vectors, subject, (given.x, given.y) if given.x else None)
    if given.output:
        with atomic_write(given.output) as file:
            file.write(as_svg(drawn).encode())
        tell(f"Wrote {given.output}.")
    if given.json or given.csv or not given.output:
        report(given, drawn.table())
