import pytest
from icu4py.breakers import WordBreaker

import w2vtui
from tests.helpers import SMALL, counts, read, sentences, shared_data, write
from w2vtui.analysis.passages import find_uses
from w2vtui.analysis.study import Study
from w2vtui.corpus.readers import base
from w2vtui.languages import places_of
from w2vtui.tokenizers import Tokenizer
from w2vtui.vectors.answers import ask
from w2vtui.vectors.query_syntax import parse, word_list

TURKISH = "Kadın hakları için çalıştı ve ışığı yaktı.\nKADIN HAKLARI\nIrak ile II. Murat.\n"
FRENCH = "L’école ouvre. Qu'il aime l'été d'Italie, jusqu'à L'HIVER."
WORDS = {
    "我们用Python写程序。她于2020年来到北京！": "我们 用 python 写 程序 | 她 于 2020 年 来到 北京",
    "在 Python 中使用 NumPy 和 SciPy 的方法": "在 python 中 使用 numpy 和 scipy 的 方法",
    "私は毎朝コーヒーを飲む。「本当？」と彼": "私 は 毎朝 コーヒー を 飲む | 本当 | と 彼",
    "ฉันชอบกินข้าว เขาไปโรงเรียน": "ฉัน ชอบ กิน ข้าว เขา ไป โรงเรียน",
    "ខ្ញុំស្រលាញ់អ្នក": "ខ្ញុំ ស្រលាញ់ អ្នក",
    "ຂ້ອຍຮັກເຈົ້າ": "ຂ້ອຍ ຮັກ ເຈົ້າ",
    "ကျောင်းသားစာအုပ်": "ကျောင်းသား စာအုပ်",
    "中华人民共和国 在 1949年 成立 了 ， 他 很 高兴 。": "中华人民共和国 在 1949年 成立 了 他 很 高兴",
    FRENCH: "l école ouvre | qu il aime l été d italie jusqu à l hiver",
    "Aujourd'hui quelqu'un m'a vu d'y aller": "aujourd'hui quelqu'un m a vu d y aller",
    "Un'ora dell'anno, l’acqua; s'ha d'anar": "un ora dell anno l acqua s ha d anar",
    "O'Brien, d'Artagnan, L'Estrange, don't, o'clock, ma'am, d'you, t'other, all's": (
        "o'brien d'artagnan l'estrange don't o'clock ma'am d'you t'other all's"
    ),
    "IŞIK Işık ışık": "ışık ışık ışık",
    TURKISH: "kadın hakları için çalıştı ve ışığı yaktı | kadın hakları ırak ile ii | murat",
    "In Diyarbakır I met Erdoğan. IAŞI": "in diyarbakır i met erdoğan | iaşi",
    "CD4+ CD4- p53-/- p53+/+ p53−/− C++ C# C 2,4-dinitrophenol Ca2+ Ca²⁺ Na+/K+-ATPase Cl- (CD4+CD25-) HLA-DR+.": (
        "cd4+ cd4- p53-/- p53+/+ p53-/- c++ c# c 2,4-dinitrophenol ca2+ ca2+ na+ k+ atpase cl- cd4+ cd25- hla-dr+"
    ),
    "pre- and post-war word--word NO-- a+b +bold+ x+/-2 1,2 IL-2- and IL-4-dependent": (
        "pre and post-war word word no a b bold x 2 1 2 il-2 and il-4-dependent"
    ),
    "كتاب كتـــاب моло́ко uͤber ѓ": "كتاب كتاب молоко über ѓ",
    "Bei⸗\nspiel, Bei¬\nspiel, Haus⸗thür": "beispiel beispiel haus-thür",
    "The war¹ ended.² Then x² km² came ３．５": "the war ended | then x² km² came 3.5",
    "cafÃ© donâ€™t NÃO “IRMÃ” naïve": "café don't não irmã naïve",
    "__label__pos good film": "good film",
}


@pytest.mark.parametrize("text", WORDS)
def test_words_are_found_by_the_rules_that_the_text_shows(text):
    assert " | ".join(sentences(read(write("a.txt", text), sentences="punctuation"))) == WORDS[text]
    assert Tokenizer().tokens(text) == WORDS[text].replace("| ", "").split()


def test_an_earlier_version_keeps_its_words():
    assert Tokenizer(version=2).tokens("我们写程序 l'eau ışık IŞIK") == ["我们写程序", "l'eau", "ışık", "işik"]


def test_each_file_of_a_folder_is_read_by_its_own_rules():
    write("a/1.txt", TURKISH * 9 + "It is the end.\n")
    write("a/2.txt", "In Italy I met d'Artagnan, who was there with the others.\n" * 60 + "A chargé d'affaires.")
    write("a/3.txt", f"{FRENCH}\n" * 9)
    write("a/4.txt", "中华人民共和国 是 一 个 国家 。\n" * 9)
    write("a/5.txt", "人人有权享有生命。\n" * 9)
    found = counts(read("a"))
    expected = {"ırak": 9, "it": 1, "italy": 60, "d'artagnan": 60, "italie": 9, "中华人民共和国": 9, "生命": 9}
    assert {word: found[word] for word in expected} == expected and "affaires" not in found


