"""fetch and cache."""

from argparse import Namespace

from w2vtui.cli import flags
from w2vtui.cli.flags import command, option
from w2vtui.cli.named_files import user_agrees
from w2vtui.cli.output import progress_bar, report, tell
from w2vtui.display import byte_size, listed, printable
from w2vtui.errors import UsageError
from w2vtui.experiments import run_cleanup
from w2vtui.files import cache_space, catalog
from w2vtui.files.folders import cache_folder
from w2vtui.results.table import Table


@command(option("name", nargs="?", metavar="NAME"), flags.TABLE)
def fetch(args: Namespace) -> None:
    entries = catalog.CATALOG.values()
    if args.name is None:
        rows = [
            (item.name, item.kind, byte_size(item.size), item.is_here, item.host, item.description) for item in entries
        ]
        details = [{**vars(item), "downloaded": item.is_here, "path": str(item.path)} for item in entries]
        report(args, Table(("name", "kind", "size", "downloaded", "source", "description"), rows), details)
        return
    if args.name not in catalog.CATALOG:
        raise UsageError(f"The catalog has no {args.name!r}.", f"It has: {', '.join(catalog.CATALOG)}.")
    entry = catalog.CATALOG[args.name]
    tell(f"{entry.name}: {entry.summary()}.")
    with progress_bar("downloading") as progress:
        path = catalog.fetch(entry, progress)
    if args.json:
        report(args, Table((), []), {"name": entry.name, "path": str(path)})
    else:
        print(printable(str(path)))


@command(
    option(
        "--clear",
        nargs="*",
        choices=list(cache_space.KINDS),
        help="default: the first three, which are made again when needed; and always what no model needs",
    ),
    option("--yes", "--force", action="store_true", help="clear input though it is a model's only text"),
    flags.switch("--warm", "compile what `train` would with these flags, as for a container's image"),
    option("corpus", nargs="*", metavar="CORPUS", help="with --warm: compile only what this text needs"),
    flags.JSON,
    flags.settings(),
)
def show_cache(args: Namespace) -> None:
    choices = flags.choices_of(args)
    if (choices or args.corpus) and not args.warm:
        raise UsageError("A corpus and settings go with --warm.")
    if args.clear is not None:
        if (needing := run_cleanup.models_that_need(args.clear)) and not args.yes:
            cause = f"The cache has the only copy of the text of {listed(list(map(str, needing)))}."
            if not user_agrees(f"{cause} Without it they have no passages, and cannot be resumed. Clear it?"):
                raise UsageError(cause, "Leave out `input`, which spares what models need, or add --yes.")
        tell(f"Freed {byte_size(run_cleanup.clear_cache(args.clear or cache_space.REBUILT))}.")
    if args.warm:
        from w2vtui.corpus.locations import as_sources
        from w2vtui.pipeline.plan import Plan
        from w2vtui.pipeline.precompile import warm

        with progress_bar("compiling") as progress:
            warm(Plan(as_sources(args.corpus) if args.corpus else [], choices), progress)
    cache_space.trim()
    cap = cache_space.cap()
    sizes = cache_space.sizes()
    tell(f"{cache_folder()} holds {byte_size(sum(sizes.values()))}; its cap is {byte_size(cap)}.")
    rows = [(kind, byte_size(size), cache_space.KINDS[kind]) for kind, size in sizes.items()]
    report(
        args,
        Table(("kind", "size", "holds"), rows),
        {"path": str(cache_folder()), "bytes": sizes, "cap": cap},
    )
