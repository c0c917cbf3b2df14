"""The app's keys. Each has one meaning, on every page that has it. Whatever has no key is in the menu.

A page or a panel lists what it can do in `BINDINGS`, most needed first, and the key bar, the menu and the help follow:

    BINDINGS = [
        key("add", "add_watch", "Add a word", "Follow a word's neighbours as the run learns"),
        entry("logarithm", "Log axis", "Show the loss on a logarithmic axis"),
    ]

Its `check_action` returns False while an action does not apply, and it is then neither shown nor run. The arrows, Tab,
Home, End and the page keys only ever move, and are plain `Binding`s. Save and Copy are the app's: they find what
a page shows through `ResultSource`.
"""

from textual.binding import Binding
from textual.keys import format_key

KEYS = {
    # The app's, on every page. The digits 1 to 5 go to the pages.
    "menu": "ctrl+p,ctrl+t",
    "help": "f1,question_mark",
    "quit": "q,ctrl+q",
    "open": "o",  # a text, a model or a vector file
    "type": "slash",  # go to the page's box; from a page that has none, to Explore's
    "save": "s",  # what is shown, or the open model
    "copy": "c",  # the table
    "leave": "escape",  # the work under way, the box or the side page
    # A page's own.
    "go": "enter",  # with what is typed or selected: train, ask, open
    "toggle": "space",  # pause or go on, mark a run, take a lesson's step
    "edit": "e",  # what is asked: the question's form, Explore's filters, a lesson's text, the name of a list or a run
    "run": "r",  # again, on the latest vectors; in a lesson, run on
    "stop": "x",  # a run, a sweep or replicas
    "add": "a",  # a word to watch, words to a list, a set of questions
    "delete": "d,delete",  # a watched word, a list or its member, a run
    "word": "w",  # show a word of your choice
    "fields": "f",  # give the documents fields, or use only some
    "settings": "ctrl+s",
    "compare": "m",  # models
    "view": "v",  # the next tab
    "enlarge": "z",
    "pin": "p",
    "back": "b",  # to the query or the lesson before
    "move": "t",  # a passage, to another sense
    "undo": "u",
    "accept": "y",
    "reject": "n",
    "next": "full_stop",  # word on the map
    "previous": "comma",
    "zoom in": "plus,equals_sign",
    "zoom out": "minus",
    "reset": "0",  # the map's zoom, or a lesson
}
MOVES = ("up", "down", "left", "right", "tab", "shift+tab", "home", "end", "pageup", "pagedown")
_NO_KEY = "entry:"  # no keyboard sends a key whose name begins so


def key(meaning: str, action: str, label: str, help: str = "", show: bool = True) -> Binding:
    """An action on the key that has this meaning. It is in the key bar if `show`, and in the menu if it has `help`."""
    return Binding(KEYS[meaning], action, label, show=show, tooltip=help, id=meaning)


def entry(action: str, label: str, help: str) -> Binding:
    """An action that is only in the menu."""
    return Binding(_NO_KEY + action.replace(",", ""), action, label, show=False, tooltip=help)


def shown(binding: Binding) -> str:
    """Its first key, as it is written for the user; nothing for an entry of the menu."""
    return "" if binding.key.startswith(_NO_KEY) else binding.key_display or format_key(binding.key.partition(",")[0])


def only_moves(binding: Binding) -> bool:
    """The help lists such a key, and the menu does not."""
    return binding.key.partition(",")[0] in (*MOVES, "escape", "ctrl+p")
