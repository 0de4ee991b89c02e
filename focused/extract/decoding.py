"""Decode a page as browsers do, and better where its encoding is missing or wrong."""

import codecs
import re
from contextlib import suppress

import webencodings

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE)
_DECLARATION = re.compile(
    rb"""<!--.*?(?:-->|\Z)
      | <(?:meta|\?xml)\s[^<>]*?(?:charset|encoding)\s*=\s*["']?\s*([\w:.-]+)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_HEAD_BYTES = 8192
_SAMPLE_BYTES = 32_768
_WESTERN = "cp1252"
# Browsers read these labels as the larger encodings that grew out of them.
_SUPERSETS = {"gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949", "big5": "big5hkscs"}
_CANDIDATES = (
    *(f"cp{number}" for number in range(1250, 1259)),
    *("iso8859_2", "koi8_r", "cp874", "cp932", "euc_jp", "gb18030", "big5", "cp949"),
)
# Western text has an accent here and there. Other scripts come in runs of high bytes, and the
# Central European letters show up as Western signs inside words.
_HIGH_RUN = re.compile(rb"[\x80-\xff]{3,}|(?:[\x81-\x90][\x40-\xfc]){3,}")
_SIGN_IN_WORD = re.compile(rb"[a-z][\x8d\x8f\x9d\x9f\xa3\xa5\xb1\xb3\xb6\xb9\xbc\xbe\xbf][a-z]")
_LANGUAGE = re.compile(rb"""<html[^<>]*\slang=["']?([a-z]{2})\b""", re.IGNORECASE)
_BY_LANGUAGE = {
    **dict.fromkeys((b"cs", b"hr", b"hu", b"pl", b"ro", b"sk", b"sl"), "cp1250"),
    **dict.fromkeys((b"et", b"lt", b"lv"), "cp1257"),
    b"tr": "cp1254",
}
_ASCII = bytes(range(128))


def decode(body: bytes, content_type: str = "", html: bool = False) -> str:
    """Return the text of a body. Bytes that fit no character become U+FFFD."""
    return body.decode(encoding_of(body, content_type, html), "replace")


def encoding_of(body: bytes, content_type: str = "", html: bool = False) -> str:
    """Choose an encoding: the byte order mark, evident UTF-8, what is declared, or a guess."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if body.startswith(mark):
            return encoding
    labels = _CHARSET.findall(content_type)[:1]
    is_ascii, has_nul = body.isascii(), b"\0" in body[:_HEAD_BYTES]
    fits_utf_8 = is_ascii or _fits(body, "utf-8")
    if fits_utf_8 and not has_nul and (not is_ascii or [*map(_codec, labels)] == ["utf-8"]):
        return "utf-8"  # the usual case, in which the page's own declaration changes nothing
    if html:
        labels += [label.decode() for label in _DECLARATION.findall(body[:_HEAD_BYTES]) if label]
    declared = [codec for codec in map(_codec, labels) if codec]
    if not has_nul:
        declared = [codec for codec in declared if not codec.startswith("utf-16")]
    elif declared and declared[0].startswith("utf-16"):
        return declared[0]
    if is_ascii:
        return declared[0] if declared else "utf-8"
    if fits_utf_8:  # text in any other encoding hardly ever does
        return "utf-8"
    # Servers say Latin-1 by default, so that claim counts only if the bytes bear it out.
    for codec in declared:
        if codec != _WESTERN and _fits(body, codec):
            return codec
    return _guess_latin(body) or _detect(body)


def _codec(label: str) -> str | None:
    encoding = webencodings.lookup(label)
    if encoding is None or encoding.name in ("replacement", "x-user-defined"):
        return None
    name: str = encoding.codec_info.name
    with suppress(LookupError):
        return codecs.lookup(_SUPERSETS.get(name, name)).name
    return None


def _fits(body: bytes, codec: str) -> bool:
    """A few stray bytes, as from a pasted advert, don't make an encoding wrong."""
    try:
        body.decode(codec)
    except UnicodeDecodeError:
        text = body.decode(codec, "replace")
        beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
        return text.count("\ufffd") * 10 <= beyond_ascii
    return True


def _guess_latin(body: bytes) -> str | None:
    """Statistics tell the Latin encodings apart badly, so plainer evidence decides among them."""
    high = len(body.translate(None, _ASCII))
    if sum(map(len, _HIGH_RUN.findall(body))) * 2 >= high:
        return None
    language = _LANGUAGE.search(body[:_HEAD_BYTES])
    codec = _BY_LANGUAGE.get(language[1].lower()) if language else None
    if codec is None and len(_SIGN_IN_WORD.findall(body)) * 20 >= high:
        codec = "cp1250"
    if codec == "cp1250" and not re.search(rb"[\x80-\x9f]", body):
        return "iso8859_2"
    return codec or _WESTERN


def _detect(body: bytes) -> str:
    from charset_normalizer import from_bytes

    # Markup is ASCII in every candidate, and would only drown the evidence.
    passages = (passage for passage in re.split(rb"[<>\n]", body) if not passage.isascii())
    sample = b" ".join(passages)[:_SAMPLE_BYTES].rpartition(b" ")[0] or body[:_SAMPLE_BYTES]
    best = from_bytes(sample, cp_isolation=list(_CANDIDATES), preemptive_behaviour=False).best()
    return best.encoding if best else _WESTERN
