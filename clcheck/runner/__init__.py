"""Runs a program under the shim, and answers its questions."""
