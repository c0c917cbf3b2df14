"""What a user of each library writes. Nothing here imports w2vtui.

python -m benchmarks.library_scripts LIBRARY DATA TEXT SEED prints a score, of which more is better.
"""

import logging
import sys
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import FastText, Word2Vec

KINDS = (
    "january february march april june july august september october november december",
    "two three four five six seven eight nine ten twelve",
    "north south east west northern southern eastern western",
    "french german italian spanish russian greek chinese japanese",
)


def edges(data: Path) -> list[list[str]]:
    return [line.split() for line in (data / "corpora/cora-edges.txt").read_text().splitlines()]


def sentences(text: Path) -> list[list[str]]:
    return [line.split() for line in text.read_text(encoding="utf-8").splitlines()]


def accuracy(wv: Any, data: Path) -> float:
    """Of a paper's subject, from its node's vector."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import KFold, cross_val_score

    nodes, labels = np.loadtxt(data / "corpora/cora-labels.txt", str).T
    folds = KFold(5, shuffle=True, random_state=0)
    return float(cross_val_score(LogisticRegression(max_iter=300), wv[nodes.tolist()], labels, cv=folds).mean())


def wordsim(wv: Any, data: Path) -> float:
    return float(wv.evaluate_word_pairs(data / "eval/wordsim353.tsv")[1].statistic)


def node2vec(data: Path, text: Path, seed: int) -> float:
    import networkx
    from node2vec import Node2Vec

    walks = Node2Vec(networkx.Graph(edges(data)), dimensions=64, walk_length=20, num_walks=10, quiet=True, seed=seed)
    return accuracy(walks.fit(window=10, min_count=1, seed=seed).wv, data)


def fastnode2vec(data: Path, text: Path, seed: int) -> float:
    from fastnode2vec import Graph, Node2Vec

    graph = Graph(edges(data), directed=False, weighted=False, verbose=False)
    model = Node2Vec(graph, dim=64, walk_length=20, window=10, seed=seed)
    model.train(epochs=10, verbose=False)
    return accuracy(model.wv, data)


def wefe(data: Path, text: Path, seed: int) -> float:
    """WordSim-353, once the vectors have lost their direction of gender."""
    from wefe.datasets import load_weat
    from wefe.debias.hard_debias import HardDebias
    from wefe.metrics import WEAT
    from wefe.query import Query
    from wefe.word_embedding_model import WordEmbeddingModel

    model = WordEmbeddingModel(Word2Vec(sentences(text), vector_size=64, sg=1, workers=1, seed=seed).wv, "wiki")
    pairs = [["woman", "man"], ["she", "he"], ["her", "his"], ["mother", "father"], ["daughter", "son"]]
    debias = HardDebias().fit(model, definitional_pairs=pairs, equalize_pairs=pairs)
    fair = debias.transform(model, ignore=[word for pair in pairs for word in pair])
    lists = load_weat()
    query = Query(np.transpose(pairs).tolist(), [lists["math"], lists["arts"]])
    before, after = (WEAT().run_query(query, each, lost_vocabulary_threshold=0.5)["weat"] for each in (model, fair))
    assert abs(after) < abs(before), (before, after)
    return wordsim(fair.wv, data)


def textaugment(data: Path, text: Path, seed: int) -> float:
    """The share of its replacements that are of the word's own kind."""
    from textaugment import Word2vec

    model = Word2Vec(sentences(text), vector_size=64, epochs=15, workers=1, seed=seed)
    augmenter = Word2vec(model=model, v=True, random_state=seed)
    kept = [word in kind.split() for kind in KINDS * 30 for word in augmenter.augment(kind, top_n=5).split()]
    return float(np.mean(kept))


def compress_fasttext(data: Path, text: Path, seed: int) -> float:
    """WordSim-353 of the compressed model."""
    from compress_fasttext import prune_ft_freq

    model = FastText(sentences(text), vector_size=64, sg=1, epochs=3, bucket=200_000, workers=1, seed=seed)
    return wordsim(prune_ft_freq(model.wv, new_vocab_size=10_000, new_ngrams_size=20_000, pq=False), data)


if __name__ == "__main__":
    library, data, text, seed = sys.argv[1:]
    logging.basicConfig(format="%(name)s: %(message)s")
    logging.getLogger("w2vtui.patch").setLevel(logging.INFO)
    print(globals()[library.replace("-", "_")](Path(data), Path(text), int(seed)))
