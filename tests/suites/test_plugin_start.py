"""How the pytest plugin gets pytest under clcheck, and the exit status."""

import json
import shutil
import subprocess
import sys

import pytest
from harness import CLCHECK, PYTEST, ROOT, TIMEOUT, write_target

ONE_OF_EACH = """
import gpu
def test_clean(): gpu.score(1024)
def test_overrun(): gpu.overrun()
def test_doubtful(): gpu.doubtful()
"""


def test_does_nothing_until_asked(project):
    project.write(
        test_it="""
        import gpu, os, sys, pytest

        @pytest.mark.clcheck_expect("work-group-size")
        def test_untouched():
            gpu.overrun()
            assert [name for name in sys.modules if name.startswith("clcheck")] == ["clcheck", "clcheck.pytest_plugin"]
            assert not [name for name in os.environ if name.startswith("CLCHECK") and "_TEST_" not in name]

        def test_needs_it(clcheck_findings): pass
        """
    )
    result = project.pytest("--strict-markers")
    result.assert_outcomes(passed=1, skipped=1)
    assert result.ret == 0


@pytest.mark.parametrize(
    "command",
    [
        [PYTEST, "--clcheck"],
        [PYTEST, "-o", "clcheck=true"],
        ["env", "PYTEST_ADDOPTS=--clcheck", PYTEST],
        [sys.executable, "-Impytest", "--clcheck"],
        [*CLCHECK, "run", PYTEST, "--clcheck"],
        [*CLCHECK, "run", "env", "-uCLCHECK_CHANNEL", "-uLD_PRELOAD", PYTEST, "--clcheck"],
        ["env", "CLCHECK_CHANNEL=gone", PYTEST, "--clcheck"],
        ["env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", PYTEST, "-p", "clcheck.pytest_plugin", "--clcheck"],
    ],
    ids=["script", "ini", "addopts", "isolated", "under-run", "behind-a-filter", "leftover-variable", "named-plugin"],
)
def test_every_way_of_asking(project, command):
    project.write(test_it=ONE_OF_EACH)
    result = project.run(*command)
    result.assert_outcomes(passed=2, failed=1)
    assert result.ret == 1
    assert result.stderr.str().count("clcheck: 1 error and 1 warning") == 1


def test_the_restart_keeps_the_interpreter_as_it_was_and_runs_a_conftest_once(project):
    project.write(
        conftest="open('imports', 'a').write('x')",
        structlog="raise ImportError('a module of the project has reached the checker')",
        test_it="""
        import gpu, os, sys
        def test_flags(request):
            gpu.score()
            assert (sys.flags.utf8_mode, sys._xoptions["own"], os.getcwd() in sys.path) == (1, "flag", True)
            assert request.config.getoption("-k") == "flags or a_b"
        """,
    )
    arguments = ["-m", "pytest", "--clcheck", "--clcheck-log=log.jsonl", "-k", "flags or a_b"]
    assert project.run("env", "-uPYTHONPATH", sys.executable, "-Xutf8", "-X", "own=flag", *arguments).ret == 0
    assert (project.path / "imports").read_text() == "x"


def test_the_ini_option_can_be_overruled_and_leaves_listings_alone(project):
    project.write(test_it=ONE_OF_EACH)
    project.pytester.makeini("[pytest]\nclcheck = true")
    for argument in ("--no-clcheck", "--collect-only", "--help", "--fixtures", "--markers"):
        result = project.pytest(argument)
        assert (result.ret, result.stderr.str()) == (0, ""), argument


def test_a_target_implies_checking_and_joins_those_in_addopts(project):
    project.write(test_it="import gpu\ndef test_it(): gpu.score(1024)")
    small = write_target(project.path, max_constant_buffer_size=512).replace("--", "--clcheck-")
    project.pytest(small, "-n1").stdout.fnmatch_lines(["error?constant-arg-size?*small allows 512", "*1 failed*"])
    project.pytester.makeini(f"[pytest]\naddopts = {small}")
    result = project.pytest("--clcheck", "--clcheck-target=desktop")
    result.assert_outcomes(failed=1)
    result.stderr.fnmatch_lines(["kernels against targets*"])


def test_a_session_that_checks_nothing_fails(project):
    project.write(test_it="def test_pure(): pass")
    result = project.pytest("--clcheck")
    assert result.ret == 3
    assert "nothing was checked" in result.stderr.str()
    assert project.pytest("--clcheck-allow-no-opencl").ret == 0
    assert project.pytest("--clcheck", "-k", "absent").ret == pytest.ExitCode.NO_TESTS_COLLECTED


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ([PYTEST, "--clcheck-target=nvidia-h2000"], "nvidia-h200"),
        ([PYTEST, "--clcheck-ignore=lek"], "did you mean 'leak'"),
        ([PYTEST, "--clcheck-baseline=absent.json"], "cannot read the baseline"),
        ([PYTEST, "-o", "clcheck=perhaps"], "invalid truth value 'perhaps'"),
        ([*CLCHECK, "run", PYTEST, "--clcheck-target=desktop"], "give --target=desktop to that command"),
    ],
)
def test_wrong_usage_has_pytests_status_for_it(project, command, cause):
    project.write(test_it=ONE_OF_EACH)
    result = project.run(*command)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert cause in result.stderr.str()
    assert "Traceback" not in result.stderr.str()


