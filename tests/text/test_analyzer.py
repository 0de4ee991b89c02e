import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from focused.errors import WrongCall
from focused.text import Analyzer
from focused.text import analyzer as analyzer_module
from focused.text.languages import guess_query_language
from focused.text.stop_words import stop_words

UNSTEMMED = Analyzer(stemmer="none")
GERMAN = "Der Graureiher ist ein Vogel, der an Seen und Flüssen lebt und sich von Fischen ernährt."
FRENCH = "Le héron cendré est un oiseau qui vit dans les marais et qui se nourrit de poissons."


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Herons, (egrets)!", "herons egrets"),
        ("U.S.A. e-mail I/O R&D", "usa email io rd"),
        ("C++, C# and C", "c++ c# and c"),
        ("IPv6 covid-19 AI iPhone URLs", "ipv6 covid 19 ai iphone urls"),
        ("getFileName XMLHttpRequest max_size", "get file name xml http request max size"),
        ("Café STRAẞE Ørsted İzmir ｆｕｌｌ ﬁsh", "cafe strasse orsted izmir full fish"),
        ("cafe\u0301 he\u00adron", "cafe heron"),
        ("the heron’s nest, we'll", "the heron nest weʼll"),
        ("東京タワーwifi", "東 京 タ ワ ー wifi"),
        ("हिन्दी", "हिन्दी"),
    ],
)
def test_tokens(text, tokens):
    assert UNSTEMMED.tokens(text, "en") == tokens.split()


@pytest.mark.parametrize(
    ("options", "language", "text", "terms"),
    [
        ({}, "en", "The herons are nesting", ["heron", "nest"]),
        ({}, "de", "Die Vögel und der Vogel", ["vogel", "vogel"]),
        ({}, "en", "HashMap", ["hash", "map", "hashmap"]),
        ({}, "ja", "東京都", ["東京", "京都", "東", "京", "都"]),
        ({}, "pl", "czapla i ryba", ["czapl", "ryb"]),
        ({"stemmer": "porter"}, "en", "generously", ["gener"]),
        ({"stemmer": "snowball"}, "en", "generously", ["generous"]),
        ({"stop_words": False}, "en", "to be", ["to", "be"]),
        ({"ngrams": 2}, "en", "birds of prey", ["bird", "prey", "bird prey"]),
        ({"synonyms": [["car", "automobile"]]}, "en", "automobiles", ["car"]),
        ({"synonyms": [["cellphone", "mobile phone"]]}, "en", "mobile phones", ["cellphon"]),
        ({"name": "classic"}, "en", "The Systems, system IPv6 Herons", ["system", "herons"]),
    ],
)
def test_terms(options, language, text, terms):
    assert Analyzer(**options).terms(text, language) == terms


def test_krovetz_stems_are_words():
    pytest.importorskip("krovetzstemmer")
    assert Analyzer(stemmer="krovetz").terms("ponies", "en") == ["pony"]


def test_english_stop_list_is_snowballs():
    assert len(stop_words("en")) == 174
    assert {"ought", "cannot", "shan't"} <= stop_words("en")
    assert not {"system", "will", "can", "just"} & stop_words("en")


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        (GERMAN, "", "de"),
        (GERMAN, "en-US", "de"),
        (FRENCH, "", "fr"),
        ("Reiher", "de_AT", "de"),
        ("heron nests", "", "en"),
        ("cat dog lion tax", "", "en"),
        ("", "nonsense", "en"),
        ("アオサギは水辺に住む鳥です。", "en", "ja"),
        ("a\x00b \ud800", "", "en"),
    ],
)
def test_language_of(text, declared, language):
    assert Analyzer().language_of(text, declared) == language
    assert Analyzer(language="Swedish").language_of(text, declared) == "sv"


@pytest.mark.parametrize(
    ("query", "language"),
    [("heron nests", "en"), ("ext4 btrfs inode", "en"), ("Vögel im Wald", "de"), ("鳥の巣", "ja")],
)
def test_language_of_a_query(query, language):
    assert guess_query_language(query) == language


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "clasic"}, "did you mean 'classic'"),
        ({"stemmer": "portr"}, "did you mean 'porter'"),
        ({"language": "germn"}, "did you mean 'german'"),
        ({"ngrams": 0}, "from 1 to 3"),
        ({"name": "classic", "ngrams": 2}, "option of analyzer=standard"),
        ({"stemmer": "porter", "language": "de"}, "is for English"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(WrongCall, match=message):
        Analyzer(**options)


def test_options_survive_json():
    analyzer = Analyzer(language="de", ngrams=2, synonyms=[("Auto", "Wagen")], stop_words=False)
    assert Analyzer(**json.loads(json.dumps(analyzer.options()))).options() == analyzer.options()


def test_the_memo_is_bounded(monkeypatch):
    monkeypatch.setattr(analyzer_module, "_MEMO_BUDGET", 300)
    analyzer = Analyzer()
    words = [f"w{number}" for number in range(5000)]
    assert analyzer.terms(" ".join(words), "en") == words
    assert len(analyzer.lexicon("en")) <= 300


@pytest.mark.parametrize("unit", ["a", "a.", "aB", "a_", "鳥", "e\u0301", "_"])
def test_a_huge_string_gives_short_tokens(unit):
    tokens = Analyzer().tokens(unit * 30_000 + " heron", "en")
    assert tokens[-1] == "heron"
    assert max(map(len, tokens)) <= 64


TEXTS = st.text() | st.text("abeAB12 .-_'’+#/&é\u0301鳥のก⑴½ﷺʼ")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS, st.sampled_from(["en", "de", "tr", "ar", "ja"]))
def test_tokens_are_whole_for_the_index(text, language):
    for token in UNSTEMMED.tokens(text, language):
        assert re.fullmatch(r"[a-z0-9+#\x80-\U0010ffff]+", token)
        assert token != "#"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS)
def test_shortcuts_agree_with_the_full_analysis(text):
    lexicon = UNSTEMMED.lexicon("en")
    placed = [word.line for string in text.split() for _, word in lexicon.places(string)]
    assert list(filter(None, placed)) == UNSTEMMED.tokens(text, "en")


@pytest.mark.parametrize("before", [0, 199, 200, 90_000])
def test_a_phrase_is_found_at_its_place_however_far_into_a_text(before):
    passage = UNSTEMMED.read("egret-nest " * before + "grey - heron wades, grey heron", "en")
    assert [*passage.find(("grey", "heron"))] == [(before, before + 3), (before + 4, before + 6)]


def test_a_text_that_is_read_in_slices_reads_the_same(monkeypatch):
    text = f"{GERMAN} a cell-phone {' ' * 60}{FRENCH} {GERMAN}"
    whole = UNSTEMMED.read(text, "en")
    monkeypatch.setattr("focused.text.passage._SLICE_LENGTH", 20)
    monkeypatch.setattr("focused.text.passage._SLICES", re.compile(r".{1,20}\S*"))
    sliced = UNSTEMMED.read(text, "en")
    assert (sliced.index_text, [*sliced.words]) == (whole.index_text, whole.words)
    assert sliced.strings[3:-2] == whole.strings[3:-2]
    for tokens in (("ein", "vogel", "der", "an", "seen"), ("cellphone",)):
        assert [*sliced.find(tokens)] == [*whole.find(tokens)] != []
