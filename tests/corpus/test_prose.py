"""Files that are not prose are refused or skipped, and all that is passes."""

import textwrap
import zipfile

import pytest

from tests.helpers import counts, read, sentences, shared_data, write
from w2vtui.corpus import sources
from w2vtui.corpus.readers import prose
from w2vtui.errors import W2VError

NOT_PROSE = {
    "app.js": ("function go(a) {\n  return a;\n}\n", "code"),
    "site.css": ("p{color:red}", "code"),
    "min.txt": ("!function(e){var t={};function n(r){if(t[r])return t[r].x}n.m=e}([]);" * 9, "code"),
    "chat.txt": ("03/04/2021, 09:15 - Ann Lee: good film\n", "chat"),
    "phone.txt": ("[3/4/21, 9:15:07\u202fPM] Ann Lee: good film\nand cast\n", "chat"),
    "server.txt": ("2021-03-04 09:15:07,120 INFO worker started\n", "log"),
    "a.ris": ("TY  - JOUR\nAU  - Lee, Ann\nAB  - Cats purr.\nER  - \n", "references"),
    "bib.txt": ("@article{lee,\n  title = {Cats purr},\n  year = 2001\n}\n", "references"),
    "savedrecs.txt": ("PT\tAU\tTI\nJ\tLee, A\tCats purr\n", "references"),
    "a.eml": ("caf=C3=A9 is won=\nderful\n", "mail"),
    "mail.txt": ("Subject: Hi\nContent-Transfer-Encoding: quoted-printable\n\nA caf=C3=A9 is near.\n", "mail"),
    "a.tex": ("A \\emph{good} film, and one that all of us were glad to have seen.\n", "LaTeX"),
    "p.txt": ('<p class="x">Good <b>film</b></p>', "markup"),
    "a.vert": ("<s>\nCats\tNNS\tcat\n</s>", "tagged"),
    "brown.txt": ("The/at cat/nn", "tagged"),
    "neko.txt": ("｜子猫《こねこ》が寝る［＃「寝る」に傍点］", "Aozora"),
    "news.txt": ("1 of 2 DOCUMENTS\nBYLINE: Ann Lee\nGood film.\nLOAD-DATE: May 1, 2010\n2 of 2 DOCUMENTS\n", "Nexis"),
    "glyphs.txt": ("\x01\x02f qj\x03 l\x04 y", "unreadable"),
    "v.txt": ("2 2\ncat 0.12345 -0.5\ndog 1.00000 0.25\n", "vectors"),
}
PROSE = {
    "verse": "The day is done;\nif all the stars (so bright)\nreturn to me;\nfor love: it burns;\n",
    "play": "ANN: Good night.\n[Exit]\nAB  - Who goes there?\n[00:01:07] BOB: I do.\n",
    "science": "CD4+ cells rose (p < 0.01; n = 30);\nIC50 = 4 nM, as f(x) = ax + b predicts [3].\nSo it is in mice.\n",
    "posts": "2020-01-31 09:15:07\t@ann so good <3 #film https://t.co/a1 and/or <user>\n@bob {hugs} ;)\n",
    "prepared": "<s> the <unk> sat </s>\nGood.<br /><br />Bad.\n",
    "ids": "color=red size=9\nu/12 sku_9 r/news /m/0abc 7\nu1\tBUY\ti7\n3 14 15 9.2653\n",
    "addresses": "https://example.org/a?b=1&c=2 https://example.org/in/at\n",
    "chinese": "我读了《红楼梦》和《三国》。\n",
    "diary": "1914-08-04 23:00 War was declared tonight.\n",
    "letter": "From: ann@example.org\nSubject: Cats\nContent-Type: text/plain\n\nThey purr, and so we keep them.\n",
}


@pytest.mark.parametrize("name", NOT_PROSE)
def test_what_is_not_prose_is_refused_by_name_unless_it_is_asked_for(name):
    content, what = NOT_PROSE[name]
    with pytest.raises(W2VError, match=rf"{name} is .*{what}.*--read-as text"):
        read(write(name, content))
    assert counts(read(name, read_as="text"))


