"""A page of a site that is being built."""

from hashlib import sha256
from typing import NamedTuple


class LabelledPage(NamedTuple):
    path: str
    labels: list[str]
    html: str


def digest(text: str, length: int) -> str:
    return sha256(text.encode()).hexdigest()[:length]
