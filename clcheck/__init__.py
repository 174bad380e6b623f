"""Checks OpenCL programs for API misuse, on your device or another vendor's.

PYTEST_DONT_REWRITE: or pytest warns if this is imported before it, as the package has a pytest plugin.
"""

__version__ = "0.1.0"
