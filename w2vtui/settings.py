"""Every setting, declared once. The flags, the Setup form, the TOML file and the saved model all come from here."""

import difflib
import io
import math
import numbers
import os
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from w2vtui import limits
from w2vtui.errors import UsageError, W2VError, explaining_os_errors

MATRICES = ("in", "out", "mean", "concat", "blend", "tapered")
FILE_ORDER = "none"  # for --order-by
ITEM_SEPARATORS = {"comma": ",", "semicolon": ";", "bar": "|"}
READ_AS = (
    "text",
    "html",
    "tei",
    "xml",
    "mediawiki",
    "conllu",
    "pdf",
    "docx",
    "odt",
    "epub",
    "subtitles",
    "json",
    "table",
)
MODEL, TUNING, TEXT = "Model", "Fine tuning", "Reading the text"
FIELDS, PHRASES, ITEMS, RUN = "Documents and fields", "Terms and phrases", "Items and events", "Running"
RESUMABLE = ("device", "threads", "checkpoint_every")  # what may change when a run is resumed


@dataclass(frozen=True)
class Option:
    """What a setting, or a parameter of a question, means and which values it takes."""

    help: str
    group: str = ""
    kind: type = str
    choices: tuple[str, ...] = ()
    low: float = -math.inf
    high: float = math.inf
    repeatable: bool = False  # several values, held as one string
    separator: str = ","
    path: bool = False
    per_run: bool = False  # replicas differ in it, and --from does not inherit it
    affects_ids: bool = False  # changes the encoded corpus
    metavar: str = ""
    label: str = ""  # of its line in a form, where its name says too little
    is_positional: bool = False  # on the command line
    short: str = ""  # a second flag, such as -k
    reads_lines: bool = False  # the command takes - for a value on each line of standard input
    is_list: bool = False  # of a question: several values, held as a tuple
    is_model: bool = False  # of a question: another model, by its name or already open

    def checked(self, name: str, value: Any, default: Any) -> Any:
        """The value in its proper type."""
        if (value is None or value == "") and default in (None, ""):
            return default
        if self.kind is bool:
            if str(value).lower() not in _BOOLEANS:
                raise UsageError(f"{flag(name)} must be true or false, not {value!r}.")
            return _BOOLEANS[str(value).lower()]
        if self.kind is not str:
            return _number(name, self, value)
        if self.repeatable and isinstance(value, list | tuple):
            value = self.separator.join(map(str, value))
        if self.metavar == "N" and isinstance(value, numbers.Real):  # a number or a word, as a step is
            value = str(value)
        if not isinstance(value, str | os.PathLike):
            raise UsageError(f"{flag(name)} must be text, not {value!r}.")
        if self.choices and value not in self.choices:
            raise UsageError(f"{flag(name)} cannot be {value!r}.", f"Choose from: {', '.join(self.choices)}.")
        return str(Path(value).expanduser()) if self.path else str(value)


def _setting(default: Any, help: str, group: str, kind: type | None = None, **details: Any) -> Any:
    return field(default=default, metadata={"option": Option(help, group, kind or type(default), **details)})


