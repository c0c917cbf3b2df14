"""lists."""

from argparse import Namespace

from w2vtui.analysis.list_drafts import save_list, suggest
from w2vtui.cli import flags
from w2vtui.cli.flags import command, one_of, option, switch
from w2vtui.cli.named_files import open_model
from w2vtui.cli.output import report, tell, tell_notes
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError, W2VError
from w2vtui.lists import saved_lists
from w2vtui.lists.list_text import KeptList, words_in
from w2vtui.results.table import Table
from w2vtui.storage.outputs import Inputs


def _words(arguments: list[str] | None) -> list[str]:
    return [word for argument in arguments or () for word in words_in(argument)]


def _new_list(args: Namespace) -> KeptList:
    if saved_lists.saved_path(args.name) and not args.force:
        raise UsageError(f"There is already a list called “{args.name}”.", "Use --add, or --force to replace it.")
    kept = saved_lists.open_list(args.source) if args.source else KeptList().accepting(_words(args.save))
    if not kept.words:
        raise W2VError("There are no words to save.")
    return kept


def _change(args: Namespace) -> None:
    is_new = bool(args.save or args.source)
    if not (is_new or saved_lists.saved_path(args.name)):
        raise saved_lists.no_such_list(args.name)
    kept = _new_list(args) if is_new else saved_lists.open_list(args.name)
    if absent := [word for word in _words(args.remove) if word not in kept.words + kept.rejected]:
        raise W2VError(f"The list does not hold {listed(absent)}.", f"See `w2vtui lists {args.name}`.")
    kept = kept.without(_words(args.remove)).accepting(_words(args.add)).rejecting(_words(args.reject))
    path = save_list(args.name, kept, Inputs(), layout=None if is_new else saved_lists.saved_path(args.name))
    tell(f"Saved @{path.stem}, of {counted(len(kept.words), 'word')}, in {path}.")


def _delete(args: Namespace) -> None:
    if saved_lists.saved_path(args.name) and not args.yes:
        raise UsageError(f"This would delete {saved_lists.saved_path(args.name)}.", "Add --yes to confirm.")
    saved_lists.delete_list(args.name)


def _suggest(args: Namespace) -> None:
    kept, vectors = saved_lists.open_list(args.name), open_model(args.suggest, args.limit).vectors(args.matrix)
    members, missing = vectors.members(saved_lists.read_list(args.name))
    tell_notes([f"Not in the vocabulary, so left out: {listed(missing, 12)}."] if members and missing else [])
    report(args, suggest(vectors, kept, args.top))


def _show(args: Namespace) -> None:
    kept = saved_lists.open_list(args.name)
    tell_notes([f"Rejected: {listed([*kept.rejected], 12)}."] if kept.rejected and not args.json else [])
    as_json = {"words": kept.words, "rejected": kept.rejected, "file": str(saved_lists.find_list(args.name))}
    report(args, Table(("word",), [(word,) for word in kept.words]), as_json, header=False)


@command(
    option("name", nargs="?", metavar="NAME", help="a list to show or change; without one, the saved lists are shown"),
    one_of(
        option("--save", nargs="+", metavar="WORD", help="save these words as a new list"),
        option("--from", dest="source", metavar="LIST", help="save a copy of a file of words, or of another list"),
        switch("--delete", "delete the list"),
    ),
    option("--add", nargs="+", action="extend", metavar="WORD", help="add words"),
    option("--reject", nargs="+", action="extend", metavar="WORD", help="never suggest these again"),
    option("--remove", nargs="+", action="extend", metavar="WORD", help="take out members or rejected words"),
    option("--suggest", metavar="MODEL", help="show words of this model that may belong"),
    flags.top(20, "suggestions"),
    flags.LIMIT,
    flags.MATRIX,
    switch("--force", "replace a list of the same name"),
    switch("--yes", "confirm --delete"),
    flags.TABLE,
)
def lists(args: Namespace) -> None:
    changes = any((args.save, args.source, args.add, args.reject, args.remove))
    if args.name is None:
        if changes or args.delete or args.suggest:
            raise UsageError(
                "The list's name is missing.", "Put it first, as in `w2vtui lists anger --save rage fury`."
            )
        if (table := saved_lists.overview()).rows or args.json or args.csv:
            report(args, table if args.json or args.csv else Table(table.columns[:3], [row[:3] for row in table.rows]))
        else:
            tell("No list is saved yet. Try `w2vtui lists anger --save anger rage fury`.")
    elif args.delete:
        if changes or args.suggest:
            raise UsageError("--delete cannot go with another change, or with --suggest.")
        _delete(args)
    else:
        if changes:
            _change(args)
        if args.suggest:
            _suggest(args)
        elif args.json or args.csv or not changes:
            _show(args)
