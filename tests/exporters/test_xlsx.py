import io

from openpyxl import load_workbook

from focused.exporters import xlsx
from focused.items import PageItem
from focused.store import Record


def write(*pages):
    file = io.BytesIO()
    exporter = xlsx.XlsxExporter(file)
    exporter.start_exporting()
    for number, fields in enumerate(pages):
        exporter.export_item(PageItem.of(Record(1, **{"url": f"http://a.test/{number}", **fields})))
    exporter.finish_exporting()
    return load_workbook(file), exporter.notices()


def test_cells_have_their_types_and_urls_are_links():
    url = "http://a.test/h%C3%A9ron?a=1&b=2"
    book, notices = write({"url": url, "score": 0.75, "relevant": True, "title": "Héron 鷺"})
    header, row = book["Pages"].iter_rows()
    assert [cell.value for cell in header][:4] == ["url", "score", "relevant", "title"]
    assert [cell.value for cell in row][:4] == [url, 0.75, True, "Héron 鷺"]
    assert (row[0].hyperlink.target, header[16].value, notices) == (url, "text", [])


def test_an_empty_workbook_has_the_header():
    sheet = write()[0].active
    assert (sheet.max_row, sheet["A1"].value) == (1, "url")


def test_formulas_and_markup_stay_text():
    titles = ["=1+1", "{=SUM(A1)}", "007", "<r><t>a</t></r></is><f>1</f><r></r>", "a & <b>"]
    cells = write(*({"title": title} for title in titles))[0].active["D"][1:]
    assert [(cell.value.strip(), cell.data_type) for cell in cells] == [(t, "s") for t in titles]


def test_long_text_is_cut_with_a_mark():
    book, [notice] = write({"text": "🐦" * 20_000})
    assert book.active["Q2"].value == "🐦" * 16_380 + " […cut]"
    assert "32,767" in notice


def test_urls_beyond_excels_limits_are_plain_text(monkeypatch):
    monkeypatch.setattr(xlsx, "LINKS_IN_A_SHEET", 2)
    long_url = "http://a.test/" + "x" * 2100
    book, [notice] = write({"url": long_url}, {"url": "file:///notes"}, {}, {}, {})
    cells = book.active["A"][1:]
    assert [bool(cell.hyperlink) for cell in cells] == [False, False, True, True, False]
    assert (cells[0].value, cells[4].value) == (long_url, "http://a.test/4")
    assert "not clickable: 2;" in notice


def test_a_full_sheet_is_followed_by_another(monkeypatch):
    monkeypatch.setattr(xlsx, "ROWS_IN_A_SHEET", 3)
    book, _ = write({}, {}, {})
    assert [[cell.value[-1] for cell in sheet["A"]] for sheet in book] == [[*"l01"], [*"l2"]]
