"""The stored judgments and rules, and the verdicts that follow from them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict

import msgpack

from focused.net.urls import is_within
from focused.store.database import Database
from focused.store.facts import write_facts
from focused.store.record import FACTS, Record, timestamp
from focused.utils.steps import in_parts
from focused.verdict import MARK_OF, Facts, Judge, Judgment, Rules, Verdict, verdict_on

_PAGES_AT_ONCE = 500
_JUDGMENT = ", ".join(Judgment._fields)
_KEEP = (
    f"INSERT INTO judgments (key, judge, judged_at, {_JUDGMENT}) VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
    f"ON CONFLICT (key, judge) DO UPDATE SET judged_at = excluded.judged_at, "
    + ", ".join(f"{name} = excluded.{name}" for name in Judgment._fields)
)
_SETTLE = f"UPDATE pages SET {', '.join(f'{name} = ?' for name in Verdict._fields)} WHERE key = ?"


class Verdicts:
    """Anyone may read. To write, give `Store.apply` a `Change`, which keeps counts and log."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def rules(self) -> Rules:
        rows = self._database.run(
            "SELECT value, host FROM facts LEFT JOIN blocked ON 1 = 1 WHERE name = 'rules'"
        )
        return Rules(**msgpack.unpackb(rows[0][0]), blocked={host for _, host in rows if host})

    def judgments(self, keys: Iterable[int]) -> defaultdict[int, dict[Judge, Judgment]]:
        """Return what each judge has found of each of these pages."""
        condition, value = self._database.among("key", keys)
        found: defaultdict[int, dict[Judge, Judgment]] = defaultdict(dict)
        query = f"SELECT key, judge, {_JUDGMENT} FROM judgments WHERE {condition}"
        for key, judge, passes, *rest in self._database.run(query, [value]):
            found[key][Judge(judge)] = Judgment(None if passes is None else bool(passes), *rest)
        return found

    def urls_judged(self, judge: Judge) -> list[tuple[int, str]]:
        """Return the key and URL of each page that a judge has judged."""
        query = "SELECT key, url FROM judgments JOIN pages USING (key) WHERE judge = ?"
        return self._database.run(query, [judge.value])

    def marks(self, *, of_present_topic: bool = False) -> dict[int, str]:
        """Return each marked page's key with `yes` or `no`, oldest first. Empty is taken back.

        With `of_present_topic`, a mark that was made under an earlier one counts as taken back.
        """
        query = (
            "SELECT key, passes, question FROM judgments WHERE judge = 'mark' "
            "ORDER BY judged_at, key"
        )
        rows = self._database.run(query)
        topic = self._topic_number() if rows and of_present_topic else None
        return {key: MARK_OF[passes] if topic in (None, of) else "" for key, passes, of in rows}

    def _topic_number(self) -> str:
        """Return the `question` of a mark that is made now. The job's first topic is "1"."""
        return str(self._database.run("SELECT count(*) + 1 FROM earlier_topics")[0][0])

    def failed_by_site(self, judge: Judge) -> Counter[str]:
        """Count the pages that a judge has failed."""
        query = (
            "SELECT site, count(*) FROM judgments JOIN pages ON pages.key = judgments.key "
            "WHERE judge = ? AND passes = 0 GROUP BY site"
        )
        return Counter(dict(self._database.run(query, [judge.value])))

    def awaiting_pipelines(self, keys: Iterable[int] | None = None) -> set[int]:
        """Return those of these pages, or of all, whose items have not been through pipelines."""
        query = "SELECT key FROM judgments WHERE judge = 'pipeline' AND passes IS NULL"
        if keys is None:
            return {key for (key,) in self._database.run(query)}
        condition, value = self._database.among("key", keys)
        return {key for (key,) in self._database.run(f"{query} AND {condition}", [value])}

    def write_rules(self, rules: Rules) -> None:
        """Store all but the blocked hosts, which change one by one."""
        stated = {name: value for name, value in asdict(rules).items() if name != "blocked"}
        write_facts(self._database, {"rules": stated})

    def write_blocks(self, hosts: Mapping[str, bool]) -> None:
        for host, is_blocked in sorted(hosts.items()):
            if is_blocked:
                insert = "INSERT INTO blocked VALUES (?, ?) ON CONFLICT DO NOTHING"
                self._database.run(insert, [host, timestamp()])
            else:
                self._database.run("DELETE FROM blocked WHERE host = ?", [host])

    def write(self, key: int, judgments: Mapping[Judge, Judgment | None]) -> None:
        """Store some judges' judgments of a page. None withdraws one."""
        now = timestamp()
        for judge, judgment in judgments.items():
            if judgment is None:
                delete = "DELETE FROM judgments WHERE key = ? AND judge = ?"
                self._database.run(delete, [key, judge.value])
            else:
                if judge is Judge.MARK:
                    judgment = judgment._replace(question=self._topic_number())
                passes = None if judgment.passes is None else int(judgment.passes)
                self._database.run(_KEEP, [key, judge.value, now, passes, *judgment[1:]])

    def start_afresh(self, record: Record) -> None:
        """Store the judgments of a page's new content, and give the record its verdict.

        Of the earlier judgments only the user's mark stays.
        """
        earlier = self.judgments([record.key])[record.key]
        mark = {Judge.MARK: earlier.pop(Judge.MARK)} if Judge.MARK in earlier else {}
        record.judgments.pop(Judge.MARK, None)
        self.write(record.key, {**dict.fromkeys(earlier), **record.judgments})
        record.judgments |= mark
        record.settle(self.rules())

    def keys_within(self, hosts: Collection[str] | None) -> list[int]:
        """Return the keys of the pages at these hosts and their subdomains, or of all pages."""
        rows = self._database.run("SELECT key, site FROM pages")
        return [key for key, site in rows if hosts is None or is_within(site, hosts)]

    def settle(self, keys: Collection[int]) -> Iterator[tuple[int, int]]:
        """Derive these pages' verdicts anew, and store them.

        Yield the key of each page whose verdict changed, and what that adds to the relevant ones.
        """
        database = self._database
        for batch in in_parts(sorted(keys), _PAGES_AT_ONCE):
            condition, value = database.among("key", batch)
            # The rows are locked first, so that two workers see each other's judgments.
            rows = database.run(
                f"SELECT key, {', '.join((*FACTS, *Verdict._fields))} FROM pages "
                f"WHERE {condition} ORDER BY key {database.row_lock}",
                [value],
            )
            judgments, rules = self.judgments(batch), self.rules()
            for key, *columns in rows:
                old = Verdict(*columns[len(FACTS) :])
                new = verdict_on(Facts(judgments[key], *columns[: len(FACTS)]), rules)
                if new != old:
                    database.run(_SETTLE, [int(new.relevant), *new[1:], key])
                    yield key, new.relevant - old.relevant
