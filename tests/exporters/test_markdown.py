import re

import pytest

from focused.exporters.folder import LEDGER, Folder
from focused.exporters.markdown_folder import MarkdownExporter, file_name
from focused.extract import read_page
from focused.items import PageItem
from focused.results.markdown import markdown_of
from focused.store import Record, Reply

URL = "http://a.test/birds/heron"
ARTICLE = """<title>Site</title><style>p {}</style>
<header><a href="/">Logo</a><h1>Héron<a href="#top">¶</a></h1></header>
<nav><a href="/tax">Tax</a></nav>
<div class="with-sidebar"><div class="sidebar">Adverts</div>
<h2>Nests</h2><p>See <a href="egret">egrets</a> and <b>snake_case</b>.<script>run()</script></p>
<ul><li>reeds<li>trees</ul>
<div class="highlight-c"><pre>if (a &lt; b)\n  fly();</pre></div>
<table><tr><th>Bird<th>Eggs<tr><td>a|b<td>4</table></div><footer>Imprint</footer>"""


def converted(html, keeps_body=True):
    body = html.encode("cp1252")
    page = read_page(body, URL, "text/html")
    fields = {name: getattr(page, name) for name in ("title", "h1", "h2", "text", "content_type")}
    return markdown_of({"url": URL, **fields}, Reply(200, [], body) if keeps_body else None)


def test_the_content_keeps_its_structure_and_loses_its_menus():
    assert converted(ARTICLE).split("\n\n") == [
        "# Héron",
        "## Nests",
        "See [egrets](http://a.test/birds/egret) and **snake_case**.",
        "- reeds\n- trees",
        "```c\nif (a < b)\n  fly();\n```",
        "| Bird | Eggs |\n| --- | --- |\n| a\\|b | 4 |",
    ]


def test_without_a_body_the_text_has_its_headings():
    start = "# Héron\n\n## Nests\n\nSee egrets and snake_case.\n\nreeds\n\n"
    assert converted(ARTICLE, keeps_body=False).startswith(start)


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<title>Heron</title><p>wades", "# Heron\n\nwades"),
        ("<nav>menu<main><p>wades</p></main>", "menu\n\nwades"),
        ("<div id='sidebar-wrapper'><h1>Heron</h1><p>wades</p></div>", "# Heron\n\nwades"),
        ("<article><header>By Ann</header><p>wades</article>", "By Ann\n\nwades"),
        ("<table><tr><td><h2>Heron</h2><p>wades</table>", "## Heron\n\nwades"),
        ("<base href='/x/'><p><a href='y'>y</a>", "[y](http://a.test/x/y)"),
        ("<p><a href='javascript:run()'>y</a><img src='data:,x'>", "y"),
        ("<p>one</p></html><p>two</p>", "one\n\ntwo"),
        ("<p>one</p>" + "<div>" * 3000 + "two", "one\n\ntwo"),
        ("", ""),
    ],
    ids=lambda value: value[:30],
)
def test_odd_pages(html, markdown):
    assert converted(html) == markdown


@pytest.mark.parametrize("keeps_body", [True, False])
def test_text_does_not_become_markup(keeps_body):
    assert converted("<p>&lt;script><p># one", keeps_body) == "\\<script>\n\n\\# one"


def test_names_are_readable_safe_and_unique():
    assert re.fullmatch(r"a-test-birds-heron-[0-9a-f]{12}\.md", file_name(URL))
    paths = ["a", "A", "a/", "a?", "..%2F..%2Fx", "%00", "CON", "鷺" * 900, "鷺" * 901]
    names = {file_name(f"http://a.test/{path}") for path in paths}
    assert len(names) == len(paths)
    assert all(re.fullmatch(r"[\w-]+\.md", name) and len(name.encode()) < 120 for name in names)


def test_a_file_is_front_matter_and_content(tmp_path):
    exporter = MarkdownExporter(Folder(tmp_path, True), fields_to_export=["title", "score"])
    page = Record(1, URL, 1e-05, title='a: "b"\u2028', h1=["x"], text="x", content_type="text/html")
    exporter.export_item(PageItem.of(page))
    assert (tmp_path / file_name(URL)).read_text("utf-8") == (
        '---\ntitle: "a: \\"b\\"\\u2028"\nscore: 1.000000000000e-05\n---\n\n# x\n'
    )
    assert "FOCUSED_KEEP_BODIES" in exporter.notices()[0]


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
