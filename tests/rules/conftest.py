from pathlib import Path

import pytest
from harness import compile_c


@pytest.fixture(scope="session")
def quirks(tmp_path_factory):
    """The flags that link a program with quirks.c ahead of the loader."""
    source = Path(__file__).with_name("quirks.c").read_text()
    library = compile_c(tmp_path_factory.mktemp("quirks"), source, "-shared", "-fPIC", name="libquirks.c")
    return ["-Wl,--no-as-needed", library]
