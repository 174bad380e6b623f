import os

import pytest

from clcheck.configuration import nearest_configuration, read_configuration
from clcheck.errors import UsageError
from clcheck.settings import Settings

WHOLE = """# a comment that mentions leak
targets = ["desktop", "small.json"]
plugins = "rules/own.py"
baseline = "accepted.json"
fail-on = "warning"
on_violation = "block"
leaks = true
ignore = ["api-error", {rule = "work-group-*", kernel = "old", reason = "r\u00e9\u00e9crit"}]
levels = {constant-total-size = "error"}
"""


def read(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    settings = Settings()
    read_configuration(settings, str(path))
    return settings


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("clcheck.toml", WHOLE, "utf-8"),
        ("clcheck.toml", WHOLE.replace("\n", "\r\n"), "utf-8-sig"),
        ("clcheck.toml", WHOLE, "utf-16"),
        ("clcheck.toml", f"[tool.clcheck]\n{WHOLE}", "utf-8"),
        ("pyproject.toml", f"[project]\nname = 'x'\n[tool.other]\nleaks = 3\n[tool.clcheck]\n{WHOLE}", "utf-8"),
    ],
    ids=["plain", "windows", "utf-16", "copied-section", "pyproject"],
)
def test_every_key_with_paths_beside_the_file(tmp_path, name, text, encoding):
    (tmp_path / "small.json").touch()
    settings = read(tmp_path / name, text, encoding)
    assert settings.targets == ["desktop", str(tmp_path / "small.json")]
    assert (settings.plugins, settings.baseline) == ([str(tmp_path / "rules/own.py")], str(tmp_path / "accepted.json"))
    assert (settings.fail_on, settings.on_violation, settings.leaks) == ("warning", "block", True)
    assert [(each["rule"], each.get("kernel")) for each in settings.ignores] == [
        ("api-error", None),
        ("work-group-*", "old"),
    ]
    assert settings.levels == {"constant-total-size": "error"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# target\ntarget = ['desktop']", ":2: unknown key 'target'; did you mean 'targets'"),
        ("ignore = [\n'leak',\n'api-eror']", ":3: unknown rule 'api-eror'; did you mean 'api-error'"),
        ("[[ignore]]\nrule = 'leak'\n[[ignore]]\nkernal = 'k'", ":4: unknown key 'kernal'; did you mean 'kernel'"),
        ("[levels]\nlek = 'error'", ":2: unknown rule 'lek'; did you mean 'leak'"),
        ("[levels]\nleak = 'eror'", ":2: unknown level 'eror'; did you mean 'error'"),
        ("[levels]\n'work-*' = 'note'", ":2: work-* must be a rule's whole name"),
        ("ignore = ['zzz-*']", ":1: unknown rule 'zzz-*'"),
        ("fail-on = 'warn'", ":1: unknown value of fail-on 'warn'; did you mean 'warning'"),
        ("\nfail-on = true", ":2: fail-on must be one of error, warning, never"),
        ("leaks = true\nfail-on = ''", ":2: unknown value of fail-on ''; use one of"),
        ("leaks = 'yes'", ":1: leaks must be true or false"),
        ("targets = [1]", ":1: targets must be a list of strings"),
        ('baseline = "a\\u0000"', ":1: baseline must be the name of a file"),
        ("ignore = [{reason = 'all'}]", ":1: ignore must be a list of rule names"),
        ("ignore = 3", ":1: ignore must be a list of rule names"),
        ("levels = ['leak']", ":1: levels must be a table"),
        ("[tool.clchek]\nleaks = true", ":1: unknown tool 'clchek'; did you mean 'clcheck'"),
        ("leaks = true\n[tool.clcheck]\ntargets = []", ":1: leaks must be in [tool.clcheck]"),
        ("leaks = True", " is not valid TOML: Invalid value (at line 1"),
        ("a = " + "[" * 5000, " is not valid TOML"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(UsageError) as caught:
        read(tmp_path / "clcheck.toml", text).check_rule_names()
    assert str(caught.value).startswith(f"{tmp_path}/clcheck.toml{message}")


def test_a_place_in_pyproject_is_within_the_section(tmp_path):
    with pytest.raises(UsageError, match=r"pyproject.toml:4: unknown key 'select'"):
        read(tmp_path / "pyproject.toml", "[tool.ruff]\nselect = []\n[tool.clcheck]\nselect = []")


def test_the_search_goes_up_to_the_root_of_the_repository(tmp_path):
    repository, deep = tmp_path / "repository", tmp_path / "repository" / "build" / "tests"
    deep.mkdir(parents=True)
    (tmp_path / "clcheck.toml").touch()
    (deep / "pyproject.toml").write_text('description = "a tool: clcheck"\n[tool.pytest.ini_options]\nclcheck = true')
    assert nearest_configuration(str(deep)) == str(tmp_path / "clcheck.toml")
    (repository / ".git").mkdir()
    assert nearest_configuration(str(deep)) is None
    for section in (
        "[tool.clcheck]",
        "[[tool.clcheck.ignore]]",
        "[tool]\nclcheck.leaks = true",
        "[ tool . 'clcheck' ]",
    ):
        (repository / "pyproject.toml").write_text(section)
        assert nearest_configuration(str(deep)) == str(repository / "pyproject.toml")
    (repository / "clcheck.toml").touch()
    assert nearest_configuration(str(deep)) == str(repository / "clcheck.toml")


def test_another_users_file_in_a_shared_directory_is_passed_over(tmp_path, monkeypatch):
    (tmp_path / "clcheck.toml").touch()
    (tmp_path / ".git").mkdir()
    tmp_path.chmod(0o1777)
    assert nearest_configuration(str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert nearest_configuration(str(tmp_path)) is None
