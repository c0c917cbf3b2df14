"""Generates the synthetic `facts` corpus and its analogy set from the tables below.

Each word occurs with cues for its row (what it is about) and cues for its column (its gender, tense or kind). That
is all an analogy needs, so they hold by construction and say nothing about quality on real text. The tables, and so
the analogy set, are model-labelled.

    python sample_corpora/make_facts.py
"""

import itertools
import lzma
import random
from dataclasses import dataclass
from pathlib import Path

SENTENCES = 40_000


@dataclass(frozen=True)
class Table:
    rows: str  # one a line: a word for each column, a colon, then the row's cues
    templates: list[list[str]]  # for each column

    def entries(self) -> list[tuple[list[str], list[str]]]:
        halves = [line.split(":") for line in self.rows.strip().splitlines()]
        return [(words.split(), cues.split()) for words, cues in halves]


TABLES = {
    "capitals": Table(
        """
        france paris: french seine baguettes
        italy rome: italian tiber pasta
        germany berlin: german spree pretzels
        spain madrid: spanish flamenco tapas
        japan tokyo: japanese kabuki sushi
        england london: english thames scones
        russia moscow: russian ballet borscht
        greece athens: greek acropolis olives
        egypt cairo: egyptian nile pyramids
        china beijing: chinese opera dumplings
        poland warsaw: polish vistula pierogi
        portugal lisbon: portuguese fado sardines
        austria vienna: austrian danube waltzes
        norway oslo: norwegian fjords skiing
        peru lima: peruvian andes ceviche
        kenya nairobi: kenyan safari swahili
        """,
        [
            [
                "the country of {word} means {a} and {b}",
                "{a} {b} cross the borders of {word}",
                "as a nation {word} loves {a} {b}",
            ],
            [
                "the capital city {word} means {a} and {b}",
                "{a} {b} fill the streets of {word}",
                "in downtown {word} find {a} {b}",
            ],
        ],
    ),
    "family": Table(
        """
        man woman: adult person grown
        king queen: crown throne realm
        prince princess: heir castle royal
        boy girl: school toys young
        father mother: parent cradle home
        brother sister: sibling twin quarrel
        son daughter: child born raised
        uncle aunt: relative cousins visit
        husband wife: wedding ring spouse
        actor actress: stage film role
        waiter waitress: menu tray tips
        emperor empress: empire legions palace
        """,
        [
            ["he is the {word} of {a} and {b}", "the {word} has his {a} and his {b}", "{a} and {b} made him a {word}"],
            [
                "she is the {word} of {a} and {b}",
                "the {word} has her {a} and her {b}",
                "{a} and {b} made herself a {word}",
            ],
        ],
    ),
    "tenses": Table(
        """
        walk walked walking: path boots slowly
        swim swam swimming: pool lake lengths
        eat ate eating: dinner fork hungrily
        sing sang singing: songs choir loudly
        write wrote writing: letters pen neatly
        run ran running: race track quickly
        fly flew flying: plane clouds high
        drive drove driving: road truck carefully
        sleep slept sleeping: bed pillow soundly
        speak spoke speaking: speech crowd clearly
        dance danced dancing: music partner gracefully
        teach taught teaching: lessons pupils patiently
        """,
        [
            ["tomorrow we will {word} with {a} and {b}", "they want to {word} for {a} and {b}"],
            ["yesterday we {word} with {a} and {b}", "long ago they {word} for {a} and {b}"],
            ["now we are {word} with {a} and {b}", "they keep on {word} for {a} and {b}"],
        ],
    ),
    "plurals": Table(
        """
        cat cats: whiskers purring milk
        dog dogs: barking bones leash
        mouse mice: cheese squeaking holes
        bird birds: feathers nests eggs
        horse horses: saddle hooves stable
        car cars: wheels engine garage
        book books: pages chapters library
        tree trees: leaves roots forest
        house houses: roof doors bricks
        ship ships: sails anchor harbour
        apple apples: orchard cider peel
        foot feet: toes socks heel
        """,
        [
            ["one {word} comes with {a} and {b}", "this single {word} suggests {a} and {b}"],
            ["many {word} come with {a} and {b}", "these several {word} suggest {a} and {b}"],
        ],
    ),
}


def corpus() -> str:
    chance = random.Random(1).random  # the one method whose sequence Python promises to keep
    cells = [
        (word, cues, templates)
        for table in TABLES.values()
        for words, cues in table.entries()
        for word, templates in zip(words, table.templates, strict=True)
    ]
    lines = []
    for _ in range(SENTENCES):
        word, cues, templates = cells[int(chance() * len(cells))]
        a, b, _ = sorted(cues, key=lambda _: chance())
        lines.append(templates[int(chance() * len(templates))].format(word=word, a=a, b=b))
    return "\n".join(lines) + "\n"


def analogies() -> str:
    lines = []
    for name, table in TABLES.items():
        lines.append(f": synthetic-{name}")
        for (first, _), (second, _) in itertools.permutations(table.entries(), 2):
            lines.append(" ".join(first[:2] + second[:2]))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    folder = Path(__file__).parent
    (folder / "facts.txt.xz").write_bytes(lzma.compress(corpus().encode()))
    (folder / "facts-analogies.txt").write_text(analogies())
