"""What the readers of markup keep, leave out and take for fields."""

import pytest

from tests.corpus.test_formats import dump, notes, page, place, zipped
from tests.helpers import read, sentences, write
from w2vtui import W2VError
from w2vtui.corpus.documents import Documents


def said(name, content):
    return sentences(read(write(name, content), sentences="punctuation"))


def fields(corpus):
    documents = Documents.read(corpus.folder)
    return [documents.fields.of(number) for number in range(len(documents))]


STORY = "the story goes on " * 5


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<nav><div>menu</nav><p>one<button><div>x</button> two<embed hidden> three", ["one two three"]),
        ('<body hidden><div style="color:red; DISPLAY: none">sign in</div><ruby>cat<rt>kat</ruby>', ["cat"]),
        ("the war<sup><a href=#n>1</a></sup> ended.<sup>2, 3</sup> Peace<sup>[a]</sup>", ["the war ended", "peace"]),
        ("the 19<sup>th</sup> km<sup>2</sup> H<sub>2</sub>O <sup>open<p>on", ["the 19th km2 h2o open", "on"]),
        ("<div>menu</div><main>tools<article>one</article><article>two</article></main>end", ["one", "two"]),
        ("<div>menu</div><main hidden>old</main><div role=main>new</div>", ["new"]),
        (f"<p>{STORY}<article>teaser</article>", [STORY.strip(), "teaser"]),
        ('<?xml version="1.0"?><html><head><title/><script src="a"/></head><p>one<br/>two</p></html>', ["one two"]),
        ("<div>" * 5000 + "deep", ["deep"]),
    ],
    ids=range(9),
)
def test_a_page_is_read_as_a_browser_shows_it(markup, expected):
    assert said("a.html", markup) == expected


def test_a_wrongly_declared_encoding_is_named():
    path = write("a.html", '<meta charset="gb2312"><p>天气好<p>'.encode())
    with pytest.raises(W2VError, match=r"declares the encoding GB18030.*a\.html=utf-8"):
        read(path)
    assert "b.html looks like UTF-8" in notes(read(write("b.html", '<meta charset="gb2312"><p>天气很好'.encode())))


def epub(metadata="", **more):
    chapters = {
        "z one": "*** START OF THE PROJECT GUTENBERG EBOOK ***<p>the sto<a id='a'/>ry<a epub:type='noteref'>1</a></p>",
        "cover": "<img/>",
        "nav": "contents",
        "a": "<p>an end</p>*** END OF THE PROJECT GUTENBERG EBOOK A ***<p>licence</p>",
    }
    items = (
        f'<item id="{name}" href="{name.replace(" ", "%20")}.xhtml#top" properties="{name}"/>' for name in chapters
    )
    spine = (f'<itemref idref="{name}"/>' for name in chapters)
    return zipped({
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b/c.opf"/></rootfiles></container>',
        "b/c.opf": f'<package xmlns:dc="dc" xmlns:opf="opf"><metadata>{metadata}</metadata>'
        f"<manifest>{''.join(sorted(items))}</manifest><spine>{''.join(spine)}</spine></package>",
        **{f"b/{name}.xhtml": f"<html><title/><body>{body}</body></html>" for name, body in chapters.items()},
        **more,
    })  # fmt: skip


def test_an_epub_is_read_in_the_order_of_its_spine():
    metadata = (
        '<dc:title>Ruth</dc:title><dc:creator>Gaskell</dc:creator><dc:creator opf:role="ill">Du Maurier</dc:creator>'
        '<dc:date opf:event="modification">2020</dc:date><dc:date>1853-01-01</dc:date>'
    )
    corpus = read(write("a.epub", epub(metadata)), sentences="punctuation")
    assert sentences(corpus) == ["the story", "an end"]
    assert place(corpus, "end") == "a.epub, section 3"
    assert fields(corpus) == [{"title": "Ruth", "author": "Gaskell", "year": "1853"}]
    reissue = "<dc:identifier>http://www.gutenberg.org/11</dc:identifier><dc:date>2008-06-27</dc:date>"
    assert fields(read(write("b.epub", epub(reissue)))) == [{}]


def test_an_epub_is_refused_if_its_text_is_encrypted():
    def encrypting(member):
        return epub(**{"META-INF/encryption.xml": f'<encryption><CipherReference URI="{member}"/></encryption>'})

    assert said("a.epub", encrypting("b/font.otf")) == ["the story", "an end"]
    with pytest.raises(W2VError, match=r"b\.epub is an EPUB book with DRM"):
        read(write("b.epub", encrypting("b/z%20one.xhtml")))


