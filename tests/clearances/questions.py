"""Counts the calls that reach the checker."""

from collections import Counter
from pathlib import Path

from harness import check

PLUGIN = """
from clcheck.model.opencl import function_numbered
from clcheck.plugin import rule
from clcheck.runner.judge import Judge

answer, tally = Judge.answer, open("questions", "w", buffering=1)

def counting(judge, thread, process):
    print(function_numbered(thread.question.function).name, file=tally)
    answer(judge, thread, process)

Judge.answer = counting

@rule("no-rule")
def no_rule(call):
    pass
"""


def check_and_count(folder, command, *options, **keywords):
    """The run, and its questions by function."""
    Path(folder, "count.py").write_text(PLUGIN)
    run = check(folder, command, "--plugin=count.py", *options, **keywords)
    assert run.summary["failures"] == [], run.stderr
    return run, Counter(Path(folder, "questions").read_text().split())
