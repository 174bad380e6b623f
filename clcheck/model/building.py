"""Calls that build programs."""

import os
import re
from collections.abc import Sequence

from clcheck._shim import lib
from clcheck.model.answers import as_text
from clcheck.model.call import LONGEST_TEXT, Call
from clcheck.model.kernels import Device, Program
from clcheck.model.lazy import lazy
from clcheck.model.opencl import cl
from clcheck.model.profile import Profile
from clcheck.model.sources import Reader
from clcheck.signatures import SourceError, SourceInfo, may_define_constants, may_define_locals, read_source

UNIFORM = "-cl-uniform-work-group-size"


class BuildProgram(Call):
    """clBuildProgram, clCompileProgram and clLinkProgram."""

    functions = "cl(Build|Compile|Link)Program"

    @property
    def passed_options(self) -> int:
        """The program's own pointer. Once a hook has replaced it, a register holds it, with 1 for NULL."""
        replaced = int(self.register(lib.REG_REPLACED))
        return self["options"] if not replaced else 0 if replaced == 1 else replaced

    @lazy
    def options(self) -> str:
        return os.fsdecode(self.trace.pinned_text(self.passed_options, LONGEST_TEXT)) if self.passed_options else ""

    @lazy
    def built_for(self) -> list[Device]:
        listed = [each.tag.about for each in self.list_named("device_list") if each.kind == "device"]
        return listed or list(self.context_devices)

    @property
    def devices(self) -> Sequence[Profile]:
        return [device.profile for device in self.built_for]

    @lazy
    def program(self) -> Program:
        """What the call is to make."""
        words = self.options.split()
        if "input_programs" in self:
            inputs = [each.program for each in self.list_named("input_programs") if each.kind == "program"]
            return Program(
                "link",
                options=" ".join([*(each.options for each in inputs), self.options]),
                non_uniform=all(each.non_uniform for each in inputs),
                readers=tuple(reader for each in inputs for reader in each.readers),
                may_define_constants=any(each.may_define_constants for each in inputs),
                needs_locals=any(each.needs_locals for each in inputs),
            )
        old = self.objects["program"].program
        devices = old.devices.union(self.built_for)
        non_uniform = UNIFORM not in words
        # A build for some devices leaves those for the others as they were.
        is_mixed = old.options != self.options and bool(devices.difference(self.built_for))
        if old.origin == "source":
            standard = ["", *re.findall(r"-cl-std=(\S+)", self.options)][-1].upper()
            non_uniform &= standard.startswith(("CL2", "CL3", "CLC++"))
        non_uniform |= is_mixed and old.non_uniform
        new = old._replace(
            options=self.options, devices=devices, non_uniform=non_uniform, earlier=old._replace(earlier=None)
        )
        if old.source is None:
            return new
        profiles = [*(each.profile for each in self.built_for), *self.world.targets]
        matter = any(each.local_mem_reserved if each.is_target else each.omits_local_variables for each in profiles)
        needs_locals = matter and may_define_locals(old.source, self.options)
        options = {old.options, self.options} if is_mixed else {self.options}
        return new._replace(
            readers=self._readers(old.source, options, needs_locals),
            may_define_constants=may_define_constants(old.source, self.options),
            needs_locals=needs_locals,
        )

    @property
    def log(self) -> str:
        """What the compilers of its devices have said, once the call has returned."""
        program = self.get("program") or self.result
        questions = [(program, each.handle, cl.PROGRAM_BUILD_LOG) for each in self.built_for if program]
        logs = (as_text(self.ask_driver("clGetProgramBuildInfo", *each)).strip() for each in questions)
        return "\n".join(dict.fromkeys(logs))

    def _headers(self) -> dict[str, str]:
        programs = self.list_named("input_headers")
        names = self.trace.array(self["header_include_names"], len(programs)) if programs else ()
        return {
            self.trace.text(name, 4096).decode(errors="surrogateescape"): each.program.source or ""
            for name, each in zip(names, programs, strict=True)
            if each.kind == "program"
        }

    def _readers(self, source: str, options: set[str], with_locals: bool) -> tuple[Reader, ...]:
        """Reads the source as the compiler of each device would."""
        self.trace.reusable = False
        headers, cwd = self._headers(), self.trace.thread.directory()
        compilers = {(each, device.compiler) for each in options for device in self.built_for}

        def parse() -> SourceInfo:
            first, *others = [
                read_source(source, *each, cwd=cwd, headers=headers, with_locals=with_locals) for each in compilers
            ]
            if any(other != first for other in others):
                raise SourceError("it means different things on the devices that it was built for")
            return first

        return (Reader(source, parse, self.world.note_unchecked),) if compilers else ()
