"""A folder with one Markdown file for each page."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import IO, Any
from urllib.parse import unquote

from itemadapter import ItemAdapter

from focused.exporters.exporter import Exporter
from focused.exporters.folder import Folder
from focused.extract.markdown import markdown_of
from focused.items import reply_of

_NOT_IN_FRONT_MATTER = ("snippet", "h1", "h2", "text", "links")
_NAME_BYTES = 100
# JSON is also YAML, but for these characters, which YAML allows only as escapes.
_UNFIT_FOR_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


class MarkdownExporter(Exporter):
    """Given a stream in place of a `Folder`, it writes the pages one after another."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self._without_body = 0

    def export_item(self, item: Any) -> None:
        page, reply = ItemAdapter(item), reply_of(item)
        self._without_body += reply is None and "html" in page.get("content_type", "")
        headers = {name.lower(): value for name, value in reply.headers} if reply else {}
        markdown = markdown_of(page, reply.body if reply else None, headers.get("content-type", ""))
        document = f"{self._front_matter(item)}\n{markdown}\n"
        content = document.encode(errors="replace")
        if isinstance(self.file, Folder):
            self.file.put(file_name(page.get("url") or document), content)
        else:
            self.file.write(content + b"\n")

    def notices(self) -> list[str]:
        if not self._without_body:
            return []
        return [
            f"Pages written from their text alone, without links, lists or tables: "
            f"{self._without_body:,}; a crawl keeps those with -s FOCUSED_KEEP_BODIES=true."
        ]

    def _front_matter(self, item: Any) -> str:
        fields: Mapping[str, Any] = self.fields_of(item)
        if self.fields_to_export is None:
            fields = {name: fields[name] for name in fields if name not in _NOT_IN_FRONT_MATTER}
        lines = (f"{name}: {_yaml(value)}\n" for name, value in fields.items())
        return f"---\n{''.join(lines)}---\n"


def file_name(url: str) -> str:
    """Return a name that depends on the URL alone, and is safe on every file system."""
    words = re.findall(r"[^\W_]+", unquote(url.partition("://")[2]).lower())
    readable = "-".join(words).encode()[:_NAME_BYTES].decode(errors="ignore").strip("-")
    unique = hashlib.sha256(url.encode(errors="replace")).hexdigest()[:12]
    return f"{readable or 'page'}-{unique}.md"


def _yaml(value: Any) -> str:
    if isinstance(value, float) and "e" in repr(value):
        return f"{value:.12e}"  # YAML 1.1 reads 1e-05 as a string
    text = json.dumps(value, ensure_ascii=False, default=str)
    return _UNFIT_FOR_YAML.sub(lambda unfit: f"\\u{ord(unfit[0]):04x}", text)