def test_a_folder_keeps_all_its_prose_and_lists_the_rest():
    for name, content in PROSE.items():
        write(f"c/{name}.txt", content)
        write(f"c/long-{name}.txt", content * 50)
    write("c/page_files/app.js", NOT_PROSE["app.js"][0])
    corpus = read("c")
    assert corpus.origin.notes[0] == "Skipped 1 item: page_files/app.js (mostly code)."
    assert "*.js=text" in corpus.origin.notes[1]
    assert "function" not in counts(corpus) and "function" in counts(read("c", read_as="*.js=text"))


def test_ten_languages_are_prose():
    assert not any("Skipped" in note for note in read(shared_data("languages")).origin.notes)


def test_markdown_gives_its_visible_text():
    note = "# A [good](films/one.html) <b>film</b> ![cast](a_(1).png)\n\n[ref]: https://example.org\n"
    assert sentences(read(write("a.md", note))) == ["a good film cast"]
    assert "png" in counts(read("a.md", read_as="text"))


def test_only_gutenbergs_own_words_go_from_a_file_of_several_works():
    book = (
        "The Project Gutenberg eBook of A\nheader\n*** START OF THE PROJECT GUTENBERG EBOOK A ***\nstory\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK A ***\nProject Gutenberg licence\n"
    )
    whole, other = book + "to hear about new eBooks.\n", "other\n" * 30_000
    corpus = read(write("a.txt", "first\n" + whole + "between\n" + book + other + whole + "last\n"))
    assert counts(corpus) == {"first": 1, "story": 3, "between": 1, "other": 30_000, "last": 1}
    assert "3 licences" in corpus.origin.notes[0]


def test_a_zip_from_a_mac_keeps_its_names(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("Bront??.txt", "good film\n")
    path.write_bytes(path.read_bytes().replace(b"Bront??", "Brontë".encode()))  # with no flag for UTF-8
    assert list(read(str(path)).origin.files) == ["a.zip/Brontë.txt"]


def test_a_stored_model_keeps_a_file_that_would_now_be_refused(cli, monkeypatch):
    write("c/a.txt", "good film\n" * 5)
    write("c/chat.txt", NOT_PROSE["chat.txt"][0])
    with monkeypatch.context() as earlier:
        earlier.setattr(prose, "check", lambda source: None)
        earlier.setattr(sources, "_READERS_VERSION", 0)
        assert cli("train", "c", "-o", "m.w2v", "--min-count", "1", "--threads", "1").status == 0
    write("c/app.js", NOT_PROSE["app.js"][0])  # no text, so no change to the corpus
    assert "Ann Lee" in cli("passages", "m.w2v", "ann").out


def test_lines_that_are_not_wrapped_end_sentences_file_by_file():
    write("c/posts.txt", "".join(f"post{' so' * (n % 7)} good{'' if n % 4 else '.'}\n" for n in range(40)))
    write("c/story.txt", textwrap.fill("The cat sat on the mat, and then it slept for a long time. " * 20, 47))
    corpus = read("c")
    assert (corpus.origin.sentences, corpus.origin.sentence_rule) == (60, "punctuation+line")
    assert sentences(read("c", sentences=corpus.origin.sentence_rule)) == sentences(corpus)
    as_before = read("c", sentences="punctuation").origin
    assert (as_before.sentences, as_before.text_digest) == (31, corpus.origin.text_digest)


def test_a_stray_table_or_a_damaged_file_does_not_refuse_its_folder():
    write("c/b.txt", "good film\n")
    write("c/metadata.csv", "file,year\nb.txt,1900\n")
    write("c/cut.pdf", "%PDF-1.4 and no more")
    corpus = read("c")
    assert counts(corpus) == {"good": 1, "film": 1}
    assert all(said in " ".join(corpus.origin.notes) for said in ("metadata.csv (", "--metadata", "cut.pdf ("))
    write("c/rows.jsonl", '{"text": "good"}\n' * 3 + "no record\n" + '{"text": "good"}\n')
    with pytest.raises(W2VError, match=r"--exclude rows\.jsonl"):
        read("c")