@dataclass(frozen=True)
class Settings:
    """The defaults are word2vec.c's. A preset changes some of them."""

    preset: str = _setting(
        "balanced", "Values to start from. classic is the original word2vec's; items is for baskets.", MODEL,
        choices=("quick", "balanced", "best", "classic", "items"),
    )  # fmt: skip
    architecture: str = _setting(
        "skipgram", "skipgram predicts the words around a word; cbow, a word from those around it.", MODEL,
        choices=("skipgram", "cbow"),
    )  # fmt: skip
    objective: str = _setting(
        "negative", "Test a guess on a few random words (negative), down a tree, or on all words (slow).",
        MODEL, choices=("negative", "hierarchical", "softmax"),
    )  # fmt: skip
    dim: int = _setting(100, "Numbers in each word's vector. More need more text.", MODEL, low=1, high=limits.DIM)
    window: int = _setting(5, "How many words to each side count as context.", MODEL, low=1, high=limits.WINDOW)
    epochs: int = _setting(5, "Passes over the text.", MODEL, low=1, high=limits.EPOCHS)
    merge: int = _setting(
        1, "Runs to train and average; more give steadier answers, and take longer.", MODEL, low=1, high=limits.MERGE
    )
    min_count: int = _setting(5, "Words seen fewer times than this are dropped.", MODEL, low=1)
    subwords: bool = _setting(False, "Learn from parts of words too, for rare, inflected and misspelt ones.", MODEL)
    validate: bool = _setting(False, "Withhold a few words; the error on them shows when to stop.", MODEL)

    negative: int = _setting(
        5, "Noise words: random wrong answers for each prediction.", TUNING, low=0, high=limits.NEGATIVE
    )
    sample: float = _setting(
        1e-3, "Words commoner than this share are thinned out; 0 keeps all.", TUNING, low=0, high=1
    )
    lr: float = _setting(0.025, "The learning rate at the start.", TUNING, low=1e-12, high=1e6)
    min_lr: float = _setting(1e-4, "The learning rate at the end; it falls in a straight line.", TUNING, low=0)
    fixed_window: bool = _setting(False, "Always use the whole window, not a random part of it.", TUNING)
    share_negatives: bool = _setting(True, "The pairs of one window share their noise words (faster).", TUNING)
    ns_exponent: float = _setting(0.75, "Noise words are drawn by their count to this power.", TUNING)
    cbow_update: str = _setting(
        "classic", "Each context word gets the whole error (classic) or its true share (exact).", TUNING,
        choices=("classic", "exact"),
    )  # fmt: skip
    positions: bool = _setting(False, "CBOW learns a weight for each place in the window.", TUNING)
    min_n: int = _setting(
        3, "Characters in the shortest part of a word, under subwords.", TUNING, low=1, high=limits.NGRAM
    )
    max_n: int = _setting(
        6, "Characters in the longest part of a word, under subwords.", TUNING, low=1, high=limits.NGRAM
    )
    max_vocab: int | None = _setting(None, "Keep only this many of the commonest words.", TUNING, int, low=2)
    matrix: str = _setting(
        "in", "A word has an in and an out vector; which, or what mix, answers use.", TUNING, choices=MATRICES
    )

    tokenizer: str = _setting(
        "words", "words cleans prose; social keeps #tags and emoji; whitespace changes nothing; characters splits CJK.",
        TEXT, choices=("words", "whitespace", "characters", "social"), affects_ids=True,
    )  # fmt: skip
    tokenizer_version: int = _setting(
        3, "The rules for words. An older model's are 1 or 2, which split neither Chinese nor l'eau.", TEXT,
        low=1, high=3, affects_ids=True,
    )  # fmt: skip
    keep_case: bool = _setting(False, "Tell Paris from paris.", TEXT, affects_ids=True)
    sentences: str = _setting(
        "auto", "What ends a sentence. Windows never cross an end.", TEXT,
        choices=("auto", "line", "paragraph", "punctuation", "punctuation+line"), affects_ids=True,
    )  # fmt: skip
    abbreviations: str = _setting(
        "", "More words whose full stop ends no sentence, such as Abb,Tab.", TEXT, repeatable=True, affects_ids=True
    )
    encoding: str = _setting(
        "utf-8", "The files' encoding, such as cp1252; PATTERN=ENCODING for some files only.", TEXT,
        repeatable=True, affects_ids=True,
    )  # fmt: skip
    include: str = _setting(
        "", "In folders and archives, read only files like *.txt.", TEXT, repeatable=True, affects_ids=True
    )
    exclude: str = _setting(
        "", "In folders and archives, skip files like drafts/*.", TEXT, repeatable=True, affects_ids=True
    )
    read_as: str = _setting(
        "",
        f"The kind of the files, or PATTERN=KIND for some: {', '.join(READ_AS)}.",
        TEXT,
        repeatable=True,
        affects_ids=True,
    )
    text_column: str = _setting(
        "", "The columns of a table that hold the text, such as Title,Abstract; in JSON, messages.text.", TEXT,
        repeatable=True, affects_ids=True,
    )  # fmt: skip
    stop_words: str = _setting("", "A file of words to leave out.", TEXT, path=True)
    replace: str = _setting("", "A table of spellings to merge, such as shew,show.", TEXT, path=True)

    fields_from: str = _setting("", "Fields from each file's name: {author}_{title}_{year}.", FIELDS)
    metadata: str = _setting("", "A table of fields, with a column of file names or of row IDs.", FIELDS, path=True)
    where: str = _setting(
        "", "Only these documents: year>=1880 or author=Eliot,Hardy.", FIELDS, repeatable=True, separator="; "
    )

    terms: str = _setting("", "A file of terms, one a line; each is one word, however rare.", PHRASES, path=True)
    phrases: int = _setting(
        0, "Passes that join pairs such as new_york; two find longer phrases.", PHRASES,
        low=0, high=limits.PHRASE_PASSES,
    )  # fmt: skip
    phrase_score: str = _setting(
        "word2phrase", "How pairs are scored; npmi runs from -1 to 1 at any size.", PHRASES,
        choices=("word2phrase", "npmi"),
    )  # fmt: skip
    phrase_threshold: float | None = _setting(
        None, "Join above this score; unset, 100 or 0.5 for npmi.", PHRASES, float
    )

    group_by: str = _setting(
        "", "In a table of events, the column whose rows form one basket.", ITEMS, affects_ids=True
    )
    order_by: str = _setting(
        "", "The columns of times that order a basket; none for the file's order. Unset, they are sought.", ITEMS,
        affects_ids=True,
    )  # fmt: skip
    item_separator: str = _setting(
        "space", "What parts the items on a line. Unset, the file tells.", ITEMS,
        choices=("space", *ITEM_SEPARATORS), affects_ids=True,
    )  # fmt: skip
    decimal_comma: bool = _setting(False, "A time such as 1,250 has decimals, not thousands.", ITEMS, affects_ids=True)
    whole_basket: bool = _setting(False, "Order means nothing: the window covers the whole basket.", ITEMS)
    reweight: bool = _setting(
        False, "In a whole basket, items that say the same count once. Needs skip-gram with negative sampling.", ITEMS
    )
    hold_out: bool = _setting(False, "Keep each basket's last item out of training, to score hit rate.", ITEMS)
    hold_out_latest: float = _setting(
        0.0, "Hold out by time instead: this share of the events, such as 0.1 for the latest tenth.", ITEMS,
        low=0, high=0.9, affects_ids=True,
    )  # fmt: skip
    labels: str = _setting("", "A table of IDs and titles; titles are shown in place of IDs.", ITEMS, path=True)

    device: str = _setting(
        "cpu", "cuda trains negative sampling on an NVIDIA GPU.", RUN, choices=("cpu", "cuda"), per_run=True
    )
    resample: bool = _setting(False, "Draw the documents with replacement, as for a replica.", RUN, per_run=True)
    threads: int = _setting(
        1, "Cores to use. Merged runs repeat exactly on any number; one run, only on one.", RUN,
        low=1, high=limits.THREADS, per_run=True,
    )  # fmt: skip
    seed: int = _setting(1, "Starts the random numbers.", RUN, low=0, high=2**63 - 1, per_run=True)
    checkpoint_every: float = _setting(
        60.0, "Seconds between saves of the unfinished run; 0 for none.", RUN, low=0, per_run=True
    )

    def check(self) -> "Settings":
        """Refuse settings that do not go together. Stored ones are not checked, so a stricter rule harms no model."""
        if self.objective == "negative" and self.negative == 0:
            raise UsageError(
                "With --negative 0, negative sampling learns nothing.", "Use 1 or more, or --objective hierarchical."
            )
        if self.device == "cuda" and (self.objective != "negative" or not self.share_negatives):
            raise UsageError("The GPU trains only negative sampling, with shared noise words.", "Use --device cpu.")
        if self.positions and (obstacle := self.obstacle_to_positions()):
            raise UsageError(f"--positions cannot work with {obstacle}.", "Leave out one or the other.")
        if self.subwords and self.device == "cuda":
            raise UsageError("The GPU does not train --subwords.", "Use --device cpu.")
        if self.merge > 1 and self.device == "cuda":
            raise UsageError("The GPU trains one run, and cannot --merge several.", "Use --device cpu, or --merge 1.")
        if self.min_n > self.max_n:
            raise UsageError(f"--min-n ({self.min_n}) is above --max-n ({self.max_n}).")
        if self.min_lr > self.lr:
            raise UsageError(f"--min-lr ({self.min_lr:g}) is above --lr ({self.lr:g}).", "The rate may only fall.")
        if self.objective == "hierarchical" and self.matrix != "in":
            raise UsageError(f"A hierarchical model has no '{self.matrix}' matrix.", "Use --matrix in.")
        if self.order_by and not self.group_by:
            raise UsageError("--order-by orders the events of a group.", "Add --group-by.")
        if self.hold_out_latest and not (self.group_by and self.order_by != FILE_ORDER):
            raise UsageError(
                "--hold-out-latest needs a table of events with times.",
                "Add --group-by and --order-by, or use --hold-out.",
            )
        if self.hold_out_latest and (self.phrases or self.tokenizer != "whitespace"):
            raise UsageError("--hold-out-latest needs one item for each event.", "Leave out --phrases and --tokenizer.")
        if self.phrase_score == "npmi" and not -1 <= (self.phrase_threshold or 0) < 1:
            raise UsageError("NPMI runs from -1 to 1, and --phrase-threshold must too.", "Try 0.5.")
        return self

    @property
    def has_items(self) -> bool:
        """Whether its sentences are baskets."""
        return self.preset == "items" or bool(self.group_by) or self.whole_basket or self.hold_out

    def obstacle_to_positions(self) -> str:
        obstacles = {
            "skip-gram, which has no window of inputs to weigh": self.architecture != "cbow",
            "--device cuda": self.device == "cuda",
            "--whole-basket, where order means nothing": self.whole_basket,
        }
        return next((name for name, applies in obstacles.items() if applies), "")

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def reading(self) -> dict[str, Any]:
        """The settings that decide how text becomes ids."""
        return {name: value for name, value in self.as_dict().items() if OPTIONS[name].affects_ids}

    def label(self) -> str:
        return f"{'CBOW' if self.architecture == 'cbow' else 'skip-gram'}, {self.objective}"

    def summary(self) -> str:
        noise = f" {self.negative}" if self.objective == "negative" else ""
        sizes = f"dim {self.dim}, window {self.window}, epochs {self.epochs}, sample {self.sample:g}, lr {self.lr:g}"
        extras = "".join(f", {name}" for name in ("positions", "subwords") if getattr(self, name))
        merged = f", merge {self.merge}" if self.merge > 1 else ""
        return f"{self.label()}{noise}{extras}, {sizes}{merged}"


