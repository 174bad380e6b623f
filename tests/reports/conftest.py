import itertools

import pytest
from reports.sample_logs import encode

from clcheck.cli import execute


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Writes records or bytes to a new file in the working directory, and returns its name."""
    monkeypatch.chdir(tmp_path)
    numbers = itertools.count()

    def write(content):
        name = f"run{next(numbers)}.jsonl"
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else encode(content))
        return name

    return write


@pytest.fixture
def report(capsys):
    """Runs `clcheck report`, and returns its exit status, output and error output."""
    return lambda *arguments: (execute(["report", *arguments]), *capsys.readouterr())
