import bz2
import gzip
import io
import zipfile
from collections import Counter

import docx
import numpy as np
import pytest

from tests.helpers import counts, read, sentences, shared_data, shell_words, write
from w2vtui import W2VError
from w2vtui.corpus.concordance import Concordance
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.readers import base
from w2vtui.tokenizers import Tokenizer


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED)
    return data.getvalue()


def pdf(*pages, trailer=""):
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        text = "BT /F 12 Tf 14 TL 20 700 Td " + " ".join(f"({line}) '" for line in page.splitlines()) + " ET"
        font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(text)}>>stream\n{text}\nendstream")
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF\n".encode("cp1252")


def word(*paragraphs, cell=""):
    document, data = docx.Document(), io.BytesIO()
    for runs in paragraphs:
        paragraph = document.add_paragraph()
        for run in runs.split("|"):
            paragraph.add_run(run)
    document.add_table(1, 1).cell(0, 0).text = cell
    document.save(data)
    return data.getvalue()


def page(title, text, more=""):
    return f"<page><title>{title}</title>{more}<revision><text>{text}</text></revision></page>\n"


def dump(*pages):
    return f"<mediawiki>\n{''.join(pages)}</mediawiki>\n"


def treebank(*rows):
    return "".join(row.replace(" ", "\t") + "\t_" * 8 + "\n" if row[:1].isdigit() else row + "\n" for row in rows)


def place(corpus, word):
    documents = Documents.read(corpus.folder)
    concordance = Concordance(corpus, Tokenizer(), documents, np.ones(len(documents), bool))
    return concordance.passage(int(concordance.occurrences([(word,)])[0, 0]), 1, 40).place


def notes(corpus):
    return " ".join(corpus.origin.notes)


SAMPLES = [
    ("html", "<!DOCTYPE html>\n<title>x</title><p>the <b>caf</b>&eacute;\n<p>an end<script>a<b</script>", "line 3"),
    ("tei", "<TEI><teiHeader/><text>\n<p>the <hi>caf</hi>é</p>\n\n<p>an end<note>x</note></p></text></TEI>", "line 4"),
    ("mediawiki", dump(page("T", "{{a|b=4}} the [[Bar|caf]]é&lt;ref&gt;x&lt;/ref&gt;\n\nan end")), "T, paragraph 2"),
    ("mediawiki", '<doc id="7" url="u?id=7" title="T">\nthe café\n\nan end\n</doc>\n', "T, paragraph 2"),
    ("conllu", treebank("# text", "1 the", "2-3 café", "2 caf", "3 é", "", "1 an", "1.1 x", "2 end"), "line 7"),
    ("pdf", pdf("the café.", "", "an end"), "page 3"),
    ("docx", word("the caf|é", "", cell="an end"), "paragraph 2"),
]


@pytest.mark.parametrize(("kind", "content", "where"), SAMPLES, ids=[sample[0] for sample in SAMPLES])
def test_each_kind_wherever_it_lies(kind, content, where):
    data = content if isinstance(content, bytes) else content.encode()
    corpora = [
        read(write("a", data), sentences="punctuation"),
        read(write("b.gz", gzip.compress(data)), read_as=kind, sentences="punctuation"),
        read(write("c/d.zip", zipped({"e.bz2": bz2.compress(data)})).parent, sentences="punctuation"),
    ]
    if isinstance(content, str):
        corpora.append(read(write("f", "\ufeff" + content.replace("\n", "\r\n"))))
    for corpus in corpora:
        assert sentences(corpus) == ["the café", "an end"]
        assert place(corpus, "end").endswith(where)
        assert Documents.read(corpus.folder).text(0).kind == kind


