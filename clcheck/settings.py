"""What a run is asked to do. The program waits for this module, so it imports next to nothing."""

import os

from clcheck.errors import UsageError, suggestion

ON_VIOLATION = ("report", "block", "abort", "trap")
FAILING = {"error": ("error",), "warning": ("error", "warning"), "never": ()}
FAIL_ON = tuple(FAILING)
EXAMPLES = os.path.join(os.path.dirname(__file__), "rules", "examples")


class Settings:
    def __init__(self) -> None:
        self.targets: list[str] = []
        self.plugins: list[str] = []
        self.ignores: list[dict[str, str]] = []  # each has some of: rule, kernel, module, file; and root
        self.levels: dict[str, str] = {}
        self.rule_places: dict[str, str] = {}  # where each rule's name was typed, for the message if it is wrong
        self.baseline: str | None = None
        self.write_baseline: str | None = None
        self.log: str | None = None
        self.on_violation = "report"
        self.fail_on = "error"
        self.leaks = False
        self.allow_no_opencl = False
        self.fail_on_unchecked = False
        self.quiet = False
        self.clearances = True

    def fails_on(self, level: str) -> bool:
        return level in FAILING[self.fail_on] and not self.write_baseline

    def check_rule_names(self) -> None:
        """Before the program starts, so that a faulty plugin or a misspelt name costs no run."""
        if self.plugins:
            self._rules()
        self.check_rules(self.rule_places)

    def check_rules(self, places: dict[str, str]) -> None:
        """Each key is a rule's name, or a pattern that must match one."""
        for name, place in places.items():
            # Each built-in rule has an example, so most names are settled without importing the rules.
            if f"{name}.c" not in os.listdir(EXAMPLES):
                from fnmatch import fnmatchcase

                known = self._rules()
                if not any(fnmatchcase(each, name) for each in known):
                    advice = suggestion(name, known) or "; 'clcheck rules' lists them"
                    raise UsageError(f"{place}: unknown rule {name!r}{advice}")

    def _rules(self) -> list[str]:
        from clcheck.rules.catalogue import load_rules

        return list(load_rules(tuple(self.plugins)))
