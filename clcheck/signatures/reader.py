"""Run the stages, and gather kernels, constants and who refers to whom."""

import re
from collections import Counter
from collections.abc import Mapping

from clcheck.signatures import doubt
from clcheck.signatures.api import Compiler, ConstantData, LocalData, SourceError, SourceInfo, SourceParameter
from clcheck.signatures.attributes import without_attributes
from clcheck.signatures.brackets import group_end
from clcheck.signatures.constants import Variable, local_declarations, read_declaration
from clcheck.signatures.directives import Preprocessor
from clcheck.signatures.includes import File, Includes
from clcheck.signatures.limits import Budget
from clcheck.signatures.macros import Macros
from clcheck.signatures.options import parse_options
from clcheck.signatures.outline import Declaration, Outline, without_members
from clcheck.signatures.packing import Packing, without_pragmas
from clcheck.signatures.parameters import Parameters
from clcheck.signatures.predefined import predefined_macros
from clcheck.signatures.scope import Scope
from clcheck.signatures.syntax import Unparsable
from clcheck.signatures.text import CONSTANT_WORDS, IDENTIFIER, clean

_KERNEL = re.compile(r"\b(?:__)?kernel\b")
_FUNCTION_NAME = re.compile(r"\b(\w+)[\s\1-\3]*\(")
_TYPE_WORDS = frozenset({"typedef", "struct", "union", "enum"})


def read(
    source: str, options: str, compiler: Compiler, cwd: str, headers: Mapping[str, str], with_locals: bool
) -> SourceInfo:
    budget = Budget()
    budget.spend(len(source) + len(options))
    parsed = parse_options(options)
    predefined = predefined_macros(compiler, parsed)
    includes = Includes(cwd, parsed.include_directories, headers, budget)
    events = Preprocessor(Macros(predefined, budget), includes, budget).run(File("", parsed.directives + clean(source)))
    program = _Program(compiler.address_bits, budget)
    program.keywords |= {"local", "__local"} if with_locals else set()
    outline = Outline(Macros(predefined, budget), program.keywords, budget)
    for declaration in outline.declarations(events):
        program.add(declaration)
    info = program.result()
    if not (info.kernels or info.constants) and (program.failure or outline.is_incomplete):
        raise SourceError(f"the source will not parse at {program.failure or 'its end'}")
    return info


class _Program:
    def __init__(self, address_bits: int, budget: Budget) -> None:
        self.keywords = {*CONSTANT_WORDS, "typedef", "enum"}  # they start a declaration that matters inside a function
        self.failure = ""  # the first declaration that would not parse
        self._budget = budget
        self._packing = Packing()
        self._scope = Scope(address_bits, self._packing)
        self._kernels: dict[str, tuple[SourceParameter, ...]] = {}
        self._parameters = Parameters(self._scope)
        self._doubtful: set[str] = set()
        self._functions: list[tuple[str, Declaration]] = []
        self._kernel_names: set[str] = set()  # also of those whose parameters would not parse
        self._constants: list[tuple[str, Variable]] = []  # each under its own name, or that of its function
        self._local_data: dict[str, LocalData] = {}

    def add(self, declaration: Declaration) -> None:
        self._budget.check_time()
        self._packing.follow(declaration.text)
        text = doubt.standalone(without_pragmas(declaration.text), 0)
        try:
            if declaration.body is not None:
                self._add_function(text, declaration.body)
            elif not (self.keywords | _TYPE_WORDS).isdisjoint(IDENTIFIER.findall(text.partition("=")[0])):
                self._parameters.forget()
                found = read_declaration(text, self._scope, self.keywords)
                self._constants += [(variable.name, variable) for variable in found if not variable.is_local]
        except Unparsable:
            self.failure = self.failure or repr(" ".join(doubt.unmarked(text[:200]).split())[:60])

    def result(self) -> SourceInfo:
        callers = self._referrers() if self._constants else {}
        constants = tuple(
            ConstantData(variable.name, variable.size, self._kernels_reaching(key, callers))
            if variable.exists
            else ConstantData(variable.name, None, frozenset())
            for key, variable in self._constants
        )
        return SourceInfo(self._kernels, constants, frozenset(self._doubtful), self._local_data)

    def _add_function(self, head: str, body: str) -> None:
        head = without_attributes(head)
        names = _top_level_calls(head)
        if not names:
            raise Unparsable
        name, start, end = names[-1]
        self._functions.append((name, Declaration(head[start:end], body)))
        self._add_variables(name, body)
        if _KERNEL.search(head, 0, start):
            self._kernel_names.add(name)
            self._kernels[name], doubtful = self._parameters.read(head[:end], start)
            if doubtful:
                self._doubtful.add(name)

    def _add_variables(self, function: str, body: str) -> None:
        if not any(keyword in body for keyword in self.keywords - _TYPE_WORDS):
            return
        scope, found = self._scope.inner(), []
        for text in local_declarations(without_pragmas(body), self.keywords | _TYPE_WORDS):
            self._budget.check_time()
            try:
                found += read_declaration(text, scope, self.keywords)
            except Unparsable:
                continue
        self._constants += [(function, each) for each in found if not each.is_local]
        if "local" in self.keywords and any(each.is_local for each in found):
            uses = Counter(IDENTIFIER.findall(without_members(body)))  # compilers drop a variable that is not used
            used = [each for each in found if each.is_local and uses[each.name] > 1]
            known = [each for each in used if each.exists and each.size]
            alignment = min((each.alignment or 1 for each in known), default=1)
            self._local_data[function] = LocalData(sum(each.size or 0 for each in known), alignment, known == used)

    def _referrers(self) -> dict[str, set[str]]:
        """For each function and constant, the functions that are sure to name it."""
        referrers: dict[str, set[str]] = {name: set() for name, _ in (*self._functions, *self._constants)}
        for function, (parameters, body) in self._functions:
            self._budget.check_time()
            named = referrers.keys() & IDENTIFIER.findall(without_members(doubt.sure_part(body or "")))
            for name in named.difference(IDENTIFIER.findall(parameters)):
                referrers[name].add(function)
        return referrers

    def _kernels_reaching(self, name: str, referrers: dict[str, set[str]]) -> frozenset[str]:
        self._budget.check_time()
        reached, pending = {name}, [name]
        while pending:
            new = referrers[pending.pop()] - reached
            reached |= new
            pending += new
        return frozenset(reached & self._kernel_names)


def _top_level_calls(head: str) -> list[tuple[str, int, int]]:
    """Each `name(...)` outside parentheses, with the span of its parentheses. The last is the function's own."""
    calls: list[tuple[str, int, int]] = []
    while match := _FUNCTION_NAME.search(head, calls[-1][2] if calls else 0):
        calls.append((match[1], match.end() - 1, group_end(head, match.end() - 1)))
    return calls
