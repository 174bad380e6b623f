"""Reads logs and writes them out for people and for other tools."""