@pytest.mark.parametrize("language", ["cmn_hans", "jpn"])
def test_words_are_those_of_icu_on_the_whole_text(language):
    path = shared_data(f"languages/{language}.txt")
    expected = [word for word in WordBreaker(path.read_text("utf-8"), "und") if word.isalpha() and not word.isascii()]
    assert [
        word for word in " ".join(sentences(read(path))).split() if word.isalpha() and not word.isascii()
    ] == expected


def test_a_long_line_without_spaces_or_punctuation_is_cut_between_words(monkeypatch):
    monkeypatch.setattr(base, "CHUNK", 1001)
    assert counts(read(write("a.txt", "我们喜欢北京的大学生活" * 900))) == dict.fromkeys(
        ["我们", "喜欢", "北京", "的", "大学", "生活"], 900
    )


@pytest.mark.parametrize("chunk", [50, base.CHUNK])
def test_passages_show_words_as_written_even_across_a_wrapped_line(monkeypatch, chunk):
    monkeypatch.setattr(base, "CHUNK", chunk)
    text = f"我们都很喜欢这个城市，因为他们住在北\r\n京的中心。{FRENCH}\n" * 30
    study = Study(w2vtui.train(write("a.txt", text), **SMALL, sample=0, sentences="punctuation")._embedding)
    for typed, match, first in (
        ("北京", "北 京", 1),
        ("这个城市", "这个城市", 1),
        ("italie", "Italie", 2),
        ("l'été", "l'été", 2),
    ):
        found = find_uses(study, typed).passages()
        assert [(item.line, item.match) for item in found] == [(line, match) for line in range(first, 61, 2)]


def test_words_can_be_asked_for_as_they_are_written():
    text = "CD4+ CD4- C++ C+ C java Ca2+ 2,4-dinitrophenol p53-/- l'eau 我们喜欢北京大学\n" * 5
    model = w2vtui.train(write("a.txt", text), **SMALL, sample=0)
    for query, terms in {
        "CD4+ - CD4- + p53−/−": ["CD4+", "CD4-", "p53−/−"],
        "C++-CD4-": ["C++", "CD4-"],
        "c+java": ["c", "java"],
        "CD9+ + Ca²⁺": ["CD9+", "Ca²⁺"],
        "北京＋大学": ["北京", "大学"],
    }.items():
        assert [word for _, word in parse(query, model.vectors.can_resolve).terms] == terms
    assert word_list("2,4-dinitrophenol, 1,2") == ["2,4-dinitrophenol", "1", "2"]
    assert model.vectors.resolve("Ca²⁺").name == "ca2+"
    assert model.vectors.similarity("l’eau", "eau") == pytest.approx(1)
    assert ask(model._embedding, "北京大学").notes[0].endswith("composed from 北京 + 大学.")
    assert not model.vectors.can_resolve("北京天气")


def test_a_query_is_lowered_as_the_text_was():
    turkish = w2vtui.train(write("a.txt", "Sınır sinir ışık ırmak kadın Irak II\n" * 5), **SMALL, sample=0).vectors
    assert [turkish.resolve(word).name for word in ("SINIR", "SİNİR", "Irak", "II")] == ["sınır", "sinir", "ırak", "ii"]
    english = w2vtui.train(write("b.txt", "in the town with ın ışık\n" * 5), **SMALL, sample=0).vectors
    assert [english.resolve(word).name for word in ("In", "IŞIK")] == ["in", "ışık"]


@pytest.mark.parametrize(("version", "word"), [(3, "革命"), (2, "革_命")])
def test_a_phrase_of_an_unspaced_script_has_no_underscore(version, word):
    path = write("a.txt", "".join(f"{other}革命\n" for other in "天地人山水火木金" * 2) + "天地人山水火木金\n" * 3)
    choices = {"tokenizer": "characters", "tokenizer_version": version, "phrases": 1, "phrase_threshold": 1}
    w2vtui.train(path, **SMALL, **choices, sample=0, output="m.w2v")
    model = w2vtui.load("m.w2v")
    assert model.vectors.words[0] == word and list(model.tokenize(["新革命"])) == [["新", word]]
    assert list(model.vectors.text_vectors.words("新革命")) == ["新", word]
    assert [item.match for item in find_uses(Study(model._embedding), word).passages()] == ["革命"] * 16


def test_a_word_is_picked_out_where_no_spaces_bound_it():
    assert places_of("年", "2020年的") == [(4, 5)] and places_of("gdp", "的GDP和gdps") == [(1, 4)]


def test_wrapped_chinese_is_joined_and_a_post_on_each_line_is_not():
    text = "我们都喜欢北京的大学生活。因为天气很好。" * 40
    wrapped = "\n".join(text[at : at + 21] for at in range(0, len(text), 21))
    wrapped += "\n\n" + "\n".join(text[at : at + 20] for at in range(0, 200, 20))
    assert sentences(read(write("a.txt", wrapped))) == sentences(read(write("b.txt", text + text[:200])))
    posts = "今天天气很好。我们一起去北京的大学看看朋友吧\n" * 3 + "大家好\n我喜欢这个城市\n" * 9
    assert sentences(read(write("c.txt", posts))).count("我 喜欢 这个 城市") == 9
