"""fetch and cache."""

from argparse import Namespace

from w2vtui.cli.output import progress_bar, report, tell
from w2vtui.display import byte_size, printable
from w2vtui.errors import UsageError
from w2vtui.files import cache, catalog
from w2vtui.files.folders import cache_folder
from w2vtui.files.table import Table


def fetch(given: Namespace) -> None:
    entries = catalog.CATALOG.values()
    if given.name is None:
        rows = [
            (item.name, item.kind, byte_size(item.size), item.is_here, item.host, item.description) for item in entries
        ]
        details = [{**vars(item), "downloaded": item.is_here, "path": str(item.path)} for item in entries]
        report(given, Table(("name", "kind", "size", "downloaded", "source", "description"), rows), details)
        return
    if given.name not in catalog.CATALOG:
        raise UsageError(f"The catalog has no {given.name!r}.", f"It has: {', '.join(catalog.CATALOG)}.")
    entry = catalog.CATALOG[given.name]
    tell(f"{entry.name}: {entry.summary()}.")
    with progress_bar("downloading") as progress:
        path = catalog.fetch(entry, progress)
    if given.json:
        report(given, Table((), []), {"name": entry.name, "path": str(path)})
    else:
        print(printable(str(path)))


def show_cache(given: Namespace) -> None:
    if given.clear is not None:
        tell(f"Freed {byte_size(cache.clear(given.clear or cache.REBUILT))}.")
    sizes = cache.sizes()
    tell(f"{cache_folder()} holds {byte_size(sum(sizes.values()))}.")
    rows = [(kind, byte_size(size), cache.KINDS[kind]) for kind, size in sizes.items()]
    report(given, Table(("kind", "size", "holds"), rows), {"path": str(cache_folder()), "bytes": sizes})
