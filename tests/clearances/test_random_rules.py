"""Whatever a rule does with a call's numbers, a clearance gives the answer that plain integers give."""

import random
from pathlib import Path

import pytest
from harness import check, compile_main

EDGES = [0, 1, 2, 3, 7, 8, 100, 2**32, 2**63, 2**64 - 2, 2**64 - 1]
CALLS, RULES = 1500, 4
# A NULL destination has the driver refuse each read before it looks at the range.
BODY = """
cl_mem buffer = buffer_of(64);
for (size_t x, y; scanf("%zu %zu", &x, &y) == 2;)
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, x, y, NULL, 0, NULL, NULL);
"""
RULE = """
@rule("random-{0}", on=Transfer)
def rule_{0}(call):
    x, y = call["offset"], call["size"]
    if {1}:
        yield Problem("it holds")
"""


def expression(chance, depth):
    if not depth:
        return chance.choice(["x", "y", "x", "y", str(chance.choice(EDGES))])
    left, right = expression(chance, depth - 1), expression(chance, chance.randrange(depth))
    forms = ["({} + {})", "({} - {})", "({} * {})"] * 3
    forms += ["({} // ({} or 1))", "({} % ({} or 1))", "({} & {})", "({} | {})", "min({}, {})", "max({}, {})"]
    return chance.choice(forms).format(left, right)


def condition(chance):
    other = chance.choice([expression(chance, 1), "0", "0", "2**64 - 1", "2**64", str(chance.choice(EDGES))])
    return f"{expression(chance, chance.randint(1, 2))} {chance.choice(['<', '<=', '==', '!=', '>', '>='])} {other}"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_main(tmp_path_factory.mktemp("reads"), BODY)


@pytest.mark.parametrize("seed", range(12))
def test_counts_are_those_of_plain_integers(tmp_path, program, seed):
    chance = random.Random(seed)
    conditions = [condition(chance) for _ in range(RULES)]
    calls = [[chance.choice([chance.randrange(12), chance.choice(EDGES)]) for _ in "xy"] for _ in range(CALLS)]
    rules = "".join(RULE.format(*each) for each in enumerate(conditions))
    Path(tmp_path, "rules.py").write_text(f"from clcheck.plugin import Problem, Transfer, rule\n{rules}")
    run = check(tmp_path, program, "--plugin=rules.py", input="".join(f"{x} {y}\n" for x, y in calls))
    counts = {each["rule"]: run.summary["counts"][each["id"]] for each in run.violations}
    for number, text in enumerate(conditions):
        holds = eval(f"lambda x, y: {text}")
        assert counts.get(f"random-{number}", 0) == sum(holds(*each) for each in calls), text
