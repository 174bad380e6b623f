"""`clcheck explain`: shows one rule, with its bad and its good example."""

import argparse

from clcheck.cli import rules
from clcheck.errors import UsageError, suggestion
from clcheck.rules.manual import as_text
from clcheck.terminal import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", help="a name from a finding, or from 'clcheck rules'")
    rules.configure(parser)


def main(options: argparse.Namespace) -> int:
    known = rules.rules_for(options)
    if options.rule not in known:
        advice = suggestion(options.rule, known) or "; 'clcheck rules' lists them"
        raise UsageError(f"unknown rule {options.rule!r}{advice}")
    for line in as_text(known[options.rule]).split("\n"):
        print(printable(line))
    return 0
