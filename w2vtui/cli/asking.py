"""The flags that shape an answer, which `query` and `map` share."""

from argparse import Namespace

from w2vtui.cli.flags import MATRIX, option, positive, switch, together
from w2vtui.vectors.answers import QueryOptions

ANSWERS = together(
    MATRIX,
    option("--method", choices=("3cosadd", "3cosmul"), default="3cosadd", help="how to solve analogies"),
    switch("--include-inputs", "let the query's own words be answers"),
    option("--min-count", type=positive, default=0, metavar="N", help="only answers seen this often"),
    option("--pattern", default="", metavar="REGEX", help="only answers that match, such as 'ing$'"),
)


def options_of(args: Namespace) -> QueryOptions:
    return QueryOptions(args.top, args.matrix, args.method, args.include_inputs, args.min_count, args.pattern)