OPTIONS: dict[str, Option] = {item.name: item.metadata["option"] for item in fields(Settings)}
_SINGLE_QUOTES = r"Put a path with backslashes in single quotes: stop-words = 'C:\texts\stop.txt'."
_DEFAULTS = Settings().as_dict()
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def flag(name: str) -> str:
    """A name that is one of Python's keywords ends with an underscore, as `in_` does."""
    return "--" + name.removesuffix("_").replace("_", "-")


def parts(value: str) -> list[str]:
    """The values of a repeatable setting."""
    return [part.strip() for part in value.split(",") if part.strip()]


def checked(name: str, value: Any) -> Any:
    """A setting's value in its proper type, from Python, TOML or typed text."""
    value = OPTIONS[name].checked(name, value, _DEFAULTS[name])
    if OPTIONS[name].path and value:
        value = str(Path(value).absolute())
    for kind in (rule.rpartition("=")[2].strip() for rule in parts(str(value)) if name == "read_as"):
        if kind not in READ_AS:
            raise UsageError(f"--read-as cannot be {kind!r}.", f"Choose from: {', '.join(READ_AS)}.")
    if name == "encoding":
        for rule in parts(str(value)) or [""]:
            _check_encoding(rule.rpartition("=")[2].strip())
    return value


def _number(name: str, option: Option, value: Any) -> Any:
    wanted = "a whole number" if option.kind is int else "a number"
    exact = numbers.Integral if option.kind is int else numbers.Real
    try:
        number = option.kind(value) if isinstance(value, str | exact) and not isinstance(value, bool) else math.nan
        finite = math.isfinite(number)
    except (ValueError, OverflowError):
        finite = False
    if not finite:
        raise UsageError(f"{flag(name)} must be {wanted}, not {value!r}.")
    if number < option.low:
        raise UsageError(f"{flag(name)} must be at least {option.low:,}, not {value}.")
    if number > option.high:
        raise UsageError(f"{flag(name)} must be at most {option.high:,}, not {value}.")
    return number


