"""Input past these is refused. docs/limits.md lists them for users."""

TOKEN_BYTES = 65_536
DIM = 10_000
WINDOW = 2_000
NEGATIVE = 1_000
EPOCHS = 100_000
MERGE = 100  # a stopped run's file names each run's tables in its header
NGRAM = 32
PHRASE_PASSES = 8
TERM_CHARACTERS = 250
STUDY_LISTS = 1_000
THREADS = 1_024
VOCABULARY = 200_000_000
CLUSTER_BYTES = 4 * 10**9  # dask sends a corpus as one msgpack value, which must be under 4 GiB
QUERY_CHARACTERS = 10_000
RECORD_CHARACTERS = 64 * 2**20
CONFIG_BYTES = 2**14  # the parser's time and memory grow with the square of a dotted key
SMALL_FILE_BYTES = 256 * 2**20  # question sets, stop words and labels

# Text compresses about fivefold. Small files are exempt, since repetitive test data compresses far better.
EXPANSION_RATIO = 200
EXPANSION_FREE_BYTES = 256 * 2**20

# What a parser may use in a child process: so much, and more for each byte that it must hold at once, up to a most.
PARSER_SECONDS = 2  # of processor time, for one step such as a page
PARSER_SECONDS_PER_BYTE = 10 / 10**6
PARSER_MOST_SECONDS = 120
PARSER_BYTES = 400 * 10**6
PARSER_BYTES_PER_BYTE = 200  # a Word file unpacks twentyfold, and its tree is ten times that
PARSER_MOST_BYTES = 4 * 10**9
