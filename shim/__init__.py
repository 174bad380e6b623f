"""Builds the shim: reads the system's OpenCL headers, generates the stubs, and compiles them with native/."""