def _check_encoding(name: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError):
        raise UsageError(f"--encoding {name!r} is not a text encoding.", "Try utf-8, cp1252 or utf-16.") from None


def checked_choices(given: Mapping[str, Any]) -> dict[str, Any]:
    """Settings that a user chose, named as flags or as keywords."""
    choices = {}
    for key, value in given.items():
        name = key.replace("-", "_")
        if name.startswith("no_") and name[3:] in OPTIONS and OPTIONS[name[3:]].kind is bool:
            choices[name[3:]] = not checked(name[3:], value)
        elif name in OPTIONS:
            choices[name] = checked(name, value)
        else:
            close = difflib.get_close_matches(name, OPTIONS, 1)
            hint = f"Did you mean {close[0]}?" if close else "`w2vtui train --help` lists them."
            raise UsageError(f"There is no setting called {key!r}.", hint)
    return choices


def _parsed_toml(content: bytes) -> dict[str, Any]:
    from w2vtui.decoding import TextFile

    if len(content) > limits.CONFIG_BYTES:
        raise UsageError(f"It has over {limits.CONFIG_BYTES:,} bytes, the limit for a file of settings.")
    text = TextFile("It", content, io.BytesIO(content)).read()
    try:
        return tomllib.loads(text)
    except ValueError as error:  # also a number of more digits than Python converts
        remedy = "Write lines such as dim = 100."
        if "\\" in text:
            remedy += f" {_SINGLE_QUOTES}"
        raise UsageError(f"It is not TOML: {error}.", remedy) from None


def read_config(path: Path) -> dict[str, Any]:
    with explaining_os_errors(f"read {path}"), path.open("rb") as file:
        content = file.read(limits.CONFIG_BYTES + 1)
    try:
        given = _parsed_toml(content)
        for key, value in given.items():
            option = OPTIONS.get(key.replace("-", "_"))
            names_files = option and (option.path or key in ("include", "exclude"))
            if names_files and isinstance(value, str) and set(value) & set("\b\t\n\f\r"):
                raise UsageError(f"In {key}, a backslash and a letter were read as a tab or the like.", _SINGLE_QUOTES)
            if option and option.path and value and isinstance(value, str):
                given[key] = path.parent / Path(value).expanduser()
        return checked_choices(given)
    except RecursionError:
        raise UsageError(f"{path} nests its values too deeply.", "Write lines such as dim = 100.") from None
    except W2VError as error:
        raise UsageError(f"In {path}: {error.cause}", error.remedy) from None
