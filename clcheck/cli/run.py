"""clcheck run"""

import argparse

from clcheck.configuration import read_configuration
from clcheck.errors import UsageError
from clcheck.runner.start import run
from clcheck.settings import FAIL_ON, ON_VIOLATION, Settings

SINGLE = ("log", "on_violation", "fail_on", "baseline", "write_baseline")
SWITCHES = ("leaks", "allow_no_opencl", "fail_on_unchecked", "quiet", "clearances")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "clcheck run [options] [--] PROGRAM [ARG...]"
    add = parser.add_argument
    add(
        "--log",
        metavar="FILE",
        help="write JSON Lines; %%h, %%p and %%q{VAR} stand for host, process id and a variable",
    )
    add(
        "--target", metavar="NAME|FILE", action="append", default=[], help="also apply this device's limits; repeatable"
    )
    add("--on-violation", choices=ON_VIOLATION, help="what an error does to its call (default: report, and forward it)")
    add("--fail-on", choices=FAIL_ON, help="the lowest level that fails the run (default: error)")
    add("--ignore", metavar="RULE", action="append", default=[], help="suppress a rule's findings; repeatable")
    add("--baseline", metavar="FILE", help="suppress the findings that this file lists")
    add("--write-baseline", metavar="FILE", help="accept this run's findings, and list them in this file")
    add("--plugin", metavar="FILE", action="append", default=[], help="load rules from a Python file; repeatable")
    add("--config", metavar="FILE", help="read this in place of the nearest clcheck.toml or pyproject.toml")
    add("--leaks", action="store_true", default=None, help="report objects that are never released")
    add("--allow-no-opencl", action="store_true", default=None, help="pass a run that creates no OpenCL context")
    add("--fail-on-unchecked", action="store_true", default=None, help="fail if anything could not be checked")
    add("--quiet", action="store_true", default=None, help="print neither findings nor a closing line")
    add(
        "--no-clearances",
        dest="clearances",
        action="store_false",
        default=None,
        help="run the rules on every call; slow",
    )
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)


def main(options: argparse.Namespace) -> int:
    command = options.command[options.command[:1] == ["--"] :]
    if not command:
        raise UsageError("name a program to run, as in: clcheck run ./app")
    settings = Settings()
    read_configuration(settings, options.config)
    settings.targets += options.target
    settings.plugins += options.plugin
    for name in options.ignore:
        settings.ignores.append({"rule": name})
        settings.rule_places[name] = "--ignore"
    for name in (*SINGLE, *SWITCHES):
        if getattr(options, name) is not None:
            setattr(settings, name, getattr(options, name))
    return run(command, settings)
