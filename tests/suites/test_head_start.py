"""`pytest --clcheck` gets under clcheck before pytest is imported, and behaves as after a restart."""

import os
import shutil
import signal
import site
import subprocess
import sys
import venv

import pytest
from harness import CLCHECK, PYTEST, ROOT, TIMEOUT

MODULE = [sys.executable, "-m", "pytest"]
TESTS = """
import gpu
def test_clean(): gpu.score(1024)
def test_overrun(): gpu.overrun()
"""
# A plugin that is loaded before clcheck's, and notes each start of pytest with whether it has the shim.
NOTER = "import os\nopen('starts', 'a').write('checked ' if 'CLCHECK_CHANNEL' in os.environ else 'bare ')\n"
UNTOUCHED = """
import gpu, os
def test_it():
    gpu.overrun()
    assert not [name for name in os.environ if name.startswith(("CLCHECK", "LD_PRELOAD")) and "_TEST_" not in name]
"""


@pytest.fixture
def project(project, monkeypatch):
    project.write(test_it=TESTS, noter=NOTER)
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p noter")
    return project


def starts(project):
    return (project.path / "starts").read_text().split()


@pytest.mark.parametrize(
    "command",
    [
        [PYTEST, "--clcheck"],
        [*MODULE, "--clcheck-target=desktop"],
        [sys.executable, "-Bmpytest", "--clcheck", "--", "test_it.py"],
        ["env", "PYTEST_ADDOPTS=-p noter --clcheck", PYTEST],
        [*CLCHECK, "run", PYTEST, "--clcheck"],
    ],
    ids=["script", "other-option", "joined-flags", "variable", "under-run"],
)
def test_pytest_starts_once(project, command):
    result = project.run(*command)
    result.assert_outcomes(passed=1, failed=1)
    assert (result.ret, starts(project)) == (1, ["checked"])


def test_the_ini_file_takes_a_restart(project):
    project.pytester.makeini("[pytest]\nclcheck = true")
    project.pytest().assert_outcomes(passed=1, failed=1)
    assert starts(project) == ["bare", "checked"]


def test_a_session_that_turns_out_to_be_unchecked_has_no_trace_of_clcheck(project):
    project.write(test_it=UNTOUCHED, conftest="open('imports', 'a').write('x')")
    (project.path / "arguments").write_text("--no-clcheck")
    result = project.pytest("--clcheck", "@arguments")
    result.assert_outcomes(passed=1)
    assert (result.ret, result.stderr.str(), starts(project)) == (0, "", ["checked", "bare"])
    assert (project.path / "imports").read_text() == "x"


@pytest.mark.parametrize("arguments", [["--collect-only"], ["--help"], ["--version"], ["-c", "absent.ini"]])
def test_a_command_that_runs_no_test_ends_as_it_does_bare(project, arguments):
    def ending(*more):
        result = project.run(*MODULE, *arguments, *more)
        return result.ret, len(result.outlines), len(result.errlines)

    assert ending("--clcheck") == ending()


@pytest.mark.parametrize("arguments", [["--clcheck", "--no-clcheck"], ["-k", "not --clcheck"], ["--", "--clcheck.py"]])
def test_other_mentions_of_the_option_take_no_head_start(project, arguments):
    project.pytest(*arguments)
    assert starts(project) == ["bare"]


def test_no_test_runs_without_the_plugin(project):
    project.write(test_it="def test_it(): open('ran', 'w')")
    result = project.pytest("-p", "no:clcheck", "--clcheck")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert result.stderr.str().count("unrecognized arguments: --clcheck") == 1
    assert not (project.path / "ran").exists()


def test_a_plugin_that_uses_opencl_first_is_checked_with_the_options(project):
    project.write(noter=f"{NOTER}import gpu\ngpu.overrun()", test_it="def test_it(): pass")
    result = project.pytest("--clcheck-ignore=constant-arg-size")
    assert (result.ret, starts(project)) == (0, ["checked", "bare", "checked"])
    assert "1 suppressed" in result.stderr.str()


def test_a_session_that_dies_first_gives_its_status(project):
    project.write(noter="import os, signal\nos.kill(os.getpid(), signal.SIGTERM)")
    assert project.pytest("--clcheck").ret == 128 + signal.SIGTERM


@pytest.mark.parametrize("more", [[], ["--collect-only"]])
def test_no_test_runs_after_the_command_was_ended(project, more):
    ending = "parent = os.getppid()\nos.kill(parent, signal.SIGTERM)\nwhile os.getppid() == parent: time.sleep(0.01)"
    project.write(noter=f"import os, signal, time\n{ending}", conftest="open('ran', 'w')")
    done = subprocess.run([*MODULE, "--clcheck", *more], capture_output=True, text=True, timeout=TIMEOUT)
    assert (done.returncode, done.stdout) == (-signal.SIGTERM, "")
    assert done.stderr.startswith("ERROR: clcheck") and not (project.path / "ran").exists()


def test_a_parent_that_ignores_its_children_gets_the_status(project):
    ignoring = ["env", "--ignore-signal=CHLD", PYTEST, "--clcheck"]
    assert (project.run(*ignoring).ret, project.run(*ignoring, "--version").ret) == (1, 0)


def test_a_session_that_inherits_many_descriptors(project):
    opening = 'ulimit -n 2000; for n in {3..1100}; do eval "exec $n</dev/null"; done; exec "$0" --clcheck'
    project.run("bash", "-c", opening, PYTEST).assert_outcomes(passed=1, failed=1)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")
def test_another_user_cannot_give_the_options(project):
    project.write(
        noter="""
        import os, socket
        from clcheck.head_start import GO_AHEAD

        os.seteuid(65534)
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
            connection.connect("\\0" + os.environ["CLCHECK_CHANNEL"])
            os.seteuid(0)
            try:
                connection.send(GO_AHEAD + b'["--fail-on=never"]')
                connection.recv(1)
            except ConnectionError:
                pass
        """
    )
    project.pytest("--clcheck").assert_outcomes(passed=1, failed=1)


def test_the_packages_that_clcheck_needs_may_come_later_on_the_path(project):
    """As with `pip install --user`, when cffi is the system's."""
    venv.create(project.path / "env", symlinks=True)
    [packages] = project.path.glob("env/lib/python*/site-packages")
    (packages / "clcheck").symlink_to(ROOT / "clcheck")
    shutil.copy(ROOT / "clcheck" / "head_start" / "clcheck.pth", packages)
    (packages / "others.pth").write_text("\n".join(site.getsitepackages()))
    result = project.run(project.path / "env" / "bin" / "python", "-m", "pytest", "--clcheck", "test_it.py")
    result.assert_outcomes(passed=1, failed=1)
    assert starts(project) == ["checked"] and "Traceback" not in result.stderr.str()


def test_a_session_may_read_the_pth_files_again(project):
    project.write(
        test_it="""
        import site, sys
        def test_it():
            sys.argv.append("--clcheck")
            site.addsitedir(site.getsitepackages()[0])
        """
    )
    assert (project.pytest().ret, starts(project)) == (0, ["bare"])