def test_subtitles_give_what_is_said_once():
    srt = (
        "1\n00:00:01,000 --> 00:00:02,500\n{\\an8}<i>Good film,</i>\n\n2\n00:00:02,500 --> 00:00:03,000\n[Music]\n\n"
        "3\n00:00:03,000 --> 00:00:04,000\n1984\nsaid no.\n\n4\n00:00:05,000 --> 00:00:06,000\nNo!\n\n"
        "5\n00:00:07,000 --> 00:00:08,000\nNo!\n"
    )
    corpus = read(write("a.txt", srt), sentences="punctuation")
    assert sentences(corpus) == ["good film 1984 said no", "no", "no"]
    assert place(corpus, "said") == "a.txt, caption 3"
    assert said("a.srt", "A title\n\n" + srt.replace("\n", " \n")) == sentences(corpus)
    rolling = (
        "WEBVTT\nKind: captions\n\nNOTE a remark\n\nfirst\n00:01.000 --> 00:02.000 align:start\n \n"
        "<v Ann>salt<00:01.500><c> &amp; sea</c>\n\n00:02.000 --> 00:02.010\nsalt &amp; sea\n \n\n"
        "00:02.010 --> 00:04.000\nsalt &amp; sea\nair\n"
    )
    assert said("a.vtt", rolling) == ["salt sea air"]
    write("in/a.srt", "no times")
    assert "a.srt (neither SubRip" in notes(read(write("in/b.srt", srt).parent))


def test_a_jats_article_has_its_fields_and_no_references():
    article = (
        '<!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS.dtd">\n<article><front><journal-meta><journal-title>Mind'
        "</journal-title></journal-meta><article-meta><title-group><article-title>On <italic>cat</italic>s"
        '</article-title></title-group><contrib-group><contrib contrib-type="author"><name><surname>Lee</surname>'
        "<given-names>Ann</given-names></name></contrib></contrib-group><pub-date><year>1999</year></pub-date>"
        "<abstract><p>They purr</p></abstract></article-meta></front><body><sec><title>Water</title><p>H<sub>2</sub>O"
        '<xref ref-type="bibr">Ng 2001</xref> in a caf&eacute;</p></sec></body><back><ref>Ng</ref></back></article>'
    )
    corpus = read(write("a.nxml", article), sentences="punctuation")
    assert sentences(corpus) == ["on cats", "they purr", "water", "h2o in a café"]
    assert fields(corpus) == [{"title": "On cats", "author": "Ann Lee", "year": "1999", "journal": "Mind"}]
    assert place(corpus, "café") == "a.nxml, paragraph 4"


CITATION = (
    "<PubmedArticle><MedlineCitation><PMID>7</PMID><Article><Journal><JournalIssue><PubDate><MedlineDate>1999 Dec"
    "</MedlineDate></PubDate></JournalIssue></Journal><ArticleTitle>Cats</ArticleTitle><Abstract><AbstractText>p<i>u"
    "</i>rr</AbstractText></Abstract><AuthorList><Author><LastName>Lee</LastName><ForeName>Ann</ForeName></Author>"
    "</AuthorList></Article></MedlineCitation></PubmedArticle>"
)
ITEM = (
    "<item><title>Cats</title><link>http://a.b</link><dc:creator>Ann Lee</dc:creator><description>cut</description>"
    "<c:content><c:credit>photo</c:credit></c:content>"
    "<c:encoded><![CDATA[<p>p<b>u</b>rr]]></c:encoded><pubDate>Fri, 31 Dec 1999 09:00:00 +0000</pubDate></item>"
)
ENTRY = (
    "<entry><title>Cats</title><author><name>Ann Lee</name></author><published>1999-12-31</published>"
    '<summary type="html">&lt;p>purr</summary></entry>'
)
BOOK = (
    "<description><title-info><author><first-name>Ann</first-name><last-name>Lee</last-name></author><book-title>Cats"
    "</book-title><date>1999</date></title-info></description><body><title><p>Cats</p></title><p>purr"
    '<a type="note">1</a></p></body><body name="notes"><p>gloss</p></body><binary>QUJD</binary>'
)


@pytest.mark.parametrize(
    ("content", "count"),
    [
        (f"<PubmedArticleSet>{CITATION * 2}</PubmedArticleSet>", 2),
        (f'<rss xmlns:dc="dc" xmlns:c="c"><channel><title>Blog</title>{ITEM * 2}</channel></rss>', 2),
        (f'<feed xmlns="http://www.w3.org/2005/Atom">{ENTRY * 2}</feed>', 2),
        (f'<FictionBook xmlns="fb">{BOOK}</FictionBook>', 1),
    ],
    ids=["pubmed", "rss", "atom", "fictionbook"],
)
def test_known_xml_gives_documents_with_fields(content, count):
    corpus = read(write("a.xml", content), sentences="punctuation")
    assert sentences(corpus) == ["cats", "purr"] * count
    assert [(one["title"], one["author"], one["year"]) for one in fields(corpus)] == [
        ("Cats", "Ann Lee", "1999")
    ] * count


