"""Speed as a ratio to a peer in the same run, with quality beside it. docs/performance.md has the results."""
