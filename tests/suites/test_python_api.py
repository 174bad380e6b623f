import os
import subprocess
import sys

import pytest
from harness import CLCHECK, check, compile_main, read_records, write_target

from clcheck.testing import ClcheckError, NotCheckedError, UsageError, capture, is_checked, read_log, run

BODY = """cl_kernel kernel = kernel_from("kernel void k(constant int *table) {}");
for (int i = 0; i < 5; i++) set_buffer(kernel, 0, buffer_of(2048));
launch(kernel, 1, 1), clFinish(queue), clReleaseMemObject(NULL);
printf("read %c", getchar());
return argc - 1;"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    write_target(folder, max_constant_buffer_size=1024)
    return compile_main(folder, BODY)


def test_run_gives_typed_findings(app):
    result = run(app, targets="small.json", cwd=app.parent, input="x")
    (finding,) = result.findings
    assert (result.exit_status, result.stdout, result.stderr, result.launches) == (1, "read x", "", 1)
    assert (result.errors, result.warnings, len(result.notes)) == ([finding], [], 1)
    assert (finding.rule, finding.arg, finding.actual, finding.limit) == ("constant-arg-size", "table", 2048, 1024)
    assert any(each.function == "main" and each.line == 2 for each in finding.stack)
    assert result.counts[finding.id] == 5
    assert str(finding).startswith("error[constant-arg-size]: ")
    assert finding in {finding}


def test_run_keeps_the_programs_status_apart_from_wrong_usage(app):
    result = run([app, "one", "two"], targets=[app.with_name("small.json")], ignore="constant-arg-size")
    assert (result.exit_status, result.findings, result.suppressed) == (2, [], 1)
    with pytest.raises(UsageError, match="did you mean 'leak'"):
        run(app, ignore="lek")
    with pytest.raises(UsageError, match="log of its own"):
        run(app, options=["--log=mine.jsonl"])
    with pytest.raises(ClcheckError, match="absent-program was not found"):
        run("absent-program")


def test_run_does_not_call_a_program_without_opencl_clean():
    result = run("true")
    assert result.exit_status == 3
    assert "nothing was checked" in result.unchecked[0]


def test_a_timeout_ends_the_program_too(tmp_path):
    os.mkfifo(tmp_path / "held")
    reader = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    with pytest.raises(subprocess.TimeoutExpired):
        run(["sh", "-c", "exec sleep 600 >held"], cwd=tmp_path, timeout=2)
    os.set_blocking(reader, True)
    assert os.read(reader, 1) == b""  # returns once nothing has the pipe open for writing
    os.close(reader)


def test_read_log_merges_and_refuses_what_may_lack_findings(app, tmp_path):
    check(tmp_path, app, f"--target={app.with_name('small.json')}", input="")
    log, other = tmp_path / "log.jsonl", tmp_path / "other.jsonl"
    other.write_bytes(log.read_bytes())
    merged = read_log(log, other)
    assert (merged.counts[merged.findings[0].id], merged.launches) == (10, 2)
    other.write_bytes(log.read_bytes()[:-10])
    with pytest.raises(ClcheckError, match="cut short"):
        read_log(log, other)
    with pytest.raises(ClcheckError, match="not a clcheck log"):
        read_log(app.with_name("app.c"))


def test_capture_needs_a_checked_process():
    assert not is_checked()
    with pytest.raises(NotCheckedError, match="clcheck run python"), capture():
        pass


def test_capture(project):
    project.write(
        script="""
        import gpu
        from clcheck.testing import UsageError, capture

        for turn in range(3):
            with capture("turn", ignore="constant-*") as found:
                assert not found
                gpu.overrun()
                assert len(found) == 1
            assert found.rules == ["constant-arg-size"]
        with capture("outer") as outer:
            with capture("inner") as inner:
                gpu.doubtful()
            with capture() as clean:
                gpu.score()
        assert (outer.rules, inner[0].test, clean) == (["build-failed"], "inner", [])
        try:
            with capture(ignore="lek"):
                pass
        except UsageError as error:
            print(error)
        """
    )
    result = project.run(*CLCHECK, "run", "--log=log.jsonl", sys.executable, "script.py")
    assert result.ret == 0
    assert "did you mean 'leak'" in result.stdout.str()
    assert result.stderr.str().count("warning[build-failed]") == 1
    summary = read_records(project.path / "log.jsonl")[-1]
    assert (summary["errors"], summary["warnings"], summary["suppressed"]) == (0, 1, 1)
