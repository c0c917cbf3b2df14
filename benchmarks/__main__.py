"""python -m benchmarks DATA [--only PART ...]

DATA holds corpora/wiki17m.txt.xz, corpora/novels.tar.xz and eval/. Run nothing else meanwhile.
"""

import argparse
import os
from importlib import import_module
from pathlib import Path

PARTS = (
    "training",
    "release",
    "compat",
    "beside_gensim",
    "startup",
    "softmax",
    "scaling",
    "presets",
    "merging",
    "rare_words",
    "adapting",
    "reading",
    "small_files",
    "phrases",
    "dump",
    "cores",
    "events",
    "items",
    "contrasts",
    "findings",
    "senses",
    "meanings",
    "search",
    "documents",
    "intervals",
    "word_lists",
    "alignment",
    "page",
    "app",
    "sharing",
    "app_cost",
    "large",
    "formats",
    "sweep",
    "verdicts",
    "concurrency",
)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=(*PARTS, "gpu", "libraries"), default=PARTS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--earlier", default="2b8a6df", help="the commit that `release` and `startup` compare with")
    parser.add_argument("--work", type=Path, default=Path(".benchmarks"), help="for files and results; needs 15 GB")
    given = parser.parse_args()
    # The first two would hold NumPy to old kernels; the last would compile the source again at every start.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    os.environ["W2VTUI_HOME"] = str(given.work.absolute() / "home")
    from benchmarks.bench import Bench

    bench = Bench(given.data.absolute(), given.work.absolute(), given.seeds, given.earlier)
    for part in given.only:
        print(f"\n## {part}\n", flush=True)
        import_module(f"benchmarks.{part}").measure(bench)


main()
