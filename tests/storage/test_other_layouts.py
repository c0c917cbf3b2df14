"""Vectors as pandas, R, NumPy and JSON hold them, and exports that must open again."""

import io
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import write
from tests.storage.test_formats import rows
from w2vtui import W2VError
from w2vtui.storage.loading import holds_vectors, load_model

PETS = {"cat": [1.0, 0.0], "dog": [0.75, 0.5]}
JSON = '{"cat":[1.0,0.0],\n "dog": [\n0.75,\n 5e-1]}\n'


def words_in(name, limit=None):
    return load_model(Path(name), limit).vocabulary.words


@pytest.mark.parametrize(
    "content",
    [
        ",word,0,1\n0,cat,1.0,0.0\n1,dog,0.75,0.5\n",
        "\tword\t0\t1\n7\tcat\t1.0\t0.0\n3\tdog\t0.75\t0.5\n",
        '"","token","d1","d2"\n"1","cat",1.0,0.0\n"2","dog",0.75,0.5\n',
        '"";"token";"d1";"d2"\r\n"1";"cat";1,0;0\r\n"2";"dog";0,75;0,5\r\n',
        '"token" "d1" "d2"\n"1" "cat" 1.0 0\n"2" "dog" 0.75 0.5\n',
        "0,1,word\n1.0,0.0,cat\n0.75,0.5,dog\n",
        "1.0, 0.0, cat\n0.75, 0.5, dog\n",
        ",0,1,word\n0,1.0,0.0,cat\n1,0.75,0.5,dog\n",
        'cat,"[1.0, 0.0]"\ndog,"[0.75, 0.5]"\n',
        ',word,vector\n0,cat,"[1.0, 0.0]"\n1,dog,"[0.75, 0.5]"\n',
        "word,vector\ncat,[1.   0.  ]\ndog,[0.75 0.5 ]\n",
        JSON,
        "\ufeff" + JSON,
    ],
)
def test_the_words_are_found_wherever_they_stand(content):
    assert rows(content) == PETS
    assert list(rows(content, limit=1)) == ["cat"]


@pytest.mark.parametrize(
    "content",
    [
        ",item,d1,d2\n0,0042,1.0,0.0\n1,517,0.75,0.5\n",
        "d1,d2,item\n1.0,0.0,0042\n0.75,0.5,517\n",
        ",d1,d2\n0042,1,0.0\n517,0.75,0.5\n",
    ],
)
def test_ids_are_not_taken_for_values(content):
    assert rows(content) == {"0042": [1.0, 0.0], "517": [0.75, 0.5]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [(JSON[:-9], "cut short or damaged after entry 1"), (JSON.replace("0.75,", ""), "Entry 2 .* with 2 numbers")],
)
def test_flawed_json_is_an_error(content, cause):
    with pytest.raises(W2VError, match=cause):
        rows(content)


def test_texts_with_a_vector_each_are_a_corpus():
    vector = str([0.5] * 12)
    assert holds_vectors(write("a.csv", f',word,vector\n0,cat,"{vector}"\n1,dog,"{vector}"\n'))
    assert not holds_vectors(write("b.csv", f',text,vector\n0,it was a fine day,"{vector}"\n1,so it was,"{vector}"\n'))


def test_a_numpy_matrix_opens_with_the_words_beside_it(cli):
    cli("export", write("v.txt", "cat 1.0 0.0\ndog 0.75 0.5\n"), "o.npy.gz")
    assert words_in("o.npy.gz") == ["cat", "dog"] and words_in("o.npy.gz", 1) == ["cat"]
    np.save(saved := io.BytesIO(), np.asfortranarray([[1, 2], [3, 4]], np.float64))
    write("f.npy", saved.getvalue())
    for words, cause in ((None, r"no words.*f\.words\.txt"), ("a\n", "has 1 words, but f.npy has 2 rows")):
        if words:
            write("f.words.txt", words)
        with pytest.raises(W2VError, match=cause):
            words_in("f.npy")
    write("f.words.txt", "a\r\nb\r\n")
    assert load_model(Path("f.npy")).tables["in"].tolist() == [[1, 2], [3, 4]]
    with pytest.raises(W2VError, match="cut short"):
        words_in(write("f.npy", saved.getvalue()[:-1]))


@pytest.mark.parametrize("flags", ["o.csv", "o.csv --verbatim", "o.tsv --format projector", "o.npy"])
def test_an_export_opens_with_the_same_words(cli, flags):
    words = ["@ann", "-5", "=", "'tis", "0042", "42", '"a,b"', "12345678901234567890"]
    write("v.txt", f"{len(words)} 2\n" + "".join(f"{word} 0.5 {at}.25\n" for at, word in enumerate(words)))
    assert cli("export", "v.txt", *flags.split()).status == 0
    assert words_in(flags.split()[0]) == words


def test_the_projector_gets_titles_and_ids_that_stay_text(cli):
    write("v.txt", "3 2\n0042 1.0 0.0\n42 0.9 0.1\n1e5 0.5 0.5\n")
    write("titles.csv", "id,title\n0042,Red mug\n42,007\n")
    assert "U+2060" in cli("export", "v.txt", "p.tsv", "--format", "projector", "--labels", "titles.csv").err
    lines = Path("p.metadata.tsv").read_text("utf-8").replace("\u2060", "!").splitlines()
    assert lines == ["word\tlabel", "0042!\tRed mug", "42\t007!", "1e5!\t1e5!"]
    assert words_in("p.tsv") == ["0042", "42", "1e5"]


@pytest.mark.parametrize("name", ["x.zip", "x.NPZ", "x.kv", "x.safetensors", "x.json.gz"])
def test_another_formats_ending_is_refused_unless_a_format_is_given(cli, name):
    refused = cli("export", write("v.txt", "cat 1.0 0.0\n"), name)
    assert refused.status == 2 and "--format" in refused.err and not Path(name).exists()
    assert "but holds word2vec text" in cli("export", "v.txt", name, "--format", "text").err
