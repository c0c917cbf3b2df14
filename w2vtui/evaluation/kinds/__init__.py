"""The kinds of question set. Each is a module with a `QuestionSet` and a function that reads one or declines."""

from w2vtui.evaluation.kinds import analogies, bats, categories, outliers, pairs, sentences

# The first that accepts a file reads it, so those that go by headings come before those that go by shape.
READERS = (outliers.read, analogies.read_table, categories.read, sentences.read, pairs.read, bats.read, analogies.read)
