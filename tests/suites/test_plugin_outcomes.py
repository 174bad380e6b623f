"""Which tests the pytest plugin fails, and what it shows there."""

import xml.etree.ElementTree as ElementTree

import pytest
from harness import CLCHECK, compile_c, read_records

OVERRUN = "error[constant-arg-size]"
with_and_without_xdist = pytest.mark.parametrize("workers", [[], ["-n2"]], ids=["alone", "xdist"])


def outcomes(project):
    """From the JUnit file: for each test, what became of it and the text that it shows."""
    found = {}
    for case in ElementTree.parse(project.path / "junit.xml").iter("testcase"):
        marks = [each for each in case if each.tag in ("failure", "error", "skipped")]
        found[case.get("name")] = (marks[0].tag, marks[0].text or "") if marks else ("passed", "")
    return found


def check(project, *arguments):
    result = project.pytest("--clcheck", "--junitxml=junit.xml", "--clcheck-log=log.jsonl", *arguments)
    return result, outcomes(project), read_records(project.path / "log.jsonl")


FAULTS = """
import multiprocessing, os, socket, subprocess, sys, threading, unittest
from unittest import mock
import gpu, pytest

@pytest.fixture
def faulty_setup():
    gpu.overrun()

@pytest.fixture
def faulty_teardown():
    yield
    gpu.overrun()

def test_clean_before(): gpu.score()

@pytest.mark.parametrize("turn", ["first", "second", "long" * 400], ids=str)
def test_same_line(turn):
    for _ in range(3):
        gpu.overrun()

def test_clean_between(): gpu.score()
def test_setup(faulty_setup): pass
def test_teardown(faulty_teardown): pass

def test_own_failure():
    gpu.overrun()
    assert "left" == "right"

@pytest.mark.xfail
def test_xfail():
    gpu.overrun()
    assert False

def test_skip():
    gpu.overrun()
    pytest.skip()

@pytest.mark.parametrize("turn", [1, 2])
def test_thread(turn):
    thread = threading.Thread(target=gpu.overrun)
    thread.start()
    thread.join()

def test_subprocess():
    subprocess.run([sys.executable, "-c", "import gpu; gpu.overrun()"], check=True)

def test_subprocess_with_its_own_environment():
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("CLCHECK", "LD_PRELOAD"))}
    subprocess.run([sys.executable, "-c", "import gpu; gpu.overrun()"], check=True, env=kept)

def test_spawned():
    process = multiprocessing.get_context("spawn").Process(target=gpu.overrun)
    process.start()
    process.join()

def test_emptied_environment():
    gpu.score()
    with mock.patch.dict(os.environ, clear=True):
        gpu.overrun()

def test_without_sockets(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    gpu.overrun()

class TestOld(unittest.TestCase):
    def test_unittest(self): gpu.overrun()

def test_warning(): gpu.doubtful()
def test_clean_after(): gpu.score()
"""


@with_and_without_xdist
def test_each_fault_fails_the_test_that_caused_it(project, workers):
    project.write(test_faults=FAULTS)
    result, tests, records = check(project, *workers)
    assert result.ret == 1
    assert len(tests) == 20
    for name, (outcome, text) in tests.items():
        if "clean" in name or name == "test_warning":
            assert outcome == "passed", name
        else:
            assert outcome == ("error" if name in ("test_setup", "test_teardown") else "failure"), name
            assert text.count(OVERRUN) == 1, name
            assert "gpu.py:" in text
            assert "_pytest" not in text
    assert "'left' == 'right'" in tests["test_own_failure"][1]
    result.stdout.fnmatch_lines(["*findings that fail no test*", "test_faults.py::test_warning", "warning?build-f*"])
    assert OVERRUN not in result.stderr.str()
    same = {each["test"]: each["id"] for each in records if "test_same_line" in (each.get("test") or "")}
    errors = [each for each in records if each.get("level") == "error" and each["test"] in same]
    assert len(errors) == 3
    assert len({each["id"] for each in errors}) == 1
    assert records[-1]["counts"][errors[0]["id"]] == 9


