"""The command line. Each command is a module with `configure(parser)` and `main(options)`."""

import argparse
import importlib
import os
import sys

from clcheck import __version__
from clcheck.errors import ClcheckError, UsageError, suggestion

COMMANDS = {
    "run": "run a program and check its OpenCL calls",
    "report": "merge logs into text, JSON, SARIF, JUnit XML or HTML",
    "devices": "list installed devices and built-in targets",
    "rules": "list the rules",
    "explain": "show a rule with a bad and a good example",
    "doctor": "check this machine's set-up",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str):  # type: ignore[no-untyped-def]  # NoReturn would cost the import of typing
        raise UsageError(f"{message} (see '{self.prog} --help')")


def _dispatch(arguments: list[str]) -> int:
    if not arguments or arguments[0].startswith("-"):
        parser = Parser(prog="clcheck", description="Check OpenCL programs for API misuse.")
        parser.add_argument("--version", action="version", version=f"clcheck {__version__}")
        listing = parser.add_subparsers(metavar="COMMAND", required=True)
        for command, summary in COMMANDS.items():
            listing.add_parser(command, help=summary)
        parser.parse_args(arguments)
    name = arguments[0]
    if name not in COMMANDS:
        raise UsageError(f"unknown command {name!r}{suggestion(name, COMMANDS)}")
    # Only the chosen command is imported: the program under test waits for this.
    module = importlib.import_module(f"clcheck.cli.{name}")
    parser = Parser(prog=f"clcheck {name}", description=COMMANDS[name], allow_abbrev=False)
    module.configure(parser)
    status: int = module.main(parser.parse_args(arguments[1:]))
    return status


def main(arguments: list[str] | None = None) -> int:
    try:
        return _dispatch(sys.argv[1:] if arguments is None else arguments)
    except ClcheckError as error:
        from clcheck.terminal import printable

        print(f"clcheck: {printable(str(error))}", file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit complains again
        return 141
    except KeyboardInterrupt:
        return 130
