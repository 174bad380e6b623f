"""What a run is asked to do. The program waits for this module, so it imports next to nothing."""

import os

from clcheck.errors import UsageError, suggestion

ON_VIOLATION = ("report", "block", "abort", "trap")
FAIL_ON = ("error", "warning", "never")
EXAMPLES = os.path.join(os.path.dirname(__file__), "rules", "examples")


class Settings:
    def __init__(self) -> None:
        self.targets: list[str] = []
        self.plugins: list[str] = []
        self.ignores: list[dict[str, str]] = []  # each has some of: rule, kernel, module, file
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

    def check_rule_names(self) -> None:
        """Each built-in rule has an example, so most names are settled without importing the rules."""
        doubtful = [name for name in self.rule_places if f"{name}.c" not in os.listdir(EXAMPLES)]
        if doubtful or self.plugins:
            from clcheck.rules.catalogue import load_rules

            known = load_rules(tuple(self.plugins))
            for name in doubtful:
                if name not in known:
                    raise UsageError(f"{self.rule_places[name]}: unknown rule {name!r}{suggestion(name, known)}")
