"""Each rule's example is its test, its page and what `clcheck explain` prints."""

import subprocess
from pathlib import Path

import pytest
from harness import CLCHECK, ROOT, check, compile_c

from clcheck.rules.catalogue import load_rules
from clcheck.rules.manual import MAIN, example_of, pages
from clcheck.settings import EXAMPLES

RULES = load_rules(installed=False)
PLUGIN = '''
from clcheck.plugin import rule

@rule("house-style", "warning")
def house_style(call):
    """Keeps to \\x1b[31m our style."""
'''


def clcheck(folder, *arguments):
    return subprocess.run([*CLCHECK, *arguments], cwd=folder, capture_output=True, text=True)


def test_the_examples_name_the_rules():
    assert {each.stem for each in Path(EXAMPLES).glob("*.c")} == set(RULES)


@pytest.mark.parametrize("name", RULES)
def test_bad_draws_the_rule_and_good_is_clean(name, tmp_path, quirks):
    flags = quirks if name == "work-group-kernel-limit" else ()  # PoCL gives every kernel the device's limit
    app = compile_c(tmp_path, f'#include "{name}.c"\n{MAIN}', "-Wall", "-Werror", *flags)
    options, env = example_of(RULES[name]).options.split(), {"KERNEL_LIMIT": "64"}
    bad = check(tmp_path, app, "--on-violation=block", *options, env=env)
    assert [(each["rule"], each["level"]) for each in bad.violations] == [(name, RULES[name].level)], bad.stderr
    assert bad.status == (RULES[name].level == "error")
    assert bad.findings[0]["hint"]
    assert any((frame.get("file") or "").endswith(f"{name}.c") for frame in bad.findings[0]["stack"])
    good = check(tmp_path, [app, "good"], *options, env=env)
    assert (good.status, good.violations) == (0, []), good.stderr


def test_the_pages_are_up_to_date():
    written = {each.name: each.read_text() for each in (ROOT / "docs" / "rules").iterdir()}
    assert written == pages(), "run: rm docs/rules/*.md; python -m clcheck.rules.manual docs/rules"


def test_rules_lists_name_level_and_summary(tmp_path):
    rows = [line.split(None, 2) for line in clcheck(tmp_path, "rules").stdout.splitlines()]
    assert rows == [[name, rule.level, rule.summary] for name, rule in sorted(RULES.items())]


def test_explain_shows_both_examples(tmp_path):
    text = clcheck(tmp_path, "explain", "constant-arg-size").stdout
    assert text.startswith("constant-arg-size (error)\n")
    bad, good = text.split("Bad, with `clcheck run --target nvidia-h200`:\n")[1].split("Good:\n")
    assert "(constant int *table)" in bad
    assert "(global const int *table)" in good


@pytest.mark.parametrize(
    ("name", "advice"), [("work-grup-size", "did you mean 'work-group-size'"), ("../zzz", "'clcheck rules' lists them")]
)
def test_an_unknown_rule_gets_one_line(tmp_path, name, advice):
    done = clcheck(tmp_path, "explain", name)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert advice in done.stderr


@pytest.mark.parametrize("command", [["rules"], ["explain", "house-style"]])
def test_plugins_are_covered_and_their_text_stays_text(tmp_path, command):
    (tmp_path / "ours.py").write_text(PLUGIN)
    given = clcheck(tmp_path, *command, "--plugin", "ours.py").stdout
    assert "house-style" in given
    assert "Keeps to \\x1b[31m our style." in given
    (tmp_path / "clcheck.toml").write_text('plugins = ["ours.py"]\n')
    assert clcheck(tmp_path, *command).stdout == given
