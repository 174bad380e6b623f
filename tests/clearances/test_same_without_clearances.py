"""The fast path changes nothing that a user can see."""

import os
from pathlib import Path

import pytest
from harness import check, compile_c, write_target

STEPS = 1200
SEEDS = range(1, 1 + int(os.environ.get("CLCHECK_TEST_SEEDS", "3")))
ENVIRONMENT = {"POCL_DEVICES": "basic", "POCL_WORK_GROUP_SPECIALIZATION": "0"}
LIMITS = {
    "max_constant_buffer_size": 1024,
    "max_constant_args": 2,
    "max_work_group_size": 16,
    "max_work_item_sizes": [16, 2, 1],
    "local_mem_size": 512,
}
# Looks at nothing, so it leaves the clearances as they are; the length of its file is the number of questions.
COUNTING_PLUGIN = """
from clcheck.plugin import rule
tally = open("questions", "wb", buffering=0)

@rule("count-questions")
def count(call):
    tally.write(b".")
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_c(tmp_path_factory.mktemp("random"), Path(__file__).with_name("random_calls.c").read_text())


def observe(folder, command, *options):
    Path(folder, "count.py").write_text(COUNTING_PLUGIN)
    run = check(folder, command, write_target(folder, **LIMITS), "--plugin=count.py", *options, env=ENVIRONMENT)
    passing = ("timestamp", "pid", "related")
    records = [{key: value for key, value in each.items() if key not in passing} for each in run.records]
    return run, records, Path(folder, "questions").stat().st_size


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("lawless", "option"), [("1", "--on-violation=block"), ("0", "--leaks")])
def test_findings_counts_and_results_are_the_same(tmp_path, program, seed, lawless, option):
    command = [program, str(seed), str(STEPS), lawless]
    slow, expected, calls = observe(tmp_path, command, option, "--no-clearances")
    fast, records, questions = observe(tmp_path, command, option)
    assert slow.status == fast.status == 1, slow.stderr
    assert fast.stdout == slow.stdout
    assert records == expected
    # The comparison means something only if faults repeat and most calls are cleared.
    assert len(set(fast.rules)) >= 6
    assert max(fast.summary["counts"].values()) > 10
    assert questions < calls / 3
