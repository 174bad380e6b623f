import contextlib
import os
import signal
from pathlib import Path

import pytest
from harness import compile_c
from process.running import Running


@pytest.fixture(scope="session")
def life(tmp_path_factory):
    return compile_c(tmp_path_factory.mktemp("life"), Path(__file__).with_name("life.c").read_text(), name="life.c")


@pytest.fixture
def start(tmp_path):
    """Starts a run in a session of its own, and ends what is left of it after the test."""
    started = []

    def start(command, *options, **keywords):
        started.append(Running(tmp_path, command, *options, **keywords))
        return started[-1]

    yield start
    for each in started:
        with each.process, contextlib.suppress(ProcessLookupError):
            os.killpg(each.pid, signal.SIGKILL)
