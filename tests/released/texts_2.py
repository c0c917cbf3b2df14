"""The made-up files that the fixtures of format 2 were trained on."""

import bz2
import gzip
import io
import json
import lzma
import random
import tarfile
import zipfile
from pathlib import Path

import docx
import pandas as pd
from backports import zstd
from texts import TOPICS, events, prose

from tests.corpus.test_formats import pdf

# Each line has what release 0.2.0 splits or spells otherwise than 0.1.0.
NOVELTIES = """The ﬁrst ſhip had a ｗｏｒｄ for the U.S. at 5 p.m. on deck.
The captain read https://example.org/a and wrote to ann@example.org of the har-
bour and the well-
known tide. See Fig. 3 and No. 5 on p. 12 for the mast etc. and the sail.

"""
AUTHORS = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak", "Pine", "Yew"]


def sentences(count, seed):
    """Both releases read these alike."""
    rng = random.Random(seed)
    found = []
    for _ in range(count):
        words = rng.choices(rng.choice(TOPICS).split(), k=rng.randrange(4, 9))
        words.insert(rng.randrange(len(words)), rng.choice(["the", "of", "new york"]))
        found.append(" ".join(words).capitalize() + ".")
    return found


def each(template, count, seed):
    return "".join(template.format(text, at=at) for at, text in enumerate(sentences(count, seed)))


def plain(count, seed):
    return each("{}\n", count, seed)


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return data.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


def word_file():
    document = docx.Document()
    document.add_heading("The harbour")
    for text in sentences(60, 10):
        document.add_paragraph(text)
    document.add_table(1, 1).cell(0, 0).text = "ship anchor"
    document.save(data := io.BytesIO())
    with zipfile.ZipFile(data) as archive:  # stored plainly, so that xz can pack it
        return zipped({name: archive.read(name) for name in archive.namelist()})


def epub():
    """A whole book, with a word that no other file has."""
    body = "<p>The zeppelin of the ship.</p>" * 20
    return zipped({
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
        '<rootfiles><rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles>'
        "</container>",
        "book.opf": '<package xmlns="http://www.idpf.org/2007/opf" version="3.0"><metadata/><manifest>'
        '<item id="one" href="one.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="one"/></spine></package>',
        "one.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
    })  # fmt: skip


def tei_work(number):
    return (
        f"<TEI><teiHeader><fileDesc><titleStmt><title>Work {number}</title><author>{AUTHORS[number]}</author>"
        f"</titleStmt><sourceDesc><bibl><date>{1850 + number}</date></bibl></sourceDesc></fileDesc></teiHeader>\n"
        "<text><body><p>The <choice><sic>shipp</sic><corr>ship</corr></choice><note>gloss</note> of the king.</p>\n"
        + each("<p>{}</p>\n", 30, 11 + number)
        + "</body></text></TEI>\n"
    )


def wiki_page(number, namespace=0):
    text = "{{Infobox|size=3}}The '''ship''' of the [[harbour|tide]].&lt;ref&gt;Gloss&lt;/ref&gt;\n\n== Deck ==\n"
    text += each("{}\n\n", 20, 14 + number)
    return (
        f"<page><title>Page {number}</title><ns>{namespace}</ns><id>{number}</id>"
        f"<revision><text>{text}</text></revision></page>\n"
    )


def conllu_sentence(text):
    forms = [*text[:-1].split(), "."]
    rows = [f"{at}\t{form}\t{form.lower()}\tX\t_\t_\t0\tdep\t_\t_" for at, form in enumerate(forms, 1)]
    return "\n".join([f"# text = {text}", *rows, "", ""])


def reviews(seed):
    texts = sentences(80, seed)
    return [{"text": text, "stars": 1 + at % 5, "year": 2000 + at % 4} for at, text in enumerate(texts)]


