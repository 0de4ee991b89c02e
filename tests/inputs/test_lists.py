import pytest

from focused.errors import WrongCall
from focused.inputs import read_seeds, read_synonyms, split_sources

A, B = "https://a.test/café", "https://b.test/wiki/Washington,_D.C."
SEEDS = ["https://a.test/caf%C3%A9", B]


@pytest.mark.parametrize(
    ("value", "urls"),
    [
        (f"{B},{A}", SEEDS[::-1]),
        (f" {A} ,\n{B}, {A},", SEEDS),
        (" example.test/birds ", ["https://example.test/birds"]),
        ("a.test,b.test", ["https://a.test/", "https://b.test/"]),
        ("localhost:81/a,127.0.0.1:82/b", ["http://localhost:81/a", "http://127.0.0.1:82/b"]),
        ("http://a.test/1,2,x.html", ["http://a.test/1,2,x.html"]),
        ("http://a.test/robots.txt", ["http://a.test/robots.txt"]),
        ("a.test/@heron", ["https://a.test/@heron"]),
    ],
)
def test_typed_seeds(value, urls):
    assert read_seeds(value) == urls


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("absent.txt", "no such file"),
        ("heron", "not a URL"),
        ("ftp://a.test/", "only http and https"),
        ("http://[oops", "not a valid URL"),
        ("http://ann:secret@a.test/", "FOCUSED_CREDENTIALS"),
        ("ann:secret@a.test/", "FOCUSED_CREDENTIALS"),
        ("http://ann:secret,x@a.test/", "FOCUSED_CREDENTIALS"),
    ],
)
def test_wrong_seeds(value, message):
    with pytest.raises(WrongCall, match=message) as error:
        read_seeds(value)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.txt", f"My seeds\r\n\r\n# http://no.test/\r\n {A}  # good\r\n{B}"),
        ("s.txt", f"- [Café]({A})\n2. {B} the capital\n"),
        ("s.csv", f'Name,Found at,URL\nx,http://no.test/,{A}\n"y, z",http://no.test/,"{B}"\n'),
        ("s.csv", f"Seeds\n\nname;link\nx;{A}\ny;{B}\n"),
        ("s.csv", f"url\n{A}\n{B}\n"),
        ("s.tsv", f"1\t{A}\n2\t{B}\n"),
    ],
)
def test_seed_files(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_seeds(str(tmp_path / name)) == SEEDS


def test_a_bad_seed_is_named_by_its_line(tmp_path):
    (tmp_path / "s.txt").write_text(f"{B}\nhttp://[oops\n")
    with pytest.raises(WrongCall, match="line 2"):
        read_seeds(str(tmp_path / "s.txt"))


def test_file_names_may_hold_spaces_and_commas(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["Herons, egrets.html", "my pages", "a.txt"]
    for name in names:
        (tmp_path / name).touch()
    value = f"Herons, egrets.html,{B},my pages a.txt, not here.html"
    assert split_sources(value) == ([*names, "not here.html"], [B])


def test_synonyms(tmp_path):
    path = tmp_path / "synonyms.txt"
    path.write_text('# mine\r\ncar, automobile,\r\n\r\n"mobile  phone";cellphone', "utf-16")
    assert read_synonyms(path) == [["car", "automobile"], ["mobile phone", "cellphone"]]
    path.write_text("car automobile")
    with pytest.raises(WrongCall, match="lists no synonyms"):
        read_synonyms(path)