def test_other_xml_is_cut_only_between_blocks():
    content = "<a><x>one</x><y>two</y>\n<z><q>w</q>on<r>der</r>ful<br/>day<note>gloss</note></z></a>"
    corpus = read(write("a.xml", content), sentences="punctuation")
    assert sentences(corpus) == ["one", "two", "wonderful day", "gloss"]
    assert place(corpus, "day") == "a.xml, line 2"
    assert said("b.xml", "<article><p>H<sub>2</sub>O is won<b>der</b>ful <sup>18</sup>F</p></article>") == [
        "h2o is wonderful 18f"
    ]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('a won<gap extent="1 letter"><desc>•</desc></gap>erful day, <gap/>ts end<gap unit="word"/>s', "a day end s"),
        ('won-<lb/>derful Bei¬<lb/>spiel exam-\n<lb break="no"/>ple one<lb/>two', "wonderful beispiel example one two"),
        ("<sp><speaker>ANN</speaker><l>Good night</l></sp>", "good night"),
        ("<app><rdg>cat</rdg><rdg>cats</rdg></app> <app><lem>sat</lem><rdg>sit</rdg></app>", "cat sat"),
        ("<choice><orig>ye</orig><abbr>y</abbr></choice> <choice><abbr>Dr</abbr><expan>doc</expan></choice>", "ye doc"),
        ('caf&eacute;<hi rend="sup">1</hi> M<hi rend="sup">r</hi>', "café mr"),
    ],
    ids=range(6),
)  # fmt: skip
def test_tei_keeps_one_reading_of_whole_words(markup, expected):
    assert said("a.xml", f"<TEI><teiHeader/><text><body><p>{markup}</p></body></text></TEI>") == [expected]


def test_tei_reads_a_source_document_only_for_want_of_a_text():
    draft, text = "<sourceDoc><line>draft</line></sourceDoc>", "<text>fair</text>"
    works = "".join(f"<TEI>{parts}</TEI>" for parts in (draft + text, text + draft, draft))
    assert said("a.xml", f"<teiCorpus>{works}</teiCorpus>") == ["fair", "fair", "draft"]


def test_tei_is_dated_by_the_work():
    names = "<author><persName>Ann Lee</persName><persName>Anna Li</persName><idno>Q1</idno></author>"
    header = f"<titleStmt><title>{'long ' * 70}</title>{names}</titleStmt><sourceDesc><date>1998</date></sourceDesc>"
    dated = [
        ("", '<standOff><listEvent><event type="print" when="1603"/></listEvent></standOff>'),
        ('<correspAction type="sent"><date when="1799-03-01"/></correspAction>', ""),
        ('<creation><date when="-0044"/></creation>', ""),
        ('<creation><date notBefore="1749" notAfter="1832"/></creation>', ""),
    ]
    works = "".join(f"<TEI><teiHeader>{header}{date}</teiHeader>{after}<text>a</text></TEI>" for date, after in dated)
    found = fields(read(write("a.xml", f"<teiCorpus>{works}</teiCorpus>")))
    assert [work.get("year") for work in found] == ["1603", "1799", "-44", None]
    assert found[0]["author"] == "Ann Lee" and found[0]["title"].startswith("long long")


def test_wiki_text_keeps_its_apostrophes():
    lines = ["''Titanic'''s", "O''''Neill'''", "o'''[[Clock]]''", "'''''both''''' -{zh-cn:one;zh-tw:two}- -{as is}-"]
    text = "\n".join([*lines, "__EXPECTED_UNCONNECTED_PAGE__ &lt;maplink>{}x&lt;/maplink>"])
    assert said("w.xml", dump(page("T", text))) == ["titanic's o'neill o'clock both one as is"]


@pytest.mark.parametrize("namespace", ["schemas.openxmlformats.org/wordprocessingml/2006", "purl.oclc.org/ooxml"])
def test_word_leaves_out_what_is_not_in_the_line(namespace):
    runs = (
        "<r><ruby><rt><r><t>kat</t></r></rt><rubyBase><r><t>cat</t></r></rubyBase></ruby></r><r><ptab/><t>war</t></r>"
        '<r><rPr><vertAlign val="superscript"/></rPr><t>1</t></r><r><rPr><vanish/></rPr><t> hidden</t></r>'
        '<r><rPr><vanish val="0"/></rPr><t> shown</t></r>'
    )
    document = f'<document xmlns="http://{namespace}/main"><body><p>{runs}</p></body></document>'
    members = {"[Content_Types].xml": "", "_rels/.rels": "<Relationships/>", "word/document.xml": document}
    corpus = read(write("a.docx", zipped(members)))
    assert sentences(corpus) == ["cat war shown"]
    assert "1 run of hidden text" in notes(corpus)


def test_an_open_document_text():
    content = (
        '<document-content><style name="T1"><text-properties text-position="super 58%"/></style><body><text>'
        "<h><span>The</span><s/><span>ca</span><soft-page-break/><span>fé</span></h>"
        '<p>an<note><p>gloss</p></note> end<span style-name="T1">2</span></p></text></body></document-content>'
    )
    members = {"content.xml": content, "mimetype": "application/vnd.oasis.opendocument.text"}
    corpus = read(write("a.odt", zipped(members)), sentences="punctuation")
    assert sentences(corpus) == ["the café", "an end"]
    assert place(corpus, "end") == "a.odt, paragraph 2"
