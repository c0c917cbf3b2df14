"""Short exchanges with the user that more than one page starts: downloads and the cache."""

from collections.abc import Sequence

from textual.dom import DOMNode

from w2vtui.display import byte_size, listed
from w2vtui.files import cache_space
from w2vtui.files.catalog import Download, fetch
from w2vtui.files.folders import cache_folder
from w2vtui.tui.background import SupersededError, exchange, in_background, notify
from w2vtui.tui.dialogs.questions import Confirm, confirm, pick
from w2vtui.tui.screens.page import Page


async def download(page: Page, entry: Download) -> None:
    """Asks first, unless the file is here already. A no ends the exchange."""
    state = page.state

    def progress(share: float) -> None:
        if state.threads.is_closing:
            raise SupersededError
        state.activity = f"downloading {entry.name} {share:.0%}"

    def work() -> None:
        with state.doing(f"downloading {entry.name}"):
            fetch(entry, progress)

    if not entry.is_here:
        await Confirm(f"Download {entry.name}?", f"{entry.summary()}.", "Download", risky=True).reply()
        await in_background(page, work)


@exchange
async def manage_cache(node: DOMNode) -> None:
    from w2vtui.experiments import run_cleanup

    sizes = await in_background(node, cache_space.sizes)
    rebuilt = byte_size(sum(sizes[kind] for kind in cache_space.REBUILT))
    choices: dict[str, Sequence[str]] = {f"{rebuilt:>8}  Clear what can be made again": cache_space.REBUILT}
    choices |= {f"{byte_size(size):>8}  Clear {cache_space.KINDS[kind]}": [kind] for kind, size in sizes.items()}
    kinds = await pick(f"Cache: {byte_size(sum(sizes.values()))} in {cache_folder()}", choices)
    if needing := await in_background(node, lambda: run_cleanup.models_that_need(kinds)):
        names = listed([model.name for model in needing])
        question = f"The cache has the only copy of the text of {names}. Passages and resuming need it."
        if not await confirm("Clear the copies?", question, "Clear", risky=True):
            return
    freed = await in_background(node, lambda: run_cleanup.clear_cache(kinds), must_finish=True)
    notify(node, f"Freed {byte_size(freed)}.")
