"""A list of words as text, in the forms that people keep."""

import ast
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from w2vtui.errors import W2VError
from w2vtui.files.streams import has_suffix, small_file
from w2vtui.results.table import looks_like_formula
from w2vtui.tables.cells import number
from w2vtui.tables.detection import TABLE_SUFFIXES, is_workbook, read_table
from w2vtui.tables.sniffing import find_header

_REJECTED = "# rejected:"
_HEADINGS = ("word", "words", "term", "terms", "token", "tokens", "keyword", "keywords")
_COMMENT = re.compile(r"\s*#(?!\w\S*\s*$)")  # but #metoo, alone on its line, is a word
_IN_A_NAME = r"(?<=[\dNOS'′]),(?=(?:(?:\d{1,2}|[NOS])['′]*,){0,12}(?:\d{1,2}|[NOS])['′]*-)"  # 2,4-D; N,N'-diacetyl
_CELL = re.compile(rf'\s*(?:"((?:[^"]|"")*)"|“([^”]*)”|#(?:\s.*|$)|((?:(?!\s#(?:\s|$))[^,;\t，、]|{_IN_A_NAME})+))')
_NO_ROW = re.compile(f"{_COMMENT.pattern}|sep=")  # Excel may name its separator first
_BARE = re.compile(r"""(?!['|])[^\s,;，、"“#]+""")
_OTHER_COMMENT = re.compile(r'("[^"]*")|^\s*(?:[;|]|//\s).*|\s\|.*')  # as in Lisp, Snowball and C; not within quotes
_BULLET = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+(?=\S)")
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_LITERAL = re.compile(  # a list as JSON, Python or R writes it
    rf"\s*(?:[\w.]+\s*(?:=|<-)\s*)?(?:[\[{{]|c?\()((?:\s*+(?:{_STRING}\s*+,?|#.*+))++)\s*[\]}})];?\s*"
)
_FROM_A_PROGRAM = re.compile(r'(?:"x"|"",\s*"x"|,0)\n')  # the heading that R or pandas gives a list
_ROW_NUMBER = re.compile(r'(?m)^"?\d+"?[, \t](?=\S)')
_HEADED = re.compile(rf'(?i)(?:.*[,;\t])?"?(?:{"|".join(_HEADINGS)})"?(?:[,;\t].*)?')


@dataclass(frozen=True)
class KeptList:
    words: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()  # never suggested again

    def without(self, words: Iterable[str]) -> "KeptList":
        gone = set(words)
        return KeptList(*(tuple(word for word in part if word not in gone) for part in (self.words, self.rejected)))

    def accepting(self, words: Iterable[str]) -> "KeptList":
        accepted = tuple(dict.fromkeys([*self.words, *words]))
        return KeptList(accepted, self.without(accepted).rejected)

    def rejecting(self, words: Iterable[str]) -> "KeptList":
        rejected = tuple(dict.fromkeys([*self.rejected, *words]))
        return KeptList(self.without(rejected).words, rejected)


def written(word: str) -> str:
    return word if _BARE.fullmatch(word) else '"' + word.replace('"', '""') + '"'


def words_in(line: str) -> list[str]:
    if _COMMENT.match(line):
        return []
    line = _OTHER_COMMENT.sub(r"\1", line)
    line = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
    cells = (
        straight.replace('""', '"') or curly or re.sub(r"^'(.+)'\s*$", r"\1", bare)
        for straight, curly, bare in _CELL.findall(line)
    )
    return [" ".join(cell.split()) for cell in cells if cell.strip()]


def _words_from_a_program(text: str) -> list[str] | None:
    if heading := _FROM_A_PROGRAM.match(text):
        return [word for line in _ROW_NUMBER.sub("", text[heading.end() :]).splitlines() for word in words_in(line)]
    if literal := _LITERAL.fullmatch(text):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            words = ast.literal_eval(f"[{literal[1]}\n]")
            # JSON writes an emoji as two halves.
            whole = (word.encode("utf-16", "surrogatepass").decode("utf-16").replace("\0", " ") for word in words)
            return [" ".join(word.split()) for word in whole if word.strip()]
    return None