NATIVE_THREAD = """
#include "example.h"
#include <pthread.h>
static void *fault(void *unused) { clSetKernelArg(kernel_from("kernel void k(void) {}"), 0, 4, ""); return unused; }
void run(void) {
  pthread_t thread;
  if (!device) open_device();
  pthread_create(&thread, NULL, fault, NULL);
  pthread_join(thread, NULL);
}
"""


def test_the_same_fault_on_a_native_thread_fails_each_test(project):
    library = compile_c(project.path, NATIVE_THREAD, "-shared", "-fPIC")
    tests = "".join(f"def test_{each}(): ctypes.CDLL('{library}').run()\n" for each in "abc")
    project.write(test_native=f"import ctypes\n{tests}")
    _, tests, _ = check(project)
    assert [outcome for outcome, _ in tests.values()] == ["failure"] * 3


MARKED = """
import subprocess, sys
import gpu, pytest

pytestmark = pytest.mark.clcheck_ignore("build-failed")

@pytest.mark.clcheck_expect("constant-arg-size")
def test_expected(clcheck_findings):
    assert clcheck_findings == []
    gpu.overrun()
    (finding,) = clcheck_findings
    assert (finding.kernel, finding.arg, finding.actual - finding.limit) == ("score", "table", 4)
    assert finding.place.file == gpu.__file__

@pytest.mark.clcheck_expect("constant-arg-size")
def test_expected_of_subprocess():
    subprocess.run([sys.executable, "-c", "import gpu; gpu.overrun()"], check=True)

@pytest.mark.clcheck_ignore("constant-*")
class TestIgnored:
    def test_broken(self): gpu.overrun()
    def test_kept(self): gpu.score()

def test_ignored_by_module(): gpu.doubtful()

def test_captured(clcheck_findings):
    from clcheck.testing import capture
    with capture(ignore="constant-arg-size") as inner:
        gpu.overrun()
    assert inner.rules == clcheck_findings.rules == ["constant-arg-size"]
"""


@with_and_without_xdist
def test_markers_also_hold_for_the_log_and_the_exit_status(project, workers):
    project.write(test_marked=MARKED)
    result, _, records = check(project, "--strict-markers", "-Werror::pytest.PytestWarning", *workers)
    result.assert_outcomes(passed=6)
    assert result.ret == 0
    assert (records[-1]["errors"], records[-1]["warnings"]) == (0, 0)
    assert records[-1]["suppressed"] >= 5
    assert project.run(*CLCHECK, "report", "log.jsonl", "--fail-on=warning").ret == 0


def test_markers_cover_only_their_own_test_and_rule(project):
    project.write(
        test_marked="""
        import gpu, pytest
        from clcheck.testing import capture
        ignore, expect = pytest.mark.clcheck_ignore, pytest.mark.clcheck_expect

        @pytest.mark.parametrize("n", [pytest.param(1, marks=ignore("constant-arg-size")), 2,
                                       pytest.param(3, marks=expect("constant-arg-size"))])
        def test_shared(n): gpu.overrun()

        @ignore("work-group-size")
        def test_other_rule(): gpu.overrun()

        def test_capture_only_watches():
            with capture():
                gpu.overrun()

        @expect("constant-arg-size", "work-group-size")
        def test_missing(): gpu.overrun()

        @expect("constant-arg-size")
        def test_skipped(): pytest.skip()

        @ignore("constant-arg-sise")
        def test_misspelt(): pass

        @expect
        def test_bare(): pass
        """
    )
    result, tests, _ = check(project)
    assert result.ret == 1
    assert [tests[f"test_shared[{n}]"][0] for n in (1, 2, 3)] == ["passed", "failure", "passed"]
    assert OVERRUN in tests["test_other_rule"][1]
    assert OVERRUN in tests["test_capture_only_watches"][1]
    assert tests["test_missing"] == ("failure", "clcheck_expect: the test did not break the rule work-group-size")
    assert tests["test_skipped"][0] == "skipped"
    assert "unknown rule 'constant-arg-sise'; did you mean 'constant-arg-size'" in tests["test_misspelt"][1]
    assert "clcheck_expect takes the names of rules" in tests["test_bare"][1]


