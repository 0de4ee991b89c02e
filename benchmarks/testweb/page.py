"""A page of a site that is being built."""

import re
from hashlib import sha256
from typing import NamedTuple

REFERENCE = re.compile(r"""\s(href|srcset|src|action)\s*=\s*("[^"]*"|'[^']*'|[^\s"'<>&]+)""", re.I)
"""An attribute that holds a URL: its name, and its value with any quotes."""


class LabelledPage(NamedTuple):
    path: str
    labels: list[str]
    html: str


def digest(text: str, length: int) -> str:
    return sha256(text.encode()).hexdigest()[:length]
