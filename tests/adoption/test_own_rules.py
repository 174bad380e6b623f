"""Users' rules: how they are loaded, and that the fast path needs nothing from them."""

import random
import shutil

import pytest
from harness import ROOT, check, compile_main

EXAMPLE = ROOT / "examples" / "rules" / "local_size.py"
SEEDED = random.Random(5)
# Long stretches of one size warm the clearances; 0 is a NULL local size.
SIZES = [size for _ in range(60) for size in [SEEDED.choice([0, 1, 2, 4, 8, 16, 32, 64])] * SEEDED.randint(1, 6)]
BODY = f"""cl_kernel kernel = kernel_from("kernel void k() {{}}");
size_t sizes[] = {{{", ".join(map(str, SIZES))}}};
for (int i = 0; i < {len(SIZES)}; i++) launch(kernel, 64, sizes[i]);
clFinish(queue);"""
with_and_without_clearances = pytest.mark.parametrize("options", [[], ["--no-clearances"]], ids=["fast", "slow"])


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return compile_main(tmp_path_factory.mktemp("rules"), BODY)


def counts(run):
    assert run.summary["failures"] == []
    return {each["rule"]: run.summary["counts"][each["id"]] for each in run.findings}


@with_and_without_clearances
def test_the_example(app, tmp_path, options):
    assert len(EXAMPLE.read_text().splitlines()) <= 10
    run = check(tmp_path, app, f"--plugin={EXAMPLE}", *options)
    assert (run.status, counts(run)) == (1, {"local-size-missing": SIZES.count(0)})
    assert "error[local-size-missing]: kernel 'k' is launched without a local size" in run.stderr


PRELUDE = """
import bisect, functools, math, struct
memo = {}
is_eight = functools.cache(lambda n: n == 8)
tripled = functools.cache(lambda n: n * 3)
"""
ODD_USES = {
    "hash": "hash(n) % 7 == 1",
    "str": "str(n).endswith('6')",
    "percent": "'%d' % n == '32'",
    "math": "math.log2(n) % 2 == 1",
    "root": "math.isqrt(n) ** 2 != n",
    "float": "n / 3 > 5.0",
    "set": "n in {2, 16}",
    "list": "n in [4, 64]",
    "range": "n in range(3, 20)",
    "table": "{1: 'a', 8: 'b'}.get(n) == 'b'",
    "index": "'abc'[n % 3] == 'b'",
    "repeat": "len('x' * n) == 4",
    "bits": "n.bit_length() == 5",
    "shift": "1 << n > 1000",
    "negative": "n - 10 < -3",
    "sorted": "sorted([n, 5, 20])[1] == 20",
    "bisect": "bisect.bisect([3, 9], n) == 1",
    "struct": "struct.pack('Q', n)[0] == 32",
    "cached-answer": "is_eight(n)",
    "cached-number": "tripled(n) > 40",
    "cached-sum": "n + tripled(n) > 40",
    "cached-bound": "n * n < tripled(n)",
    "memo": "memo.setdefault(n, n + 1) - n + n % 3 == 2",
}


def odd_rules(folder, uses):
    source = f"from clcheck.plugin import Launch, Problem, rule\n{PRELUDE}"
    for index, (name, condition) in enumerate(uses.items()):
        source += f"""
@rule({name!r}, on=Launch)
def rule{index}(launch):
    for n in launch.local_size or ():
        if {condition}:
            yield Problem(f"{{n}} is odd in its way")
"""
    (folder / "odd.py").write_text(source)
    return "--plugin=odd.py"


def plain_count(condition):
    names = {}
    exec(PRELUDE, names)
    return sum(bool(eval(condition, names | {"n": size})) for size in SIZES if size)


# One run each, since a rule that pins a number would hide another's mistake.
@pytest.mark.parametrize("name", ODD_USES)
def test_a_number_may_be_used_in_any_way(app, tmp_path, name):
    expected = plain_count(ODD_USES[name])
    assert 0 < expected < len(SIZES) - SIZES.count(0)
    assert counts(check(tmp_path, app, odd_rules(tmp_path, {name: ODD_USES[name]}))) == {name: expected}


def test_odd_uses_without_clearances(app, tmp_path):
    run = check(tmp_path, app, odd_rules(tmp_path, ODD_USES), "--no-clearances")
    assert counts(run) == {name: plain_count(condition) for name, condition in ODD_USES.items()}


def test_a_rule_with_state_can_ask_for_every_call(app, tmp_path):
    (tmp_path / "tenth.py").write_text("""
import itertools
from clcheck.plugin import Launch, Problem, every_call, rule
launches = itertools.count(1)

@rule("tenth", "warning", on=Launch)
def tenth(launch):
    every_call(launch)
    if next(launches) % 10 == 0:
        yield Problem("another ten")
""")
    assert counts(check(tmp_path, app, "--plugin=tenth.py")) == {"tenth": len(SIZES) // 10}


def install(folder, source):
    """As pip leaves a package that has the entry point."""
    (folder / "site" / "policy-1.0.dist-info").mkdir(parents=True)
    (folder / "site" / "policy-1.0.dist-info" / "entry_points.txt").write_text("[clcheck.rules]\nours = policy\n")
    (folder / "site" / "policy.py").write_text(source)
    return {"PYTHONPATH": str(folder / "site")}


def test_an_installed_rule_is_found_and_can_be_configured(app, tmp_path):
    (tmp_path / "clcheck.toml").write_text('levels = {local-size-missing = "warning"}')
    run = check(tmp_path, app, env=install(tmp_path, EXAMPLE.read_text()))
    assert (run.status, run.rules) == (0, ["local-size-missing"])


def test_a_broken_installed_plugin_fails_the_run(app, tmp_path):
    run = check(tmp_path, app, env=install(tmp_path, "import absent_module"))
    assert run.status == 125
    assert "cannot load plugin ours: ModuleNotFoundError" in run.stderr


def test_a_plugin_that_is_named_twice_is_loaded_once(app, tmp_path):
    shutil.copy(EXAMPLE, tmp_path)
    (tmp_path / "clcheck.toml").write_text('plugins = ["local_size.py"]')
    run = check(tmp_path, app, "--plugin=./local_size.py", "--ignore=local-size-missing")
    assert (run.status, run.summary["suppressed"]) == (0, 1)


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        (None, 2, "there is no such file"),
        ("def (", 2, "SyntaxError"),
        ("\nraise SystemExit(0)", 2, "own.py:3: SystemExit"),
        ("@rule\ndef bare(call): pass", 2, "defines no rule"),
        ("@rule('leak')\ndef twin(call): pass", 2, "two rules are named 'leak'"),
        ("@rule('two words')\ndef own(call): pass", 2, "use letters, digits and hyphens"),
        ("@rule('own', 'fatal')\ndef own(call): pass", 2, "own.py:2: ValueError"),
        ("@rule('own', on='clFinish')\ndef own(call): pass", 2, "class of calls"),
        ("@rule('own', on=Launch)\ndef own(call): yield 1 / 0", 125, "rule own failed in clEnqueueNDRangeKernel"),
    ],
)
def test_a_faulty_plugin_never_passes(app, tmp_path, source, status, message):
    if source:
        (tmp_path / "own.py").write_text(f"from clcheck.plugin import *\n{source}")
    run = check(tmp_path, app, "--plugin=own.py")
    assert run.status == status
    assert message in run.stderr
    assert "Traceback" not in run.stderr
