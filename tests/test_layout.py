"""The rules of docs/architecture.md: imports go one way."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

from tests.support.scrapy import ROOT
from tests.support.web import page

PLAIN = (
    *("errors", "utils", "net", "verdict", "text", "extract", "topic", "scorers", "reader"),
    *("inputs", "store", "columns", "strategies", "frontier", "judges", "watch", "job"),
    *("nlp", "results"),
)
"""Each may import only from those before it, and none imports Scrapy."""

FILES = sorted((ROOT / "focused").rglob("*.py"))
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text("utf-8")
    )
    for path in FILES
}


def imports_of(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in TREES else node.module for name in names)


IMPORTS = {module: {*imports_of(tree)} for module, tree in TREES.items() if module != "focused"}


def part_of(module):
    return module.split(".")[1] if module.startswith("focused.") else None


def test_plain_python_imports_only_from_the_parts_before_it():
    wrong = [
        (module, name)
        for module, names in IMPORTS.items()
        if part_of(module) in PLAIN
        for name in names
        if name.startswith(("scrapy", "twisted"))
        or part_of(name) not in (None, *PLAIN[: PLAIN.index(part_of(module)) + 1])
    ]
    assert wrong == []


def test_no_modules_and_no_packages_import_each_other():
    parts = {}
    for module, names in IMPORTS.items():
        parts.setdefault(part_of(module), set()).update({*map(part_of, names)} - {part_of(module)})
    for graph in (IMPORTS, parts):
        assert [*TopologicalSorter(graph).static_order()]  # a cycle raises, and is named


def test_a_plain_crawl_imports_no_library_that_it_does_not_use(a, tmp_path):
    a["/"] = page("Herons wade.")
    words = ["-a", "query=heron", "-a", f"seeds={a.url()}", "-a", "allowed_domains=seeds"]
    command = [sys.executable, "-X", "importtime", "-m", "scrapy", "crawl", "focused", *words]
    command += ["-o", tmp_path / "pages.jsonl"]
    log = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    unused = {"aiohttp", "feedparser", "jinja2", "markdown_it", "warcio"}
    assert "numpy" in imported and not imported & {*unused, "onnxruntime", "scipy"}