def test_a_refused_run_leaves_no_session_behind(project):
    project.write(test_it=ONE_OF_EACH)
    command = [PYTEST, "--clcheck", "--clcheck-fail-on=sometimes"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)  # waits for all who hold the pipes
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (pytest.ExitCode.USAGE_ERROR, "", 1)


def test_a_session_that_ends_before_the_checker_is_ready(project):
    slow = "import os\nfrom clcheck.plugin import rule\nos.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)\n"
    project.write(slow=slow + "@rule('none')\ndef none(call): pass")
    dying = "import os\nif 'CLCHECK_RESTARTED' in os.environ: os._exit(42)"
    project.write(dying=dying)
    assert project.pytest("-p", "dying", "-o", "addopts=--clcheck-plugin=slow.py").ret == 42


def test_a_session_without_standard_input(project):
    project.write(test_it=ONE_OF_EACH)
    project.run("sh", "-c", 'exec "$0" --clcheck <&-', PYTEST).assert_outcomes(passed=2, failed=1)


def test_pytest_main_is_refused_unless_its_process_is_checked(project):
    project.write(
        test_it=ONE_OF_EACH,
        script="""
        import sys, clcheck, gpu, pytest
        print("script runs")
        gpu.score()
        sys.exit(max(pytest.main() for _ in range(2)))
        """,
    )
    refused = project.run(sys.executable, "script.py", "--clcheck")
    assert refused.ret == pytest.ExitCode.USAGE_ERROR
    assert "too late" in refused.stderr.str()
    assert refused.stdout.str().count("script runs") == 1
    checked = project.run(*CLCHECK, "run", sys.executable, "script.py", "--clcheck")
    assert checked.ret == 1
    assert checked.stdout.str().count("1 failed, 2 passed") == 2


def test_a_conftest_asks_too_late(project):
    project.write(test_it=ONE_OF_EACH, conftest="def pytest_configure(config): config.option.clcheck = True")
    result = project.pytest()
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "too late" in result.stderr.str()


def test_a_session_within_a_test_keeps_its_findings(project):
    project.write(
        inner=ONE_OF_EACH,
        test_it="""
        import gpu, subprocess, sys
        from clcheck.testing import run

        def test_outer():
            gpu.score()
            inner = subprocess.run([sys.executable, "-m", "pytest", "--clcheck", "inner.py"], capture_output=True)
            assert b"1 failed, 2 passed" in inner.stdout
            assert run([sys.executable, "-c", "import gpu; gpu.overrun()"]).errors
        """,
    )
    assert project.pytest("--clcheck").ret == 0


@pytest.mark.parametrize(
    ("configuration", "failed"),
    [
        ('fail-on = "warning"', 2),
        ('fail-on = "never"', 0),
        ('ignore = ["constant-arg-size"]', 0),
        ('levels = {constant-arg-size = "note", build-failed = "error"}', 1),
    ],
)
def test_the_projects_configuration_decides_even_from_another_directory(project, configuration, failed, monkeypatch):
    project.write(test_it=ONE_OF_EACH)
    project.pytester.makepyprojecttoml(f"[tool.pytest.ini_options]\n[tool.clcheck]\n{configuration}")
    monkeypatch.chdir(project.path.parent)
    result = project.pytest("--clcheck", project.path)
    result.assert_outcomes(passed=3 - failed, failed=failed)
    assert result.ret == bool(failed)


def test_an_outer_run_decides_what_fails(project):
    project.write(test_it=ONE_OF_EACH)
    project.run(*CLCHECK, "run", "--fail-on=warning", PYTEST, "--clcheck").assert_outcomes(passed=1, failed=2)


def test_a_baseline_holds_under_xdist_and_after_lines_move_but_not_for_a_new_fault(project):
    project.write(test_it=ONE_OF_EACH)
    assert project.pytest("--clcheck-write-baseline=accepted.json").ret == 0
    assert len(json.loads((project.path / "accepted.json").read_text())["findings"]) == 2
    project.write(test_it=f"import os\n\n\n{ONE_OF_EACH}\ndef test_new(): gpu.overrun()")
    result = project.run(PYTEST, "--clcheck-baseline=accepted.json", "-n2")
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(["FAILED test_it.py::test_new*"])
    assert "unused suppression" not in result.stderr.str()


def test_a_leak_is_shown_and_fails_the_session(project):
    project.write(
        test_it="""
        import ctypes, gpu
        def test_it(): ctypes.pythonapi.Py_IncRef(ctypes.py_object(gpu.buffer(4)))
        """
    )
    result = project.pytest("--clcheck-leaks", "--clcheck-fail-on=warning")
    assert result.ret == 1
    assert "warning[leak]" in result.stderr.str()


def test_the_example(project):
    shutil.copytree(ROOT / "examples" / "pytest", project.path, dirs_exist_ok=True)
    result = project.run(PYTEST)
    result.assert_outcomes(passed=2)
    assert result.ret == 0
