"""Reads clcheck.toml, or [tool.clcheck] in pyproject.toml."""

import os
import re
import stat
import sys

from clcheck.errors import UsageError, suggestion
from clcheck.settings import FAIL_ON, ON_VIOLATION, Settings

LARGEST_FILE = 1 << 20
LEVELS = ("error", "warning", "note")
IGNORE_KEYS = ("rule", "kernel", "module", "file", "reason")
CHOICES = {"fail-on": FAIL_ON, "on-violation": ON_VIOLATION}
SWITCHES = ("leaks", "allow-no-opencl", "fail-on-unchecked")
KEYS = ("targets", "plugins", "ignore", "levels", "baseline", *CHOICES, *SWITCHES)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def _is_for_us(path: str) -> bool:
    """A configuration can load plugins, so another user's file in a directory such as /tmp is passed over."""
    if not os.path.isfile(path):
        return False
    return not os.stat(os.path.dirname(path)).st_mode & stat.S_ISVTX or os.stat(path).st_uid == os.geteuid()


def _has_section(path: str) -> bool:
    """Looking for the words first spares most projects the import of a TOML parser."""
    words = rb"(?m)^[^#=\w]*tool[^\w\n]+clcheck\b|^\s*clcheck\s*(\.|=\s*\{)"
    return os.access(path, os.R_OK) and bool(re.search(words, _read(path)))


def nearest_configuration(folder: str) -> str | None:
    """Upwards from `folder`, as far as the root of its repository."""
    while True:
        own, shared = os.path.join(folder, "clcheck.toml"), os.path.join(folder, "pyproject.toml")
        if _is_for_us(own):
            return own
        if _is_for_us(shared) and _has_section(shared):
            return shared
        if os.path.exists(os.path.join(folder, ".git")) or folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value) and "\0" not in value


class _Reader:
    def __init__(self, settings: Settings, path: str, text: str) -> None:
        self.settings, self.path, self.lines = settings, path, text.split("\n")

    def place(self, word: object) -> str:
        """TOML parsers keep no positions, so this is the first line with the word, looking at clcheck's part first."""
        start = next((number for number, line in enumerate(self.lines) if re.match(r"\s*\[+tool\W+clcheck", line)), 0)
        pattern = re.compile(rf"^[^#]*(?<![\w-]){re.escape(str(word))}(?![\w-])")
        order = (*range(start, len(self.lines)), *range(start))
        numbers = (number + 1 for number in order if pattern.search(self.lines[number]))
        return ":".join(map(str, filter(None, (self.path, next(numbers, 0)))))

    def need(self, holds: bool, key: str, what: str) -> None:
        if not holds:
            raise UsageError(f"{self.place(key)}: {key} must be {what}")

    def one_of(self, word: object, known: tuple[str, ...], what: str, key: str = "") -> str:
        if not isinstance(word, str) or word not in known:
            tail = suggestion(str(word).lower(), known) or f"; use one of {', '.join(known)}"
            raise UsageError(f"{self.place(key or word)}: unknown {what} {word!r}{tail}")
        return word

    def beside(self, name: str) -> str:
        return os.path.join(os.path.dirname(self.path), os.path.expanduser(name))

    def strings(self, key: str, value: object) -> list[str]:
        values = value if isinstance(value, list) else [value]
        self.need(all(map(_is_text, values)), key, "a list of strings")
        return list(map(str, values))

    def ignore(self, entry: object) -> None:
        table: dict[str, str] = entry if isinstance(entry, dict) else {"rule": entry} if isinstance(entry, str) else {}
        for key, value in table.items():
            self.need(_is_text(value), self.one_of(key, IGNORE_KEYS, "key"), "a string that is not empty")
        table.pop("reason", None)
        self.need(bool(table), "ignore", "a list of rule names, or of tables with a rule, kernel, module or file")
        if "rule" in table:
            self.settings.rule_places[table["rule"]] = self.place(table["rule"])
        self.settings.ignores.append(table | {"root": os.path.realpath(self.beside("."))})

    def take(self, spelling: str, value: object) -> None:
        settings, key = self.settings, spelling.replace("_", "-")
        self.one_of(key if key in KEYS else spelling, KEYS, "key")
        if key in CHOICES:
            self.need(isinstance(value, str), spelling, f"one of {', '.join(CHOICES[key])}")
            setattr(settings, key.replace("-", "_"), self.one_of(value, CHOICES[key], f"value of {key}", spelling))
        elif key in SWITCHES:
            self.need(isinstance(value, bool), spelling, "true or false")
            setattr(settings, key.replace("-", "_"), value)
        elif key == "targets":
            names = self.strings(key, value)
            settings.targets += [self.beside(name) if os.path.isfile(self.beside(name)) else name for name in names]
        elif key == "plugins":
            settings.plugins += map(self.beside, self.strings(key, value))
        elif key == "baseline":
            self.need(_is_text(value), key, "the name of a file")
            settings.baseline = self.beside(str(value))
        elif key == "ignore":
            for entry in value if isinstance(value, list) else [value]:
                self.ignore(entry)
        else:
            self.need(isinstance(value, dict), key, "a table of rule names and levels")
            for name, level in value.items() if isinstance(value, dict) else ():
                self.need(not re.search(r"[*?[]", name), name, "a rule's whole name; only ignores take patterns")
                self.need(isinstance(level, str), name, f"one of {', '.join(LEVELS)}")
                settings.levels[name] = self.one_of(level, LEVELS, "level", name)
                settings.rule_places[name] = self.place(name)


def read_configuration(settings: Settings, path: str | None) -> None:
    try:
        path = path or nearest_configuration(os.getcwd())
    except FileNotFoundError:
        raise UsageError("the working directory no longer exists") from None
    if not path:
        return
    import json

    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    data = _read(path)
    if len(data) > LARGEST_FILE:
        raise UsageError(f"{path} is larger than {LARGEST_FILE:,} bytes")
    try:
        text = data.decode(json.detect_encoding(data))
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None
    reader = _Reader(settings, path, text)
    tools = table.pop("tool", {})
    reader.need(isinstance(tools, dict), "tool", "a table")
    section = tools.get("clcheck", {})
    reader.need(isinstance(section, dict), "clcheck", "a table")
    if os.path.basename(path) == "pyproject.toml":
        table = section
    else:  # a section that is copied from a pyproject.toml works as it is
        for name in tools:
            reader.one_of(name, ("clcheck",), "tool")
        reader.need(not (table and section), next(iter(table), ""), "in [tool.clcheck], like the other keys")
        table = table or section
    for key, value in table.items():
        reader.take(key, value)
