import pytest

from focused.extract import Unreadable, read_page

FRENCH = "Le héron cendré pêche près de l’étang, à côté des œufs."
RUSSIAN = "Серая цапля живёт у воды и ловит рыбу, лягушек и насекомых на мелководье."
JAPANESE = "アオサギは水辺に住む大きな鳥で、魚やカエルを食べます。日本の各地で見られます。"
CHINESE = "苍鹭是一种生活在水边的大型鸟类，主要以鱼和青蛙为食，在中国各地都可以看到。"
POLISH = (
    "Czapla siwa żyje nad wodą, gdzie łowi ryby, żaby i małe zwierzęta, a gniazduje wśród gałęzi."
)


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        (FRENCH, "cp1252", "", ""),
        (FRENCH, "cp1252", "iso-8859-1", ""),  # which browsers read as Windows-1252
        (FRENCH, "utf-8", "no-such-thing", "utf-16"),
        (FRENCH, "utf-8-sig", "koi8-r", ""),
        (FRENCH, "utf-16", "", ""),
        (RUSSIAN, "koi8-r", "KOI8-R", "windows-1251"),
        (RUSSIAN, "cp1251", "", ""),
        (JAPANESE, "shift_jis", "", ""),
        (JAPANESE, "iso-2022-jp", "", "ISO-2022-JP"),
        (CHINESE, "gbk", "", ""),
        (POLISH, "iso-8859-2", "", "iso-8859-2"),
        (POLISH, "cp1250", "", ""),
        (POLISH, "iso-8859-2", "", ""),
    ],
)
def test_a_page_is_decoded_as_in_a_browser(text, encoding, header, meta):
    html = f'<!-- <meta charset="big5"> --><meta charset="{meta}"><p>{text}</p>'
    assert read_page(html.encode(encoding), "", f"text/html; charset={header}").text == text


@pytest.mark.parametrize(("header", "meta"), [("windows-1252", ""), ("", "windows-1252")])
def test_a_declared_encoding_is_not_second_guessed(header, meta):
    body = f'<meta charset="{meta}"><p>\xa0\xa0\xa0\xa0população £5'.encode("cp1252")
    assert read_page(body, "", f"text/html; charset={header}").text == "população £5"


def test_a_stray_byte_does_not_spoil_a_page():
    body = f"<p>{RUSSIAN}</p><p>".encode() + b"\xa9"
    assert read_page(body, "", "text/html; charset=utf-8").text.startswith(RUSSIAN)


def test_a_links_query_is_in_its_pages_encoding():
    body = '<a href="/é?q=é">x</a>'.encode("cp1252")
    assert read_page(body, "http://a/", "text/html").links[0].url == "http://a/%C3%A9?q=%E9"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b"GIF89a", ""),
        (b"{}", "application/json"),
        (b"<rss/>", "text/xml"),
        (bytes(99), "text/plain"),
    ],
)
def test_what_is_no_page(body, content_type):
    with pytest.raises(Unreadable, match="not text"):
        read_page(body, "", content_type)
