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


def _formatter(prog: str) -> argparse.HelpFormatter:
    """Given no width, argparse imports shutil and three compressors to find one, even when it prints nothing."""
    columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
    return argparse.HelpFormatter(prog, width=(columns or 80) - 2)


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
    parser = Parser(prog=f"clcheck {name}", description=COMMANDS[name], allow_abbrev=False, formatter_class=_formatter)
    module.configure(parser)
    status: int = module.main(parser.parse_args(arguments[1:]))
    return status


def _complain(sentence: str) -> None:
    from clcheck.terminal import printable

    if sys.stderr:  # or print would use the program's standard output
        print(f"clcheck: {printable(sentence)}", file=sys.stderr)


def execute(arguments: list[str]) -> int:
    try:
        return _dispatch(arguments)
    except ClcheckError as error:
        _complain(str(error))
        return error.exit_status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit complains again
        return 141
    except KeyboardInterrupt:
        return 130
    except Exception as error:  # Python's own status of 1 would stand for violations
        sys.excepthook(type(error), error, error.__traceback__)
        _complain("internal error; please report it with the traceback above")
        return ClcheckError.exit_status


def main() -> int:
    """The exit status of a process that has nothing else to do."""
    status = execute(sys.argv[1:])
    if len(sys._current_frames()) > 1:  # one for each thread
        from clcheck.cli.ending import skip_teardown

        skip_teardown(status, _complain)
    return status