def test_html_keeps_lines_and_sentences_apart():
    text = "<p>one\n\n\ntwo<br>\nth<i\n>ree four</i><!--\n\n--> five&#10;<nav>x</nav><td>six" + "\n" * 70_000 + "<p>far"
    corpus = read(write("a.html", text), sentences="punctuation")
    assert sentences(corpus) == ["one two three four five", "six", "far"]
    lines = {"two": 4, "three": 5, "four": 6, "five": 8, "six": 8, "far": 70_008}
    assert {word: place(corpus, word) for word in lines} == {word: f"a.html, line {n:,}" for word, n in lines.items()}
    assert "1 element (HTML navigation" in notes(corpus)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ('<html><meta charset="iso-8859-1"><p>café’s'.encode("cp1252"), "utf-8"),
        ('<html><!-- <meta charset="koi8-r"> --><p>café’s'.encode(), "utf-8"),
        ('<html><meta charset="utf-8"><p>café’s'.encode("cp1252"), "cp1252"),
        ('<html><meta charset="cp1252"><p>café’s'.encode(), "a=utf-8"),
        ('<?xml version="1.0" encoding="cp1252"?><TEI><text>café’s</text></TEI>'.encode("cp1252"), "utf-8"),
        ('<?xml version="1.0" encoding="UTF-16"?><TEI><text>café’s</text></TEI>'.encode("utf-16"), "utf-8"),
    ],
)
def test_an_encoding_is_given_or_declared(content, encoding):
    assert sentences(read(write("a", content), encoding=encoding)) == ["café's"]


@pytest.mark.parametrize("frame", ["<html><p>{}", "<TEI><text><p>{}</p></text></TEI>"])
def test_lines_stay_true_through_a_long_paragraph(frame):
    corpus = read(write("a", frame.format("".join(f"this is line{number}\n" for number in range(1, 400)))))
    assert [place(corpus, f"line{number}") for number in (1, 99, 399)] == ["a, line 1", "a, line 99", "a, line 399"]


def test_each_work_of_a_tei_corpus_is_a_document():
    header = (
        "<teiHeader><titleStmt><title>Ruth</title><author>Gaskell</author></titleStmt><sourceDesc><bibl><date>1906"
        '</date></bibl><bibl type="firstEdition"><date when="1853-01"/></bibl></sourceDesc></teiHeader>'
    )
    first = '<choice><sic>teh</sic> <corr>the</corr></choice> for\n<lb break="no"/>est'
    works = f"<TEI>{header}<text>{first}</text></TEI>\n<TEI><text><l>a</l><l>b</l></text></TEI>"
    corpus = read(write("a.xml", f"<teiCorpus>{works}</teiCorpus>"), sentences="paragraph")
    assert sentences(corpus) == ["the forest", "a b"]
    fields = Documents.read(corpus.folder).fields
    assert [fields.of(0), fields.of(1)] == [{"title": "Ruth", "author": "Gaskell", "year": "1853"}, {}]
    assert place(corpus, "b") == "a.xml: text 2, line 3"


def test_a_dump_gives_the_prose_of_its_articles():
    text = (
        "==Life==\n'''Cats''' [[File:a.jpg|thumb|a [[b]] c]]purr\n{|\n|x\n{|\n|y\n|}\n|z\n|}\n* [http://a.b one]\ntwo"
    )
    pages = page("Cat", text + "[[Category:C]]"), page("Talk:Cat", "no", "<ns>1</ns>"), page("C", "#REDIRECT [[Cat]]")
    corpus = read(write("w.xml", dump(*pages)))
    assert sentences(corpus) == ["life", "cats purr", "one", "two"]
    assert Documents.read(corpus.folder).fields.of(0) == {"title": "Cat"}
    assert "1 page (wiki, not an article), 1 redirect" in notes(corpus)


def test_a_long_dump_keeps_the_order_of_its_pages():
    filler = f"&lt;!--{'x' * 2**16}--&gt;"  # enough for other processes to take part
    corpus = read(write("w.xml", dump(*(page(f"P{number}", f"word{number}{filler}") for number in range(60)))))
    assert sentences(corpus) == [f"word{number}" for number in range(60)]


def test_a_pdf_has_its_broken_words_joined():
    corpus = read(write("a.pdf", pdf("a rabbit-hole, a won-\nderful rabbit-\nhole, a gar-", "den there", "")))
    assert " ".join(sentences(corpus)) == "a rabbit-hole a wonderful rabbit-hole a garden there"
    assert place(corpus, "there") == "a.pdf, page 2"
    assert "1 page (PDF, no text)" in notes(corpus)


BOOK = (
    "header\n*** START OF THE PROJECT GUTENBERG EBOOK A\nTITLE ***\nthe story\n"
    "*** END OF THE PROJECT GUTENBERG EBOOK A ***\nlicence\n"
)


