"""Bytes as text, by the rules that browsers follow."""

from w3lib.encoding import html_to_unicode


def decode(body: bytes) -> str:
    return html_to_unicode(None, body)[1]
