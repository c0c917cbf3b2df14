import pytest

from tests.helpers import write
from w2vtui.errors import W2VError
from w2vtui.lists.list_text import KeptList, list_text, parse_list
from w2vtui.lists.saved_lists import checked_name, read_list, unused_name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lines.txt", "rage\ncafé\nnew york\nrage"),
        ("windows.txt", "\ufeffrage \r\n\r\ncafé\r\nnew  york\r\n"),
        ("commas.txt", 'rage, café;\n"new york",\n'),
        ("comments.txt", "# mine, all mine\n#by hand\nrage  # strong, too\ncafé\nnew york\n# rejected: calm\n"),
        ("scores.txt", "word\tweight\nrage\t1\ncafé\t-0.5\nnew york\t2\n"),
        ("column.csv", '\ufeffWord\r\nrage\r\ncafé\r\n"new york"\r\n,\r\n'),
        ("bare.csv", "rage\ncafé\nnew york\n"),
        ("row.csv", "rage,café,new york\n"),
        ("quoted.csv", 'word,gloss\nrage,"x; y; z"\ncafé,"p; q; r"\nnew york,"s; t; u"\n'),
        ("bars.csv", "word|gloss\nrage|one\ncafé|two\nnew york|three\n"),
        ("wide.csv", "My list;\nscore;word\n0,5;rage\n1;café\n2;new york\n"),
    ],
)
def test_files_as_people_keep_them(name, content):
    assert read_list(str(write(name, content))) == ["rage", "café", "new york"]


def test_an_unclear_file_is_refused_with_its_cause():
    for name, content, cause in [
        ("two.csv", "rage,noun\ncalm,adjective\n", "several columns"),
        ("scored.txt", "rage\t1\ncalm\t2\n", "several columns"),
        ("empty.txt", "# nothing\n", "no words"),
        ("wide.txt", "rage".encode("utf-16-le"), "not UTF-8"),
    ]:
        with pytest.raises(W2VError, match=cause):
            read_list(str(write(name, content)))


def test_awkward_words_survive_saving():
    kept = KeptList(("#metoo", "#", "a,b", 'say "no"', "c#", "x # y", ";", "“"), ("a;b", "calm"))
    assert parse_list(list_text(kept)) == kept
    assert parse_list(list_text(KeptList(("new york city",)))).words == ("new york city",)
    assert parse_list("anger rage fury\n").words == ("anger", "rage", "fury")


def test_names_suit_any_platform():
    assert [checked_name(name) for name in ("@Anger", "cafe\u0301", "क्रोध")] == ["anger", "café", "क्रोध"]
    assert [unused_name(word) for word in ("con", "../New York", "?")] == ["con_2", "new_york", "list"]
    for name in ("", "../x", "a/b", "a\\b", "a.b", "a:b", "NUL", "com1", "-x", "x" * 51):
        with pytest.raises(W2VError, match="cannot be called"):
            checked_name(name)


def test_a_comma_in_a_chemicals_name_does_not_part_it():
    names = ["2,4-dinitrophenol", "N,N'-diacetyl", "1,1,1-trichloroethane", "butane-1,4-diol"]
    assert read_list(str(write("chemicals.txt", "\n".join([*names, "1,2,x-ray"])))) == [*names, "1", "2", "x-ray"]