@pytest.mark.parametrize("chunk", [7, base.CHUNK])
@pytest.mark.parametrize(
    ("content", "where"),
    [(BOOK, "line 4"), (f"<html><pre>{BOOK}", "line 4"), (pdf(*BOOK.splitlines()), "page 4")],
    ids=["text", "html", "pdf"],
)
def test_gutenbergs_header_and_licence_are_left_out(content, where, chunk, monkeypatch):
    monkeypatch.setattr(base, "CHUNK", chunk)
    corpus = read(write("a", content))
    assert sentences(corpus) == ["the story"]
    assert place(corpus, "story") == f"a, {where}"
    assert "Project Gutenberg" in notes(corpus)


def test_gutenberg_books_end_to_end():
    assert sentences(read(write("two.txt", BOOK * 2))) == ["the story"] * 2
    assert sentences(read(write("cut.txt", BOOK.partition("TITLE ***")[2]))) == ["the story"]


def test_the_oldest_small_print_starts_a_book_unless_it_comes_last():
    small_print, story = "legal\n*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*\n", "story\n" * 100
    assert counts(read(write("a.txt", small_print + story))) == {"story": 100}
    assert counts(read(write("b.txt", story + small_print)))["story"] == 100


def test_the_three_forms_of_alice_agree():
    text, *others = (Counter(counts(read(shared_data(f"real/alice.{end}")))) for end in ("txt", "htm", "pdf"))
    for other in others:
        assert (text - other).total() + (other - text).total() < 0.03 * text.total()  # contents, running heads
    assert not any(form["license"] + form["etext"] for form in (text, *others))


ENCRYPTION = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"


@pytest.mark.parametrize(
    ("content", "what"),
    [
        (rb"{\rtf1\ansi good}", "RTF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "old Office"),
        (zipped({"mimetype": "application/vnd.oasis.opendocument.presentation"}), "OpenDocument"),
        (zipped({"[Content_Types].xml": "", "ppt/presentation.xml": ""}), "PowerPoint"),
        (pdf("", ""), "scanned"),
        (pdf("a", trailer=ENCRYPTION), "encrypted"),
        (b'<?xml version="1.0"?><urlset><loc>http://a.b/c</loc></urlset>', "no prose"),
    ],
)
def test_a_format_that_is_not_read_is_named(content, what):
    with pytest.raises(W2VError, match=what):
        read(write("in/a", content))
    corpus = read(write("in/b.txt", "good").parent)
    assert sentences(corpus) == ["good"] and what in notes(corpus)


def test_the_advice_for_other_xml_works(cli):
    path = write("my feed.xml", "<rss><a>good</a><b><![CDATA[film]]></b></rss>")
    _, rule = shell_words(cli("vocab", path).err.partition(", add ")[2])
    assert sentences(read(path, read_as=rule)) == ["good", "film"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<TEI><text>\n<p>a</b></text></TEI>", "a is broken XML at line 2"),
        ("<TEI><text>\n<p>a", "a is broken XML"),
        (dump(page("A", "b"))[:-20], "a is broken XML at line 2"),
        ('<doc id="1" title="A">\nb\n', "line 1 of a has no end"),
        (treebank("1 a") + "2\tb\n", "Line 2 of a is not CoNLL-U"),
        (b"%PDF-1.4\n1 0", "a is not a PDF, or is damaged"),
        (zipped({"[Content_Types].xml": "<", "word/document.xml": ""}), "a cannot be read as a Word"),
        ("<html><p>café".encode("cp1252"), "a is not UTF-8"),
    ],
)
def test_a_broken_file_is_named(content, message):
    with pytest.raises(W2VError, match=message):
        read(write("a", content))


@pytest.mark.parametrize("body", ["<TEI><text>a &e9;</text></TEI>", dump(page("A", "a &e9;"))], ids=["tei", "dump"])
def test_xml_opens_no_other_file_and_expands_little(body):
    def reading(doctype):
        root = body[1 : body.index(">")]
        return read(write("a.xml", f'<?xml version="1.0"?><!DOCTYPE {root} {doctype}>{body}'))

    assert sentences(reading('[<!ENTITY e9 "word">]')) == ["a word"]
    secret, dtd = write("secret.txt", "secret").as_uri(), write("a.dtd", '<!ENTITY e9 "secret">').as_uri()
    for doctype in (f'[<!ENTITY e9 SYSTEM "{secret}">]', f'SYSTEM "{dtd}"'):
        with pytest.raises(W2VError, match="other files are never opened"):
            reading(doctype)
    nested = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    with pytest.raises(W2VError, match="expand past the limit"):
        reading(f'[<!ENTITY e0 "ha ha ha ha ">{nested}]')
