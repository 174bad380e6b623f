"""Mends the file that addr2line gives for the first header whose code a DWARF 5 unit holds.

A line table starts each sequence in its file 1. addr2line (as of binutils 2.40) starts in file 0, the unit's own
source, and so gives a header's line under that name.
"""

import os
from itertools import islice, pairwise
from typing import Any

from clcheck.model.lazy import lazy

LARGEST_MODULE = 256 << 20  # pyelftools reads whole sections
UNITS_WITHOUT_INDEX = 64


def _path(unit: Any, table: Any, index: int) -> str:
    entry, folders = table["file_entry"][index], table["include_directory"]
    built_in = unit.get_top_DIE().attributes.get("DW_AT_comp_dir")
    parts = (built_in.value if built_in else b"", folders[entry.dir_index], entry.name)
    return os.path.normpath(os.fsdecode(os.path.join(*parts)))


class LineTables:
    def __init__(self, path: str) -> None:
        self.path = path

    @lazy
    def _dwarf(self) -> Any:
        from elftools.elf.elffile import ELFFile

        with open(self.path, "rb") as file:
            return ELFFile(file).get_dwarf_info(relocate_dwarf_sections=False)

    @lazy
    def _index(self) -> Any:
        return self._dwarf.get_aranges()

    def _units(self, address: int) -> Any:
        offset = self._index.cu_offset_at_addr(address) if self._index else None
        if offset is None:  # Clang writes no index
            return islice(self._dwarf.iter_CUs(), UNITS_WITHOUT_INDEX)
        return [self._dwarf.get_CU_at(offset)]

    def _header_at(self, address: int, reported: str) -> str | None:
        for unit in self._units(address):
            table = self._dwarf.line_program_for_CU(unit)
            if not table or table["version"] < 5 or len(table["file_entry"]) < 2:
                continue
            if _path(unit, table, 0) == reported != _path(unit, table, 1):
                for row, after in pairwise(each.state for each in table.get_entries() if each.state):
                    if row.file == 1 and not row.end_sequence and row.address <= address < after.address:
                        return _path(unit, table, 1)
        return None

    def true_file(self, address: int, reported: str) -> str:
        try:
            return (os.path.getsize(self.path) <= LARGEST_MODULE and self._header_at(address, reported)) or reported
        except Exception:  # pyelftools raises many kinds for what it cannot read; addr2line's answer then stands
            return reported
