"""Bring a job's tables up to date, one step for each format. New jobs are made through them too.

The caller holds one transaction around all of it, so that a kill leaves the job as it was.
"""

import json
import re
import zlib
from importlib import resources
from typing import Any

import msgpack

from focused.extract import Document
from focused.extract.likeness import Content
from focused.net.urls import hash_of, key_of
from focused.store.bodies import Bodies, Reply
from focused.store.database import FORMAT, Database
from focused.store.entry import State
from focused.store.facts import read_fact
from focused.store.pages import Pages
from focused.store.pickles import converted_request
from focused.store.verdicts import Verdicts
from focused.verdict import IN_FARM, IN_TRAP, Judge, Judgment, Rules

_FIELDS_FROM_FORMAT_3 = ("mark", "reason", "evidence", "license", "reserved")
_ROWS_AT_ONCE = 1000


def script(name: str) -> str:
    """Return one of the store's SQL files, with the number for each `{State.NAME}`."""
    text = resources.files("focused.store").joinpath(name).read_text("utf-8")
    return re.sub(r"\{State\.(\w+)\}", lambda name: str(State[name[1]].value), text)


def upgrade(database: Database, found: int) -> None:
    """Take tables from a format to the present one."""
    for number in range(found + 1, FORMAT + 1):
        database.run_script(script(f"format_{number}.sql"))
    if found < 2:
        _fill_in_links(database)
    if found < 3:
        _move_bodies(database)
        _note_why_it_stopped(database)
        _convert_requests(database)
        _keep_amendments_alone(database)
        _date_marks(database)
        _derive_verdicts(database)
        _carry_over_traps(database)
        _rebuild_bands(database)


def _fill_in_links(database: Database) -> None:
    """Format 1 kept neither the text of a page's links nor which of them were `nofollow`.

    The frontier has the text of those that were followed. If the crawl met any `nofollow` link,
    the others are all taken for such.
    """
    met_nofollow = database.run("SELECT 1 FROM counts WHERE name = 'skipped/nofollow'")
    for (page,) in database.run("SELECT page FROM contents WHERE links != '[]'"):
        [(links,)] = database.run("SELECT links FROM contents WHERE page = ?", [page])
        urls = [(url, key_of(url)) for url in json.loads(links)]
        condition, value = database.among("key", [key for _, key in urls])
        query = f"SELECT key, anchor FROM links WHERE {condition}"
        known: dict[int, str] = dict(database.run(query, [value]))
        anchors = [known.get(key, "") for _, key in urls]
        nofollow = [url for url, key in urls if met_nofollow and key not in known]
        database.run(
            "UPDATE contents SET anchors = ?, nofollow_links = ? WHERE page = ?",
            [json.dumps(anchors), json.dumps(nofollow), page],
        )


def _move_bodies(database: Database) -> None:
    """Format 2 kept them in `contents`, compressed by zlib."""
    query = "SELECT key, id FROM pages JOIN contents ON page = id WHERE reply IS NOT NULL"
    for key, page in database.run(query):
        [(packed,)] = database.run("SELECT reply FROM contents WHERE page = ?", [page])
        Bodies(database).put(key, Reply(*msgpack.unpackb(zlib.decompress(packed))))
    database.run("ALTER TABLE contents DROP COLUMN reply")
    # It listed only the settings that were on, since all were off by default.
    settings = dict.fromkeys(_fact(database, "settings", []), True)
    database.run("UPDATE facts SET value = ? WHERE name = 'settings'", [msgpack.packb(settings)])


def _note_why_it_stopped(database: Database) -> None:
    """Format 1 had no table of runs, and kept the last one's reason as a fact."""
    database.run(
        "UPDATE runs SET reason = ? WHERE ended != '' AND reason = ''",
        [_fact(database, "stop_reason", "")],
    )


def _convert_requests(database: Database) -> None:
    """Formats 1 and 2 pickled what a request held beyond its URL."""
    query = "SELECT id, request FROM links WHERE id > ? AND request IS NOT NULL ORDER BY id LIMIT ?"
    last = -1
    while rows := database.run(query, [last, _ROWS_AT_ONCE]):
        converted = [(converted_request(pickled), number) for number, pickled in rows]
        database.run_many("UPDATE links SET request = ? WHERE id = ?", converted)
        last = rows[-1][0]


def _keep_amendments_alone(database: Database) -> None:
    """Format 2 kept the whole item that a user's pipelines had changed."""
    pages = Pages(database)
    ids = [page for (page,) in database.run("SELECT page FROM contents WHERE amended IS NOT NULL")]
    for record in pages.by_ids(ids):
        item, record.amended = dict(record.amended or {}), None
        item.pop("mark", None)
        newer = {name: value for name, value in record.fields().items() if name not in item}
        item |= {name: newer[name] for name in _FIELDS_FROM_FORMAT_3 if name in newer}
        pages.amend(record.key, record.amendment(item))


def _date_marks(database: Database) -> None:
    """Format 2 did not note under which of a job's topics a mark was made."""
    database.run(
        "UPDATE judgments SET question = (SELECT CAST(count(*) + 1 AS text) FROM earlier_topics "
        "WHERE replaced_at < judged_at) WHERE judge = 'mark'"
    )


def _derive_verdicts(database: Database) -> None:
    verdicts = Verdicts(database)
    kinds = re.findall(r"\w+", _fact(database, "arguments", {}).get("kinds", "").lower())
    verdicts.write_rules(Rules(sorted({*kinds}) or ["content"]))
    traps = _fact(database, "traps", {})
    in_farms = {*traps.get("farms", {}).get("pages", ())}
    for key, url in traps.get("demoted", {}).items():
        if (stored := verdicts.judgments([key])[key].get(Judge.SCORER)) and not stored.passes:
            on_topic = Judgment(True, "on topic", stored.confidence)
            trap = IN_FARM if hash_of(url) in in_farms else IN_TRAP
            verdicts.write(key, {Judge.SCORER: on_topic, Judge.TRAP: trap})
    for _ in verdicts.settle(verdicts.keys_within(None)):
        pass
    database.run(
        "UPDATE counts SET value = (SELECT coalesce(sum(relevant), 0) FROM pages) "
        "WHERE name = 'relevant'"
    )
    database.run(
        "INSERT INTO counts SELECT 'relevant', sum(relevant) FROM pages WHERE relevant = 1 "
        "GROUP BY relevant ON CONFLICT (name) DO NOTHING"
    )


def _carry_over_traps(database: Database) -> None:
    """Link farms are known as before. Other traps are found anew, by other patterns of URLs."""
    farms = _fact(database, "traps", {}).get("farms", {}).get("vocabularies", [])
    kept = msgpack.packb({"farms": farms})
    database.run("UPDATE facts SET value = ? WHERE name = 'traps'", [kept])


def _rebuild_bands(database: Database) -> None:
    """Formats 1 and 2 found copies by MinHash."""
    database.run("DELETE FROM bands")
    query = (
        "SELECT id, url, canonical, title, text FROM pages JOIN contents ON page = id "
        "WHERE id > ? ORDER BY id LIMIT ?"
    )
    last = -1
    while rows := database.run(query, [last, _ROWS_AT_ONCE // 10]):
        bands = {
            (band, page)
            for page, url, canonical, title, text in rows
            for band in Content(Document(url, title, text=text, canonical=canonical)).bands
        }
        database.run_many("INSERT INTO bands (band, page) VALUES (?, ?)", sorted(bands))
        last = rows[-1][0]


def _fact(database: Database, name: str, default: Any) -> Any:
    return read_fact(database, name) or default
