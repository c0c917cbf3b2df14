"""Tells a file that is mostly markup, code or rubbish from text that is meant to be read.

Each sign marks the stretches that give a format away, and a file is of that format if they cover enough of its start.
No sign asks for words of any language, so IDs, numbers and walks pass as prose does.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from w2vtui.corpus.patterns import pattern_for
from w2vtui.corpus.readers import markdown
from w2vtui.corpus.readers.base import UnpackedFile, UnreadableError
from w2vtui.display import shell_line

_OFFER = re.compile(r"as it is, add --read-as text(?:, or --read-as ['\"]?(.+?=text))?")
_SAMPLE = 2**15  # characters
_WITH_ITS_SUFFIX = 0.1  # of the usual share is enough where the file's name agrees


@dataclass(frozen=True)
class _Sign:
    what: str  # follows "NAME is"
    advice: str
    has_clue: Callable[[str], object]  # a quick look, which spares most prose the pattern
    pattern: str
    share: float
    suffixes: tuple[str, ...] = ()

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.MULTILINE)

    def shows_in(self, text: str, suffix: str = "") -> bool:
        is_named_so = suffix in self.suffixes
        if not (is_named_so or self.has_clue(text)):
            return False
        covered = len(text) - len(self._compiled.sub("", text))
        return covered > len(text) * self.share * (_WITH_ITS_SUFFIX if is_named_so else 1)


def _holding(*clues: str) -> Callable[[str], bool]:
    return lambda text: any(map(text.__contains__, clues))


def _any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


_THE_REST = r"[\s\S]*"
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_TIME = r"\d\d?[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?(?:\s?[AaPp]\.?\s?[Mm]\.?|Z|\s?[+-]\d\d:?\d\d)?"
_NAME = r"[A-Za-z_$][\w$]*+(?:(?:\.|->|::)[\w$]++|\[[^\]\n]{0,60}\])*+"
_ASSIGNMENT = r" ?[-+|:]?= ?(?:[\w-]*[\"'(\[{$_]|\w+\.\w|new |(?<= )\S+$|.*[;(]$)"
_LINE_OF_CODE = _any_of(
    r"[})\]]+[;,]?$|\}.*[{;]$|.{0,200}(?:\{|\(\);|[^\s(]\([^()]*\)+;)$",
    r"// |/\*|#!/|# ?(?:include ?[<\"]|(?:define|ifn?def|undef) [A-Z_]|endif)",
    r"(?:from [\w.]+ )?import [\w.]+(?:, \w+| as \w+)*;?$|(?:def|class|function|func|fn|sub) \w+ ?[(:]",
    rf"(?:(?:var|let|const|my|local|set|export|return|await) )?{_NAME}(?:{_ASSIGNMENT}|\(.*[(),;]$)",
    r"(?:if|elif|for|while|with|except|return|raise|assert) .{0,100}(?:\w[_(\[]\w|\(\)|self\.|[=!]=)",
    r"(?:else|try|finally):$|(?:INSERT INTO|CREATE TABLE) |[.#]?[\w-][^{\n]{0,80} \{ ?[a-z-]+: [^}\n]*\}",
    r"\{?[\"'][^\"'\n]{1,60}[\"'] ?: ?[\"'\[{\dtfn-]|(?<=[ \t])[a-z-]+: ?\S+(?: \S+){0,3};$",
)
_MINIFIED = r"[^\s{}]{0,80}+\{(?=[^\s{}]{0,80}[:=(;]\S|(?:var|let|const|return) )[^{}\n]{0,400}+[{}]"
_TAG_NAME = r"[A-Za-z][\w:.-]{0,40}+"
_PART_OF_SPEECH = (  # the commonest of Penn, Brown, CLAWS, STTS and Universal Dependencies
    r"(?i:NN\w{0,2}|NP[S0]?|V[BV]\w{0,3}|JJ[RS]?|DT|AT0?|IN|RB|CC|PRP|PP\w{0,2}|ART|APPR|AJ0"
    r"|NOUN|PROPN|VERB|ADJ\w?|ADP|ADV|DET|PRON|PUNCT)(?![\w/])"
)
_CODE_SUFFIXES = (
    ".js", ".mjs", ".ts", ".jsx", ".tsx", ".css", ".scss", ".download", ".py", ".pyi", ".r", ".c", ".h", ".cc", ".cpp",
    ".hpp", ".cs", ".java", ".go", ".rs", ".rb", ".pl", ".pm", ".php", ".sh",
)  # fmt: skip
_AS_TABLE = "Export it as CSV, and name the column of its text with --text-column."
_ONLY_WORDS = "Save only its words."

_RUBBISH = _Sign(
    "mostly unreadable characters",
    "Export its text again.",
    lambda text: not text.replace("\n", "").isprintable() or "(cid:" in text,
    r"(?<!\S)(?=\S*?(?:[\x01-\x08\x0e-\x19\x1b]|[\ue000-\uf8ff]{3}|\(cid:\d))\S++ ?",
    0.25,
)
# The first that shows names the file, so the particular come before the general.
_SIGNS = [
    _Sign(
        "a list of references (RIS, BibTeX or the like)",
        _AS_TABLE,
        _holding("TY  -", "PT", "PMID-", "{"),
        _any_of(
            r"^(?:TY  - \w+|PMID- \d+|VR 1\.0\nPT \w|PT\tAU\t.*) *$" + _THE_REST,
            r"^@[A-Za-z]+ ?\{[^\s,]*,\s*[\w-]+\s*=(?:.+\n?)+",
        ),
        0.5,
        (".ris", ".bib", ".nbib", ".ciw"),
    ),
    _Sign(
        "an export of many articles from Nexis",
        "Save each article's text as a file, or as a row of a table.",
        _holding(" DOCUMENTS", "Load-Date"),
        rf"\A(?>{_THE_REST}?^ *(?:\d+ of \d+ DOCUMENTS|Load-Date: .*\s+End of Document)\b){{2}}{_THE_REST}",
        0.5,
    ),
    _Sign(
        "mail or a web archive, with its headers and encoding",
        "Save it as text or HTML.",
        _holding("Content-T"),
        _any_of(
            r"\A(?:(?:From |[\w-]+:|[ \t]).*\n)*?(?i:Content-Type: multipart/|Content-Transfer-Encoding: [qb])"
            + _THE_REST,
            r"(?:=[89A-F][\dA-F]){2,}|(?<=\w)=\n|^(?:From|To|Subject|Date|Received|Message-I[Dd]): .*",
        ),
        0.7,
        (".eml", ".mht", ".mhtml", ".mbox"),
    ),
    _Sign(
        "a chat export, with a time and a sender on each line",
        "Save only the messages, or make a table of them.",
        _holding(": "),
        rf"^\u200e?(?:{_DATE},? {_TIME} [-–]|\[{_DATE},? {_TIME}\]|\[{_TIME}, {_DATE}\]|{_DATE},? {_TIME}:)"
        r" [^:\n]{1,50}: .*",
        0.4,
    ),
    _Sign(
        "a log, with a time on each line",
        "Save only the messages.",
        re.compile(r":\d\d:").search,
        _any_of(
            rf"^.{{0,30}}?{_DATE}[ T]{_TIME}.{{0,60}}?\b(?:DEBUG|INFO|WARN|WARNING|ERROR|TRACE)\b.*",
            r"^\S+ \S+ \S+ \[\d\d/\w{3}/\d{4}:.*|^[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ \S+: .*",
            rf"^(?:[\w-]+:? )?\[?{_DATE}[ T]+{_TIME}\]?:? [a-z]\S*(?: \S+){{0,3}} (?!http|[@#])\S*\w[/:_]\w.*",
        ),
        0.5,
        (".log",),
    ),
    _Sign(
        "LaTeX source",
        "Convert it first (pandoc FILE -t plain -o FILE.txt).",
        _holding("\\"),
        _any_of(
            r"^\\document(?:class|style)[\[{]" + _THE_REST,
            r"\\(?![nrt][A-Z]|[ux][\da-f]{2})[a-zA-Z]{2,}+\*?(?:\[[^\]\n]{0,80}\])?(?:\{[^{}\n]{0,80}\})+",
            r"^[ \t]*\\[a-zA-Z]{2,}.*",
        ),
        0.3,
        (".tex", ".sty", ".cls", ".ltx"),
    ),
    _Sign(
        "tagged text, with a part of speech for each word",
        _ONLY_WORDS,
        _holding("NN", "NOUN", "/nn"),
        _any_of(
            rf"(?<!\S)[^\s/]++/{_PART_OF_SPEECH} ?",
            rf"^(?:\d+\t)?\S++(?:\t\S++)?\t(?=[A-Z]{{2}}){_PART_OF_SPEECH}.*\n?",
            r"^\S++ (?:NNP?S?|DT|VB[DGNPZ])(?: \S+)*$",
        ),
        0.3,
        (".vert", ".vrt", ".conll", ".pos"),
    ),
    _Sign(
        "Aozora Bunko's text, with readings and notes among its words",
        "Use its XHTML edition.",
        _holding("《", "＃"),
        r"《[ぁ-ヿ]{1,30}》|［＃[^］\n]{1,200}］",
        0.05,
    ),
    _Sign(
        "mostly markup",
        "If it is a web page, add --read-as html.",
        _holding("<"),
        # Not <unk>, <s> or <br />, which stand in text that is ready for use.
        r"(?:^[ \t]*|(?<=>))<(?:p|div|li|td|h\d)(?: [^<>]*)?>[^<]*+"
        rf"|</(?!s>){_TAG_NAME}>|<{_TAG_NAME}(?:\s+{_TAG_NAME}=(?:\"[^\"]*+\"|'[^']*+'|[^\s<>]++))++\s*/?>"
        rf"|<(?!s>)({_TAG_NAME})>(?=[^<]*+</\1>)",
        0.25,
        (".svg", ".php", ".vue", ".jsp", ".sgml", ".sgm"),
    ),
    _Sign(
        "mostly code",
        "",
        _holding("{", "=", ");", "%!PS"),
        rf"\A%!PS{_THE_REST}|^[ \t]*+(?={_LINE_OF_CODE}).{{1,200}}$(?<![\w)\]][.?!])\n?|(?<![^\s{{}}]){_MINIFIED}",
        0.35,
        _CODE_SUFFIXES,
    ),
    _Sign(
        "encoded data (Base64)",
        "Decode it first.",
        _holding("+"),
        r"(?:^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z\d+/]{60,}+=*$\n?){3,}|;base64,[A-Za-z\d+/]++",
        0.5,
    ),
    _Sign(
        "a file of word vectors",
        "Open it as a model instead.",
        re.compile(r"\.\d{4}").search,
        r"\A\d+ \d+\n(?:\S+(?: -?\d\.[\de-]+){2,}+ ?$\n?)+|^[^\W\d]\S*+(?:[ \t]-?\d\.[\de-]{3,}){10,}+",
        0.7,
    ),
    _RUBBISH,
]


def is_rubbish(text: str) -> bool:
    """Whether it is mostly codes that stand for no letter, as from a PDF whose fonts do not say what they draw."""
    return _RUBBISH.shows_in(text[:_SAMPLE])


def _sign_in(text: str, suffix: str) -> _Sign | None:
    sample = text[:_SAMPLE]
    return next((sign for sign in _SIGNS if sign.shows_in(sample, suffix)), None)


def check(source: UnpackedFile) -> None:
    """Refuses a file that is about to be read as plain text, and is something else."""
    settings, suffix = source.settings, source.suffix
    has_items = settings.tokenizer == "whitespace"  # which may have any shape
    if source.is_vouched_for or has_items or settings.text_column == "*" or suffix in markdown.SUFFIXES:
        return
    if "\0" not in source.start and (sign := _sign_in(source.start, suffix)):  # zero bytes get advice of their own
        anyway = "To read it as it is, add --read-as text"
        if not source.named:
            pattern = f"*{suffix}" if suffix else pattern_for(source.name)
            anyway += f", or {shell_line(['--read-as', f'{pattern}=text'])} beside other kinds"
        raise UnreadableError(sign.what, f"{sign.advice} {anyway}.".lstrip())


def rules_offered_in(message: str, named: Iterable[str]) -> list[str]:
    """The values of --read-as that would have the files read which a refusal or a note by `check` is about."""
    rules = _OFFER.findall(message)
    if "" in rules:  # a rule for that file alone spares the others
        rules += [f"{pattern_for(name)}=text" for name in named if message.startswith(f"{name} is ")]
    return list(dict.fromkeys(filter(None, rules)))
