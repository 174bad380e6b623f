import os

import pytest

pytest.register_assert_rewrite("harness")
pytest_plugins = ["pytester"]

# The tests' expectations are PoCL's, whatever else is installed.
POCL = "/etc/OpenCL/vendors/pocl.icd"
if os.path.exists(POCL):
    os.environ.setdefault("OCL_ICD_VENDORS", POCL)
os.environ.setdefault("EXAMPLE_PLATFORM", "Portable")
