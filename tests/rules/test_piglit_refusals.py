"""piglit's API tests make invalid calls on purpose. `pytest -s` prints the figures in docs/comparison.md."""

import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from harness import TIMEOUT, check, compile_c, require

from clcheck.model.opencl import NUMBERS, function_numbered

# Sits between the program and clcheck. It logs each call's status, and has its findings labelled with its number.
RECORDER = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
static int depth, calls;
static long forward(const char *name, int status_at, long *w) {
  long (*next)() = dlsym(RTLD_NEXT, name);
  char number[16];
  int own = 0, *status = status_at >= 0 && w[status_at] ? (int *)w[status_at] : &own;
  if (status_at >= 0) w[status_at] = (long)status;
  if (!depth++) sprintf(number, "%d", ++calls), setenv("CLCHECK_SCOPE", number, 1);
  long result = next(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13]);
  if (--depth) return result;
  FILE *log = fopen("calls.txt", "a");
  fprintf(log, "%d %s %d\n", calls, name, status_at >= 0 ? *status : (int)result);
  fclose(log);
  return result;
}
"""
NO_STATUS = "clGetExtensionFunctionAddress.*|clSVM.*"
QUERIES_AND_BUILDS = r"clGet\w+Info|cl(Build|Compile|Link)Program"
EXPECTS_NO_ARGUMENT_INFORMATION = "cl-api-get-kernel-arg-info"


@pytest.fixture
def programs():
    require("piglit")
    folder = next(Path("/usr/lib").glob("*/piglit/bin"))
    return sorted([*folder.glob("cl-api-*"), *folder.glob("cl-custom-*")])


@pytest.fixture
def recorder(tmp_path):
    source = RECORDER
    for function in map(function_numbered, NUMBERS.values()):
        if function.types and not re.fullmatch(NO_STATUS, function.name):
            words = [f"w{index}" for index in range(len(function.types))]
            status_at = len(words) - 1 if "errcode_ret" in function.types else -1
            source += f"long {function.name}(long {', long '.join(words)}) {{"
            source += f" return forward(__func__, {status_at}, (long[14]){{{', '.join(words)}}}); }}\n"
    return compile_c(tmp_path, source, "-shared", "-fPIC", "-std=gnu11", name="recorder.c", libraries=["-ldl"])


def recorded_calls(folder):
    log = folder / "calls.txt"
    calls = [line.split() for line in log.read_text().splitlines()]
    log.unlink()
    return [(number, name, int(status)) for number, name, status in calls]


def verdict(output):
    return re.findall(r'PIGLIT: \{"result": "(\w+)"', output)


def test_every_refusal_has_a_finding_and_most_have_a_rule(tmp_path, programs, recorder):
    tally, by_rule, accepted = Counter(), Counter(), Counter()
    for program in programs:
        command = ["sh", "-c", 'LD_PRELOAD="$0:$LD_PRELOAD" exec "$1"', recorder, program]
        bare = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=TIMEOUT)
        bare_calls = recorded_calls(tmp_path)
        run = check(tmp_path, command, "--no-clearances", "--quiet")
        calls = recorded_calls(tmp_path)
        assert not run.summary["failures"]
        if program.name != EXPECTS_NO_ARGUMENT_INFORMATION:
            assert (verdict(run.stdout), calls) == (verdict(bare.stdout), bare_calls), program.name
        findings = defaultdict(list)
        for each in run.violations:
            findings[each["test"]].append(each)
        for number, name, status in calls:
            rules = {each["rule"] for each in findings[number]}
            if status:
                assert rules, f"{name} returned {status} in {program.name}"
                assert rules == {"api-error"} or "api-error" not in rules
                kind = "queries and builds" if re.fullmatch(QUERIES_AND_BUILDS, name) else "others"
                tally[kind, "api-error" if "api-error" in rules else "a rule"] += 1
                by_rule.update(rules)
            else:
                accepted.update((program.name, each["level"], each["message"]) for each in findings[number])
    print(f"\n{len(programs)} programs; refused calls, by what explains them:", *sorted(tally.items()), sep="\n")
    print("by rule:", dict(by_rule.most_common()))
    print("findings on calls that the driver accepts:", *accepted.items(), sep="\n")
    assert tally["others", "a rule"] >= 4 * tally["others", "api-error"]
    assert tally["others", "a rule"] > 100
    assert not accepted
