"""Python programs to time."""
