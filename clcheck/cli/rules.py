"""`clcheck rules`: lists the rules, a line each."""

import argparse

from clcheck.configuration import read_configuration
from clcheck.rules.api import Rule
from clcheck.rules.catalogue import load_rules
from clcheck.settings import Settings
from clcheck.terminal import printable


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--plugin", metavar="FILE", action="append", default=[], help="load rules from a Python file; repeatable")
    add("--config", metavar="FILE", help="read this in place of the nearest clcheck.toml or pyproject.toml")


def rules_for(options: argparse.Namespace) -> dict[str, Rule]:
    """The rules that `clcheck run` would apply with the same options."""
    settings = Settings()
    read_configuration(settings, options.config)
    return load_rules((*settings.plugins, *options.plugin))


def main(options: argparse.Namespace) -> int:
    rules = rules_for(options)
    width = max(map(len, rules))
    for name, rule in sorted(rules.items()):
        print(printable(f"{name:{width}}  {rule.level:7}  {rule.summary}".rstrip()))
    return 0