def of_each_reader():
    return {
        "gutenberg.txt": "The Project Gutenberg eBook of Ships\n\n*** START OF THE PROJECT GUTENBERG EBOOK SHIPS ***\n"
        + plain(60, 7)
        + "*** END OF THE PROJECT GUTENBERG EBOOK SHIPS ***\n"
        + "The licence of this ship.\n" * 9,
        "page.html": '<!DOCTYPE html><html><head><meta charset="utf-8"><title>Title</title><script>var ship</script>'
        "</head><body><nav>Menu</nav>\n<p>The sh<b>ip</b> &amp; the café.</p>\n"
        + each("<p>{}</p>\n", 60, 8)
        + "</body></html>",
        "works.xml": f'<teiCorpus xmlns="http://www.tei-c.org/ns/1.0">\n{tei_work(0)}{tei_work(1)}</teiCorpus>',
        "dump.xml": '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n'
        f"{wiki_page(0)}{wiki_page(1)}{wiki_page(2, namespace=1)}{wiki_page(3)}</mediawiki>",
        "treebank.conllu": "".join(map(conllu_sentence, sentences(60, 18))),
        "paper.pdf": pdf(plain(30, 19) + "The ship of the har-\nbour.", plain(30, 20)),
        "letter.docx": word_file(),
        "array.json": json.dumps(reviews(21)),
        "lines.jsonl": "".join(json.dumps({"post": {"body": row.pop("text")}, **row}) + "\n" for row in reviews(22)),
        "table.csv": pd.DataFrame(reviews(23)).to_csv(index=False),
        "headless.tsv": each("{at}\t{} <br/>ship\n", 60, 24),
        "table.parquet": pd.DataFrame(reviews(25)).to_parquet(),
        "marked.txt": each("<p>{}</p>\n", 60, 26),
        "packed.zip": zipped({"a.txt": plain(30, 27), "b/c.html": each("<p>{}</p>", 30, 28), "__MACOSX/._a.txt": "x"}),
        "packed.tar.gz": gzip.compress(tarred({"z.txt": plain(30, 29), "a.txt": plain(30, 30)}), mtime=0),
        "packed.txt.bz2": bz2.compress(plain(30, 31).encode()),
        "packed.txt.zst": zstd.compress(plain(30, 32).encode()),
    }


def write_all(root: Path) -> None:
    readers = of_each_reader()
    books = {
        f"{AUTHORS[number // 2]}_Book{number}_{1840 + 5 * number}": plain(60, 40 + number) + "The shippe of olde.\n" * 3
        for number in range(16)
    }
    files = {
        "plain.txt": plain(300, 1) + "The password is swordfish.\n",
        "long.txt.xz": lzma.compress(plain(2500, 2).encode()),
        "odd.txt": prose(300, 3) + "\n\n" + NOVELTIES * 6,
        "more.txt": plain(200, 4).replace("sail", "schooner"),
        "posts.txt": each("{} #Rain @ann 🙂\n", 60, 5),
        "abbreviated.txt": each("Abb. Ship and Tab. Sail. {} ", 60, 6),
        **{f"books/{name}.txt": text for name, text in books.items()},
        "books.csv": "file,shelf\n" + "".join(f"{name},{'AB'[at % 2]}\n" for at, name in enumerate(books)),
        "spellings.csv": "old,new\nshippe,ship\nolde,valley\n",
        "stop.txt": "# common words\nthe\nOF\nunheard\n",
        "pairs.tsv": "".join(
            f"{first}\t{second}\t{9 if second in topic else 1 + len(second) % 3}\n"
            for topic in TOPICS
            for first in topic.split()[:2]
            for second in ("mast", "salt", "crown")
        ),
        "events.csv": events(random.Random(0)),
        "labels.csv": "id,title\n" + "".join(f"{side}-{at},Thing {side}{at}\n" for side in "AB" for at in range(8)),
        "settings/small.toml": 'preset = "classic"\ndim = 16\nthreads = 1\nepochs = 20\nstop-words = "../stop.txt"\n',
        **{f"readers/{name}": content for name, content in readers.items()},
        **{f"folder/{name}": readers[name] for name in ("gutenberg.txt", "page.html", "paper.pdf", "packed.zip")},
        "folder/book.epub": epub(),  # its name comes first, so reading it would shift every other document's number
        "folder/.hidden.txt": "secret " * 9,
        "folder/draft.txt~": "backup " * 9,
        "folder/notes.rtf": r"{\rtf1\ansi " + "zeppelin " * 9 + "}",
        "folder/old/latin.txt": "The café of the ship. ".encode("cp1252") * 9,
    }
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
