"""Checks OpenCL programs for API misuse, on your device or another vendor's."""

__version__ = "0.1.0"
