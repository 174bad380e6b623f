import shutil
import sys
from pathlib import Path

import pytest
from harness import TIMEOUT


class Project:
    """A pyopencl project in a folder of its own, with `gpu.py` to import."""

    def __init__(self, pytester):
        self.pytester, self.path = pytester, pytester.path
        shutil.copy(Path(__file__).with_name("opencl_project.py"), self.path / "gpu.py")
        (self.path / "conftest.py").write_text("")

    def write(self, **modules):
        self.pytester.makepyfile(**modules)

    def run(self, *command):
        return self.pytester.run(*command, timeout=TIMEOUT)

    def pytest(self, *arguments):
        return self.run(sys.executable, "-m", "pytest", "-rA", *arguments)


@pytest.fixture
def project(pytester, monkeypatch, tmp_path_factory):
    # pytester changes HOME, and with it the drivers' caches.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("COLUMNS", "200")
    return Project(pytester)
