import os
import subprocess
from pathlib import Path

import pytest
from harness import require


def _icd_files():
    places = [Path(each) for each in os.environ.get("CLCHECK_TEST_ICDS", "").split(":") if each]
    return [file for place in places for file in (sorted(place.glob("*.icd")) or [place])]


@pytest.fixture(params=_icd_files() or [None], ids=lambda file: file.stem if file else "none")
def newer_driver(request, monkeypatch):
    """Runs the test on each driver in CLCHECK_TEST_ICDS, and gives the extensions of its device."""
    if not request.param:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("CLCHECK_TEST_ICDS names no driver")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(request.param.absolute()))
    monkeypatch.delenv("EXAMPLE_PLATFORM", raising=False)
    answer = subprocess.check_output([require("clinfo"), "--raw", "--prop", "CL_DEVICE_EXTENSIONS"], text=True)
    assert "cl_khr" in answer, f"{request.param} has no device"
    return answer.split()
