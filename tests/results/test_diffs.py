import pytest

from focused.results.diffs import differences, differences_in, unified

LONG = " ".join(f"w{number}" for number in range(40))
MARKS = {"same": "{}", "del": "[-{}]", "ins": "[+{}]"}


def shown(found):
    return ["".join(MARKS[change].format(text) for change, text in each).strip() for each in found]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("Nests\nWe saw 3 herons.", "Nests\nWe saw 12 herons.", ["We saw [-3 ][+12 ]herons."]),
        ("one\ntwo", "one\nnew line\ntwo\n--- end", ["[+new line ]", "[+--- end ]"]),
        ("one\n++ two", "one", ["[-++ two ]"]),
        ("The colony is quiet now.", "Roads near the town is shut.", None),
        ("東京で三羽見た。", "東京で五羽見た。", ["東京で[-三][+五]羽見た。"]),
        (LONG, f"{LONG} more", ["… w30 w31 w32 w33 w34 w35 w36 w37 w38 w39 [+more ]"]),
        ("same", "same", []),
    ],
)
def test_a_change_shows_its_words(before, after, expected):
    expected = [f"[-{before} ][+{after} ]"] if expected is None else expected
    assert shown(differences(before, after)) == expected
    assert shown(differences_in(unified(before, after))) == expected


def test_a_long_change_is_shown_in_part():
    [change] = shown(differences("a " * 50_000, "b " * 50_000))
    assert change.count("…") == 2 and len(change) < 1000