def parse_list(text: str) -> KeptList:
    """Words or phrases, one a line or with commas between them. A lone line of three or more words may use spaces."""
    if (words := _words_from_a_program(text)) is not None:
        return KeptList().accepting(words)
    lines = [line.strip() for line in text.splitlines()]
    if len(lines) == 1 and text.count(" | ") > 1:  # too many for a comment
        lines = lines[0].split(" | ")
    if any(map(_BULLET.match, lines)):  # a line such as "animals:" heads them
        lines = [line for line in lines if not line.endswith(":") and line != "---"]
    words = [word for line in lines for word in words_in(line)]
    if len(words) == 1 and len(words[0].split()) > 2 and not set(text) & set('"“'):
        words = words[0].split()
    rejected = [word for line in lines if line.startswith(_REJECTED) for word in words_in(line[len(_REJECTED) :])]
    return KeptList().rejecting(rejected).accepting(words)


def _has_scores(text: str) -> bool:
    """Whether words come each with a number, which would otherwise be taken for another word."""
    rows = list(filter(None, map(words_in, text.splitlines()[:20])))[1:]
    return bool(rows) and all(len(row) > 1 and number(row[-1]) is not None and not row[0].isdecimal() for row in rows)


def list_in_table(path: Path, encoding: str = "utf-8") -> KeptList:
    """A spreadsheet's only column or row, or else the column headed "word"."""
    table = read_table(path, _HEADINGS, _NO_ROW, encoding)
    rows = [[" ".join(cell.split()) for cell in cells] for _, cells in table.written_rows()]
    header = find_header(rows[:3], ["|".join(_HEADINGS)])
    if header and (len(rows) > 1 or header.places == [0]):
        [at] = header.places
        rows = [row[at : at + 1] for row in rows[header.row + 1 :]]
    elif len(rows) > 1 and any(sum(map(bool, row)) > 1 for row in rows):
        raise W2VError(f"{path} has several columns.", "Put the heading “word” above the one that holds the words.")
    cells = (cell for row in rows for cell in row if cell)
    return KeptList().accepting(cell[1:] if cell[0] == "'" and looks_like_formula(cell[1:]) else cell for cell in cells)


def _has_header(text: str) -> bool:
    """Whether its first line heads several columns, one of them the words, and the next lines fill them."""
    lines = text.splitlines()[:20]
    widths = {len(words_in(line)) for line in lines if line.strip()}
    return len(lines) > 1 and bool(_HEADED.fullmatch(lines[0])) and len(widths) == 1 and widths != {1}


def text_of_list(path: Path, encoding: str = "utf-8") -> str:
    """A spreadsheet has none."""
    file = small_file(path, encoding)
    return "" if is_workbook(file.name, file.head) else file.read()


def list_in_file(path: Path, text: str, encoding: str = "utf-8") -> KeptList:
    """The one reader of a file of words, whose `text_of_list` this is."""
    is_table = not text or has_suffix(path.name, *TABLE_SUFFIXES) or _has_scores(text) or _has_header(text)
    return list_in_table(path, encoding) if is_table and not _FROM_A_PROGRAM.match(text) else parse_list(text)


def list_text(kept: KeptList, earlier: str = "") -> str:
    """The comments and the layout of the `earlier` text stay, as someone may have typed them."""
    members, lines, placed = set(kept.words), [], set()
    for line in earlier.splitlines():
        words = words_in(line)
        if not line.strip().startswith(_REJECTED):
            lines += [line] if members.issuperset(words) else [written(word) for word in words if word in members]
            placed.update(words)
    lines += [written(word) for word in kept.words if word not in placed]
    return "".join(f"{line}\n" for line in lines + [f"{_REJECTED} {written(word)}" for word in kept.rejected])
