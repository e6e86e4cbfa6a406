# SPDX-License-Identifier: GPL-2.0
"""The user call chains in a perf.data, with the files that their addresses are in."""
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import LabError

RECORD_LOST, RECORD_FORK, RECORD_SAMPLE, RECORD_MMAP2 = 2, 7, 9, 10
SAMPLE_TID, SAMPLE_CALLCHAIN, SAMPLE_IDENTIFIER = 1 << 1, 1 << 5, 1 << 16
# Each of the fields that can come before a call chain takes 8 bytes.
FIELDS_BEFORE_CHAIN = 0x3cf | SAMPLE_IDENTIFIER
MODES, MODE_KERNEL = 7, 1
CONTEXT_USER = 2 ** 64 - 512


@dataclass(frozen=True)
class Mapping:
    start: int
    end: int
    offset: int
    file: str


@dataclass
class Sample:
    chain: list[int]
    mappings: tuple[Mapping, ...]
    size: int
    in_kernel: bool

    def place(self, address: int) -> tuple[str, int]:
        """A file and the offset in it."""
        for mapping in reversed(self.mappings):
            if mapping.start <= address < mapping.end:
                return mapping.file, address - mapping.start + mapping.offset
        return "", address

    def address_of(self, file: str, offset: int) -> int:
        for mapping in reversed(self.mappings):
            if mapping.file == file and 0 <= offset - mapping.offset < mapping.end - mapping.start:
                return offset - mapping.offset + mapping.start
        return offset


def samples(file: Path) -> Iterator[Sample]:
    """For a recording of one event on one CPU, whose records are in order."""
    data = file.read_bytes()
    order = "<" if data.startswith(b"PERFILE2") else ">"

    def read(layout: str, offset: int) -> tuple[int, ...]:
        return struct.unpack_from(order + layout, data, offset)

    attrs, _, at, size = read("4Q", 24)
    fields, = read("Q", attrs + 24)
    tid_at = 8 + 8 * (fields & (SAMPLE_IDENTIFIER | SAMPLE_TID - 1)).bit_count()
    chain_at = 8 + 8 * (fields & FIELDS_BEFORE_CHAIN).bit_count()
    mappings: dict[int, tuple[Mapping, ...]] = {}
    end = at + size
    while at < end:
        kind, mode, length = read("IHH", at)
        if kind == RECORD_LOST:
            raise LabError(f"{file.name} has lost samples")
        if kind == RECORD_FORK:
            child, parent = read("II", at + 8)
            mappings[child] = mappings.get(parent, ())
        elif kind == RECORD_MMAP2:
            pid, _, start, span, offset = read("IIQQQ", at + 8)
            name = data[at + 72:at + length].partition(b"\0")[0].decode()
            mappings[pid] = (*mappings.get(pid, ()), Mapping(start, start + span, offset, name))
        elif kind == RECORD_SAMPLE:
            ips = read(f"{read('Q', at + chain_at)[0]}Q", at + chain_at + 8)
            user = ips[ips.index(CONTEXT_USER) + 1:] if CONTEXT_USER in ips else ()
            yield Sample([ip & ~1 for ip in user], mappings.get(read("I", at + tid_at)[0], ()),
                         length, mode & MODES == MODE_KERNEL)
        at += length
