"""What a PDF's layout adds to its text, and what it takes away."""

import pytest

from tests.corpus.test_formats import notes, place
from tests.helpers import counts, read, sentences, shared_data, write
from w2vtui import W2VError


def drawn(*pages):
    """Each page is given as its text operators. The font has TeX's accents as glyphs of their own."""
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>>>>>"
    for page in pages:
        text = f"BT /F 12 Tf 14 TL 20 700 Td {page} ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(text)}>>stream\n{text}\nendstream")
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF\n".encode()


def at(height, *lines, size=12):
    return f"/F {size} Tf 1 0 0 1 20 {height} Tm " + " ".join(f"({line}) '" for line in lines) + " "


def raised(digits):
    return f"/F 8 Tf 4 Ts ({digits}) Tj /F 12 Tf 0 Ts"


def words_of(*pages):
    return " ".join(sentences(read(write("a.pdf", drawn(*pages)))))


BODIES = [("one two", "a won-"), ("derful day", "three"), ("four", "five"), ("six", "seven"), ("eight", "nine")]
BODY = "one two a wonderful day three four five six seven eight nine"


@pytest.mark.parametrize(
    ("margins", "count"),
    [
        (lambda n: at(760, "Annual Report") + at(50, f"Page {n} of 5"), 10),
        (lambda n: at(760, f"{n + 40} {'Smith' if n % 2 else 'abcde'[n - 1] * 4}"), 5),
        (lambda n: at(60, f"Jkt 250001 Frm 0000{n} Sfmt 4702", ["ix", "x", "xi", "xii", "xiii"][n - 1]), 10),
        (lambda n: at(714, "Annual Report") + at(672, f"- {n} -"), 10),
    ],
    ids=["head and foot", "changing heads", "two feet", "not set apart"],
)
def test_running_heads_and_page_numbers_are_left_out_and_counted(margins, count):
    corpus = read(write("a.pdf", drawn(*(margins(n) + at(700, *body) for n, body in enumerate(BODIES, 1)))))
    assert " ".join(sentences(corpus)) == BODY
    assert f"{count} running heads" in notes(corpus)
    assert place(corpus, "day") == "a.pdf, page 2"


def test_a_word_is_joined_across_a_head_that_comes_once_and_across_notes():
    assert words_of(at(700, "A won-", "1"), at(700, "Annual Report", "derful day.")) == "a wonderful day"
    assert (
        words_of(at(700, "A won-") + at(90, "See below.", size=9), at(700, "derful day")) == "a see below wonderful day"
    )
    assert words_of(at(700, "the Anglo-"), at(700, "Saxon kings", "ruled")) == "the anglo-saxon kings ruled"


@pytest.mark.parametrize(
    "page",
    [
        lambda n: at(700, "the same line"),
        lambda n: at(700, *(f"line {line} of page {n}" for line in range(9))),
        lambda n: at(760, f"Sonnet {n}" if n > 3 else "abc"[n - 1], size=20) + at(700, *BODIES[n - 1]),
        lambda n: at(700, "abcde"[n - 1], "vwxyz"[n - 1], str(1900 + 7 * n)),
    ],
    ids=["one line", "a form", "headings", "years"],
)
def test_text_that_only_looks_like_a_running_head_stays(page):
    corpus = read(write("a.pdf", drawn(*map(page, range(1, 6)))))
    assert "running head" not in notes(corpus)


def test_accents_that_are_drawn_over_their_letters_join_them():
    page = r"[(sch) (\310) 416 (on caf) (\302) 388 (e na) 28 (\310) 305 (\365ve fa) (c) 388 (\313) -55 (ade \301a)] TJ"
    assert words_of(page) == "schön café naïve façade a"


def test_raised_numbers_are_not_part_of_words():
    page = f"(The war) Tj {raised(1)} ( of 1914) Tj {raised('2,3')} ( ended.) Tj {raised(12)} ( Then B12 came.) Tj"
    corpus = read(write("a.pdf", drawn(f"{page} 0 -99 Td {raised(1)} (See H) Tj -3 Ts (2) Tj 0 Ts (O.) Tj")))
    assert sentences(corpus) == ["the war of 1914 ended", "then b12 came", "see h2o"]
    assert "4 raised numbers" in notes(corpus)


def test_a_pdf_of_rubbish_is_treated_as_a_scan_is():
    rubbish = r"(\001\002f qj\003 l\004 y) Tj"
    with pytest.raises(W2VError, match=r"a\.pdf is a PDF whose fonts.*ocrmypdf"):
        read(write("in/a.pdf", drawn(rubbish)))
    corpus = read(write("in/b.pdf", drawn("(good) Tj", rubbish, "(words) Tj")).parent)
    assert corpus.words == ["good", "words"]
    assert "a.pdf (a PDF whose fonts" in notes(corpus) and "1 page (PDF, unreadable font)" in notes(corpus)


def test_a_real_books_heads_go_and_its_headings_stay():
    assert counts(read(shared_data("real/alice.pdf")))["chapter"] == 12
