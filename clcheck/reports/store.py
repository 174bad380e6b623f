"""Merges findings by id in temporary files, so that memory does not grow with their number."""

import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

from clcheck.reports import records

# A sighting's `place` is its rank above its offset in the spool, so the least place of an id
# is its first record at its gravest level, and ordering by place puts errors first.
_RANKS = {level: rank for rank, level in enumerate(records.LEVELS)}
_FILTERED = len(_RANKS)
_RANK_SHIFT = 56
_BATCH = 4096
_REMEMBERED = 16384
_NAMED_ORIGINS = 10

_TABLES = """
PRAGMA journal_mode = OFF;
PRAGMA temp_store = FILE;
PRAGMA cache_size = -8192;
CREATE TABLE sightings (id TEXT, place INTEGER, level TEXT, test BLOB, host BLOB);
CREATE TABLE counts (id TEXT, count INTEGER);
"""
_MERGE = """
CREATE TABLE findings AS
    SELECT min(place) AS place, id, max(sum(count), count(place)) AS count, count(place) > 1 AS repeated
    FROM (SELECT id, place, 0 AS count FROM sightings UNION ALL SELECT id, NULL, count FROM counts)
    GROUP BY id HAVING count(place);
CREATE TABLE origins (id TEXT, test BLOB, host BLOB, PRIMARY KEY (id, test, host)) WITHOUT ROWID;
INSERT OR IGNORE INTO origins
    SELECT id, test, host FROM sightings WHERE id IN (SELECT id FROM findings WHERE repeated);
"""


class FindingStore:
    """Call `add` for each record and `end_run` after each run; then `merge`; then `findings`."""

    def __init__(self) -> None:
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
        self._spooled = 0
        self._database = sqlite3.connect("")  # a temporary file
        self._database.executescript(_TABLES)
        self._pending: list[tuple[str, int, str, str | bytes, str | bytes]] = []
        self._places: dict[str, int] = {}  # recent ids, whose lines need not be spooled again
        self._stored = 0
        self._run_start = 0
        self._run_lines = dict.fromkeys(records.LEVELS, 0)

    def close(self) -> None:
        self._database.close()
        self._spool.close()

    def add(self, record: records.Violation, line: bytes, *, wanted: bool) -> None:
        rank = _RANKS[record.level] if wanted else _FILTERED
        place = self._places.get(record.id)
        if place is None or place >> _RANK_SHIFT > rank:
            place = self._places[record.id] = rank << _RANK_SHIFT | self._spooled
            if wanted:
                self._spooled += self._spool.write(line if line.endswith(b"\n") else line + b"\n")
        self._run_lines[record.level] += 1
        self._pending.append((record.id, place, record.level, _storable(record.test), _storable(record.host)))
        if len(self._pending) >= _BATCH:
            self._flush()

    def _flush(self) -> None:
        self._database.executemany("INSERT INTO sightings VALUES (?, ?, ?, ?, ?)", self._pending)
        self._stored += len(self._pending)
        self._pending.clear()
        if len(self._places) > _REMEMBERED:
            self._places.clear()

    def run_has(self, level: str, expected: int) -> bool:
        """Whether the current run logged just so many distinct findings at this level."""
        if self._run_lines[level] <= expected:
            return self._run_lines[level] == expected
        self._flush()
        query = "SELECT count(DISTINCT id) = ? FROM sightings WHERE rowid > ? AND level = ?"
        return bool(self._database.execute(query, (expected, self._run_start, level)).fetchone()[0])

    def end_run(self, counts: Iterator[Mapping[str, int]] | None) -> None:
        """Takes the run's occurrences from its summary or, lacking one, counts one for each line."""
        self._flush()
        if counts is None:
            self._database.execute("INSERT INTO counts SELECT id, 1 FROM sightings WHERE rowid > ?", (self._run_start,))
        for piece in counts or ():
            self._database.executemany("INSERT INTO counts VALUES (?, ?)", piece.items())
        self._run_start = self._stored
        self._run_lines = dict.fromkeys(records.LEVELS, 0)

    def merge(self) -> dict[str, int]:
        """Returns the number of distinct `errors`, `warnings` and `notes`, and of `filtered` findings."""
        self._database.executescript(_MERGE)
        names = [*(f"{level}s" for level in records.LEVELS), "filtered"]
        sums = ", ".join(f"count(*) FILTER (WHERE place >> {_RANK_SHIFT} = {rank})" for rank in range(len(names)))
        return dict(zip(names, self._database.execute(f"SELECT {sums} FROM findings").fetchone(), strict=True))

    def findings(self, level: str) -> Iterator[dict[str, Any]]:
        """The findings at or above `level`, gravest first and then in order of appearance."""
        query = "SELECT place, id, count, repeated FROM findings WHERE place < ? ORDER BY place"
        for place, key, count, repeated in self._database.execute(query, ((_RANKS[level] + 1) << _RANK_SHIFT,)):
            self._spool.seek(place % (1 << _RANK_SHIFT))
            finding = records.loads(self._spool.readline())
            finding["count"] = count
            for field in ("test", "host"):
                own = [finding[field]] if finding.get(field) else []
                finding[f"{field}s"], finding[f"{field}_count"] = (
                    self._origins(key, field) if repeated else (own, len(own))
                )
            yield finding

    def _origins(self, key: str, field: str) -> tuple[list[str], int]:
        """The first few names of the tests or hosts that had a finding, and the number of them all."""
        query = f"""
            SELECT CAST({field} AS BLOB) AS name, count(*) OVER () FROM origins WHERE id = ? AND {field} != ''
            GROUP BY name ORDER BY name LIMIT {_NAMED_ORIGINS}"""
        rows = self._database.execute(query, (key,)).fetchall()
        return [name.decode(errors="surrogatepass") for name, _ in rows], rows[0][1] if rows else 0


def _storable(text: str | None) -> str | bytes:
    """SQLite takes no lone surrogates as text, and takes bytes and None slowly."""
    if not text:
        return ""
    return text if text.isascii() else text.encode(errors="surrogatepass")
