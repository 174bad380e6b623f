import json
import random
import tracemalloc
from collections import Counter

import pytest
from reports.sample_logs import device, encode, kernel, run, violation

from clcheck.reports import records, store
from clcheck.reports.merge import merge_logs


@pytest.fixture
def small_buffers(monkeypatch):
    monkeypatch.setattr(store, "_BATCH", 3)
    monkeypatch.setattr(store, "_REMEMBERED", 4)
    monkeypatch.setattr(records, "_COUNTS_PIECE", 32)


@pytest.mark.parametrize("seed", range(25))
def test_merging_agrees_with_a_plain_model(log, small_buffers, seed):
    chance = random.Random(seed)
    runs, counts, gravest, tests = [], Counter(), {}, {}
    for _ in range(chance.randint(1, 5)):
        lines, own_counts = [], {}
        for key in chance.sample("0123456789abcdef", chance.randint(0, 12)):
            rank = chance.randrange(3)
            names = chance.sample(["one", "twö", "thr\udce9e"], chance.randint(1, 3))
            lines += [violation(key, level=records.LEVELS[rank], test=name) for name in names]
            own_counts[key] = len(names) + chance.randrange(2**40)
            gravest[key] = min(rank, gravest.get(key, rank))
            tests.setdefault(key, set()).update(names)
        chance.shuffle(lines)
        runs.append(encode(run(*lines, counts=own_counts)))
        counts.update(own_counts)
    for paths in ([log(each) for each in runs], [log(b"\xef\xbb\xbf".join(runs))]):
        with merge_logs(paths) as merged:
            found = [(records.LEVELS.index(f["level"]), f["id"], f["count"], f["tests"]) for f in merged.findings()]
        assert sorted(found) == sorted((gravest[key], key, counts[key], sorted(tests[key])) for key in counts)
        assert found == sorted(found, key=lambda each: each[0])
        assert merged.summary["complete"]
        assert merged.listed == len(counts)
        assert merged.exit_status == (0 in gravest.values())


def test_memory_does_not_grow_with_the_findings(log, monkeypatch):
    monkeypatch.setattr(store, "_BATCH", 100)
    monkeypatch.setattr(store, "_REMEMBERED", 100)

    def peak(runs):
        path = log(b"".join(encode(run(*(violation(f"{r}-{n}") for n in range(500)))) for r in range(runs)))
        tracemalloc.start()
        try:
            with merge_logs([path]) as merged:
                assert sum(1 for _ in merged.findings()) == 500 * runs
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(20) < 1.5 * peak(2)


def test_ranks_add_up(log, report):
    logs = [
        log(run(violation(host=f"node{rank:02}"), kernel("k", device("a")), unused_suppressions=["x", "y"]))
        for rank in range(11)
    ]
    tighter = kernel("k", device("a", "work-group-size", limit=128), device("b"), peak=200)
    logs.append(log(run(tighter, unused_suppressions=["y"], exit_status=139)))
    merged = json.loads(report(*logs, f"./{logs[0]}", "--format", "json")[1])
    assert merged["summary"]["launches"] == 60
    assert merged["summary"]["unused_suppressions"] == ["y"]
    assert merged["summary"]["endings"] == ["1 run ended with exit status 139"]
    assert merged["kernels"] == [{**tighter, "launches": 24}]
    assert [(each["count"], each["host_count"]) for each in merged["findings"]] == [(11, 11)]
    assert "node09 and 1 more" in report(*logs)[1]


def test_a_cut_log_counts_its_lines(log):
    with merge_logs([log([violation()]), log(run(violation(), counts={"a1": 10}))]) as merged:
        assert [each["count"] for each in merged.findings()] == [11]


@pytest.mark.parametrize(
    "content",
    [
        encode([violation(level="warning")]) + encode(run()),
        encode([violation()])[:-30] + encode(run(violation("b2"))),
        encode(run(violation())[1:]),
        encode(run()) + encode([kernel("k")]),
        encode(run()) + b"\0" * 64,
    ],
    ids=["cut between lines", "cut in a line", "head removed", "second run cut", "zeros after a crash"],
)
def test_a_gap_anywhere_in_a_file_is_noticed(log, content):
    with merge_logs([log(content)]) as merged:
        assert merged.exit_status == 2