@pytest.mark.skipif(pytest.version_tuple < (9,), reason="subtests came with pytest 9")
def test_a_subtest_has_its_own_findings_and_need_not_meet_the_expectation(project):
    project.write(
        test_parts="""
        import gpu, pytest

        @pytest.mark.clcheck_expect("build-failed")
        def test_parts(subtests):
            with subtests.test("clean"): gpu.score()
            with subtests.test("faulty"): gpu.overrun()
            gpu.doubtful()
        """
    )
    result = project.pytest("--clcheck")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["SUBFAILED?faulty?*constant-arg-size*"])
    result.stdout.no_fnmatch_line("SUBFAILED?clean*")
    assert "did not break" not in result.stdout.str()


@with_and_without_xdist
def test_a_fault_on_import_is_an_error_of_that_module(project, workers):
    project.write(test_early="import gpu\ngpu.overrun()\ndef test_it(): pass", test_other="def test_fine(): pass")
    result, tests, _ = check(project, "--continue-on-collection-errors", *workers)
    assert result.ret == 1
    assert tests["test_fine"][0] == "passed"
    assert tests["test_early"][0] == "error"
    assert OVERRUN in tests["test_early"][1]


@pytest.mark.parametrize("arguments", [[], ["-n2"], ["--no-summary"]], ids=["alone", "xdist", "no-summary"])
def test_a_fault_in_a_conftest_fails_the_session(project, arguments):
    project.write(conftest="import gpu\ngpu.overrun()", test_it="def test_fine(): pass")
    result = project.pytest("--clcheck", *arguments)
    assert result.ret == 1
    assert (result.stdout.str() + result.stderr.str()).count(OVERRUN) == 1


def test_a_process_that_outlives_its_test_is_not_covered_by_that_test_nor_blames_another(project):
    project.write(
        test_late="""
        import subprocess, sys, pytest
        servers = []

        @pytest.mark.clcheck_ignore("constant-arg-size")
        def test_starts():
            code = "import gpu; input(); gpu.overrun()"
            servers.append(subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE))

        def test_later(): servers[0].communicate(b"go\\n")
        """
    )
    result = project.pytest("--clcheck")
    result.assert_outcomes(passed=2)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*failures outside any test*", "error?constant-arg-size?*"])


CRASH = "import gpu, os\ndef test_crash():\n    gpu.overrun()\n    os.kill(os.getpid(), 9)"


def test_a_finding_is_shown_when_pytest_dies(project):
    project.write(test_crash=CRASH)
    result = project.pytest("--clcheck")
    assert result.ret == 128 + 9
    assert result.stderr.str().count(OVERRUN) == 1


def test_a_finding_is_shown_in_the_test_that_killed_a_worker(project):
    project.write(test_crash=CRASH)
    result, tests, _ = check(project, "-n1")
    assert result.ret == 1
    assert "crashed" in tests["test_crash"][1]
    assert OVERRUN in tests["test_crash"][1]


def test_a_finding_may_be_larger_than_a_message(project):
    project.write(
        long_rule="""
        from clcheck.plugin import Launch, Problem, rule

        @rule("wordy", on=Launch)
        def wordy(launch):
            yield Problem("\\x1b[2Jwordy", detail="\\u00e9" * 300_000)
        """,
        test_it="""
        import gpu

        def test_it(clcheck_findings):
            gpu.score()
            assert len(clcheck_findings[0].record["detail"]) == 300_000
        """,
    )
    result, tests, _ = check(project, "--clcheck-plugin=long_rule.py")
    assert tests["test_it"][1].startswith("error[wordy]: \\x1b[2Jwordy")
    assert "\x1b" not in result.stdout.str()
