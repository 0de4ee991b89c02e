import re

from focused.exporters.markdown import MarkdownExporter, file_name
from focused.exporters.storage import LEDGER, Folder
from focused.items import PageItem
from focused.store import Record

URL = "http://a.test/birds/heron"


def test_names_are_readable_safe_and_unique():
    assert re.fullmatch(r"a-test-birds-heron-[0-9a-f]{12}\.md", file_name(URL))
    paths = ["a", "A", "a/", "a?", "..%2F..%2Fx", "%00", "CON", "鷺" * 900, "鷺" * 901]
    names = {file_name(f"http://a.test/{path}") for path in paths}
    assert len(names) == len(paths)
    assert all(re.fullmatch(r"[\w-]+\.md", name) and len(name.encode()) < 120 for name in names)


def test_a_file_is_front_matter_and_content(tmp_path):
    exporter = MarkdownExporter(Folder(tmp_path, True), fields_to_export=["title", "score"])
    page = Record(1, URL, 1e-05, title='a: "b"\u2028', h1=["x"], text="x", content_type="text/html")
    exporter.export_item({**PageItem.of(page), "markdown": "# x"})
    assert (tmp_path / file_name(URL)).read_text("utf-8") == (
        '---\ntitle: "a: \\"b\\"\\u2028"\nscore: 1.000000000000e-05\n---\n\n# x\n'
    )


def fill(path, names, overwrite=True):
    folder = Folder(path, overwrite)
    for name in names:
        folder.put(name, name.encode())
    return folder


def test_a_rebuild_removes_only_what_it_wrote_and_nobody_edited(tmp_path):
    fill(tmp_path, ["stays.md", "stale.md", "edited.md"])  # never closed, as after a kill
    (tmp_path / "edited.md").write_text("my notes")
    (tmp_path / "copy.md").write_bytes((tmp_path / "stale.md").read_bytes())
    fill(tmp_path, ["added.md"], overwrite=False).close()
    assert (tmp_path / "stale.md").exists()
    fill(tmp_path, ["stays.md"]).close()
    assert {path.name for path in tmp_path.iterdir()} == {
        LEDGER,
        "stays.md",
        "edited.md",
        "copy.md",
    }


def test_a_ledger_cannot_name_a_file_outside_its_folder(tmp_path):
    fill(tmp_path, ["a.md"]).close()
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / LEDGER).write_text((tmp_path / LEDGER).read_text().replace(" ", " ../"))
    fill(tmp_path / "sub", []).close()
    assert (tmp_path / "a.md").exists()


def test_a_link_in_the_folder_is_replaced_and_not_written_through(tmp_path):
    (pages := tmp_path / "pages").mkdir()
    (mine := tmp_path / "mine").write_text("my notes")
    for name in (LEDGER, "a.md"):
        (pages / name).symlink_to(mine)
    fill(pages, ["a.md"]).close()
    assert (mine.read_text(), (pages / "a.md").read_text()) == ("my notes", "a.md")
