"""Ignores, levels and baselines, on real runs."""

import json
import subprocess
import sys

import pytest
from harness import CLCHECK, check, compile_c

from clcheck.errors import UsageError
from clcheck.runner.baseline import check_writable, read_baseline

HEAD = """#include "example.h"
#define OVERRUN(name) do { cl_mem big = buffer_of(device_limit(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) + 4); \\
  need(!clSetKernelArg(kernel_from("kernel void " name "(constant int *t) {}"), 0, sizeof big, &big), "a set"); \\
} while (0)
"""
LIBRARY = HEAD + 'void old_code(void) { open_device(); OVERRUN("legacy_blur"); }'
MAIN = """void old_code(void);
static void prepare(void) {
  OVERRUN("score");
  %s
}
int main(void) { open_device(); prepare(); old_code(); }
"""


def build(folder, *flags, padding="", more=""):
    """An app with one fault, and a library under vendor/ with another."""
    (folder / "vendor").mkdir(parents=True, exist_ok=True)
    library = compile_c(folder / "vendor", padding + LIBRARY, "-shared", "-fPIC", *flags, name="libold.c")
    return compile_c(folder, padding + HEAD + MAIN % more, *flags, libraries=(library, "-lOpenCL"))


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return build(tmp_path_factory.mktemp("adoption") / "src" / "project")


def configured(app, text, *options):
    (app.parent / "clcheck.toml").write_text(text)
    return check(app.parent, app, *options)


@pytest.mark.parametrize(
    ("entry", "left"),
    [
        ('"constant-arg-size"', []),
        ('"constant-*"', []),
        ('{kernel = "legacy_*"}', ["score"]),
        ('{module = "libold"}', ["score"]),
        ('{module = "app"}', ["legacy_blur"]),
        ('{file = "vendor/"}', ["score"]),
        ('{file = "./app.c"}', ["legacy_blur"]),
        ('{file = "*.c", rule = "constant-arg-size", kernel = "score"}', ["legacy_blur"]),
        ('{file = "vendor", rule = "leak"}', ["score", "legacy_blur"]),
        ('{file = "src"}', ["score", "legacy_blur"]),  # a directory above the project
        ('{file = "./libold.c"}', ["score", "legacy_blur"]),
    ],
)
def test_ignores(app, entry, left):
    run = configured(app, f"ignore = [{entry}]")
    assert [each["kernel"] for each in run.findings] == left
    assert (run.status, run.summary["suppressed"]) == (bool(left), 2 - len(left))
    assert len(run.summary["unused_suppressions"]) == (len(left) == 2)
    assert ("unused suppression: ignore file" if len(left) == 2 else f"{2 - len(left)} suppressed") in run.stderr


def test_a_python_module_is_ignored_by_its_dotted_name(tmp_path):
    root = tmp_path / "package"  # checkouts often have the name of their package
    (root / "package").mkdir(parents=True)
    fault = (
        "import pyopencl as cl\ntry: cl.Program(cl.create_some_context(False), 'wrong').build()\nexcept cl.Error: 0\n"
    )
    (root / "package" / "old.py").write_text(fault)
    (root / "script.py").write_text(f"import package.old\n{fault}")
    for name in ("package", "package.old"):
        (root / "clcheck.toml").write_text(f"[[ignore]]\nmodule = '{name}'\nrule = 'build-failed'")
        run = check(root, [sys.executable, "script.py"])
        assert (run.rules, run.summary["suppressed"]) == (["build-failed"], 1)
        assert "script.py:3" in run.stderr


def test_levels_and_the_command_line_over_the_file(app):
    lowered = 'fail-on = "warning"\nlevels = {constant-arg-size = "warning"}'
    run = configured(app, lowered)
    assert (run.status, run.summary["errors"], run.summary["warnings"]) == (1, 0, 2)
    assert configured(app, lowered, "--fail-on=error").status == 0


def test_a_misspelt_rule_keeps_the_program_from_starting(app):
    run = configured(app, '\nignore = ["constant-arg-sise"]')
    assert (run.status, run.records) == (2, [])
    assert "clcheck.toml:2: unknown rule 'constant-arg-sise'; did you mean 'constant-arg-size'" in run.stderr


def test_a_baseline_outlasts_moved_lines_another_checkout_and_a_rebuild(tmp_path):
    baseline, first, second = tmp_path / "accepted.json", tmp_path / "first", tmp_path / "elsewhere" / "second"
    assert check(tmp_path, build(first), f"--write-baseline={baseline}").status == 0
    written = baseline.read_text()
    assert json.loads(written)["schema"] == 1
    assert str(tmp_path) not in written

    moved = build(second, "-O2", padding="\n" * 7 + "static int added(void) { return 1; }\n")
    run = check(second, moved, f"--baseline={baseline}")
    assert (run.status, run.summary["suppressed"], run.summary["unused_suppressions"]) == (0, 2, [])
    check(second, moved, f"--write-baseline={baseline}")
    assert baseline.read_text() == written

    for new_fault in ('OVERRUN("other");', 'OVERRUN("score");'):
        run = check(second, build(second, more=new_fault), f"--baseline={baseline}")
        assert (run.status, len(run.findings), run.summary["suppressed"]) == (1, 1, 2)

    run = check(second, compile_c(second, HEAD + "int main(void) { open_device(); }"), f"--baseline={baseline}")
    assert (run.status, len(run.summary["unused_suppressions"])) == (0, 2)


def test_a_log_or_a_report_serves_as_a_baseline_and_is_not_overwritten(app, tmp_path):
    check(tmp_path, app)
    log = (tmp_path / "log.jsonl").rename(tmp_path / "old.jsonl")
    subprocess.run([*CLCHECK, "report", log, "--format=json", "--output", tmp_path / "report.json"])
    for path in (log, tmp_path / "report.json"):
        assert check(tmp_path, app, f"--baseline={path}").status == 0
    for path in (log, tmp_path / "report.json", app, tmp_path):
        with pytest.raises(UsageError, match="is not a baseline"):
            check_writable(str(path))


def test_a_run_that_checked_nothing_leaves_the_baseline(tmp_path):
    text = '{"schema": 1, "findings": [{"id": "ab"}]}'
    (tmp_path / "accepted.json").write_text(text)
    assert check(tmp_path, "true", "--write-baseline=accepted.json").status == 3
    assert (tmp_path / "accepted.json").read_text() == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_baseline_may_be_saved_by_any_editor(tmp_path, encoding):
    text = json.dumps({"findings": [{"rule": "leak", "id": "ab-2", "why": "\u00e9"}], "schema": 1}, indent=4)
    (tmp_path / "accepted.json").write_text(f"\n{text}\n\n", encoding, newline="\r\n")
    assert read_baseline(str(tmp_path / "accepted.json")) == {"ab-2": "leak"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('{"schema": 2, "findings": []}', "has schema 2; this clcheck reads 1"),
        ('{"schema": 1, "findings": [\n{"id": "ab"},\n]}', "not valid JSON.* line [23]"),
        ('{"schema": 1, "findings": [\n<<<<<<< HEAD', "not valid JSON.* line 2"),
        ('{"schema": 1, "findings": {}}', "is no baseline"),
        ('{"schema": 1, "findings": [{"id": 12}]}', "is no baseline"),
        ("[1]", "is no baseline"),
    ],
)
def test_a_faulty_baseline_is_refused(tmp_path, text, message):
    (tmp_path / "accepted.json").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_baseline(str(tmp_path / "accepted.json"))
