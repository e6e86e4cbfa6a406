# SPDX-License-Identifier: GPL-2.0
"""A perf.data, as the build root's perf reads it."""
import os
import re
import shutil
import struct
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha1
from itertools import takewhile
from pathlib import Path
from sys import intern
from typing import NamedTuple

from .. import LabError, root
from ..cache import folder

# The first bytes of a perf.data, by the byte order of the machine that has written it
MAGIC = {b"PERFILE2": "<", b"2ELIFREP": ">"}
PIPE_HEADER_BYTES = 16
# The size of perf_event_attr in the build root's perf
KNOWN_ATTR_BYTES = 136
KERNEL, UNKNOWN = "[kernel.kallsyms]", "[unknown]"
ANONYMOUS = "//anon"
# No kernel of these architectures lies lower.
LOWEST_KERNEL_ADDRESS = 1 << 31

SAMPLE = re.compile(r" *(.*?) +(-?\d+)/(-?\d+) +([A-Za-z]*) +([\d.]+): +(\d+) +(\S+): ?(.*)",
                    re.DOTALL)
FRAME = re.compile(r"\s*([\da-f]+) \((.*)\)")
MAPPING = re.compile(r"PERF_RECORD_MMAP2? (-?\d+)/\S+ \[(\w+)\((\w+)\) @ (\w+) ?(?:<(\w+)>)?"
                     r".*?\]: (\S+) (.*)")
FORK = re.compile(r"PERF_RECORD_FORK\((\d+):\d+\):\((\d+):")


class Frame(NamedTuple):
    """The address is an offset in the file. In the kernel and in generated code it is whole."""
    file: str
    address: int
    is_kernel: bool
    is_return: bool


class Sample(NamedTuple):
    command: str
    thread: str
    time: str
    period: int
    event: str
    chain: int


class Mapping(NamedTuple):
    start: int
    size: int
    offset: int


@dataclass
class Recording:
    samples: list[Sample] = field(default_factory=list)
    # Each distinct chain once, innermost frame first
    chains: list[tuple[Frame, ...]] = field(default_factory=list)
    # These two are by the name of the file. That of the kernel's mapping ends in a symbol.
    mappings: dict[str, Mapping] = field(default_factory=dict)
    build_ids: dict[str, set[str]] = field(default_factory=dict)
    # The number of records of each type
    records: Counter[str] = field(default_factory=Counter)


def is_perf_data(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(8) in MAGIC


def _check_length(file: Path, shown: str) -> None:
    """perf reads what there is of some files that are cut short, and gives a part of a profile."""
    with file.open("rb") as stream:
        def read(offset: int) -> tuple[int, int]:
            stream.seek(offset)
            data = stream.read(16)
            if len(data) < 16:
                raise LabError(f"{shown} is truncated: it ends after {file.stat().st_size} bytes")
            return struct.unpack(f"{order}2Q", data)

        order = MAGIC[stream.read(8)]
        if read(0)[1] == PIPE_HEADER_BYTES:
            return
        start, size = read(40)
        if not size:
            raise LabError(f"{shown} is truncated: perf record was killed before it had finished")
        # A table of the sections that describe the system follows the samples.
        sections = sum(word.bit_count() for word in (*read(72), *read(88)))
        read(max([start + size, *(sum(read(start + size + 16 * index))
                                  for index in range(sections))]) - 16)


@contextmanager
def _readable(file: Path) -> Iterator[Path]:
    """perf refuses a newer perf's larger perf_event_attr. A copy has those cut to its size."""
    with file.open("rb") as stream:
        header = stream.read(40)
        order = MAGIC[header[:8]]
        header_bytes, entry_bytes, start, size = struct.unpack(f"{order}8x4Q", header.ljust(40))
        if header_bytes == PIPE_HEADER_BYTES or not KNOWN_ATTR_BYTES < entry_bytes - 16 < 4096:
            yield file
            return
        stream.seek(start)
        old = stream.read(min(size, file.stat().st_size))

    # An entry is an attr, whose second word is its size, and then where its ids are.
    entries = [old[at:at + entry_bytes] for at in range(0, len(old), entry_bytes)]
    new = b"".join(entry[:4] + struct.pack(f"{order}I", KNOWN_ATTR_BYTES) +
                   entry[8:KNOWN_ATTR_BYTES] + entry[-16:] for entry in entries)
    with tempfile.NamedTemporaryFile(dir=folder("recordings")) as copy:
        shutil.copyfile(file, copy.name)
        os.pwrite(copy.fileno(), struct.pack(f"{order}3Q", KNOWN_ATTR_BYTES + 16, start, len(new)),
                  16)
        os.pwrite(copy.fileno(), new, start)
        yield Path(copy.name)


def _perf(file: Path, shown: str, *arguments: str) -> Iterator[str]:
    """Yields the output by records: a line, with those after it that start with a tab."""
    argv = root.command(["perf", *arguments, "--force", "-i", "/perf.data"],
                        read={"/perf.data": file})
    with (tempfile.TemporaryFile("w+", errors="replace") as complaints,
          subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                           stderr=complaints, encoding="utf-8", errors="replace") as perf):
        assert perf.stdout
        rest = ""
        while piece := perf.stdout.read(1 << 20):
            *records, rest = re.split(r"\n+(?=[^\t\n])", rest + piece)
            yield from records
        yield rest.rstrip("\n")
        if perf.wait():
            complaints.seek(0)
            cause = complaints.readline().strip() or f"exit status {perf.returncode}"
            raise LabError(f"perf cannot read {shown}: {cause}")


class _Space:
    """The mappings of a process at one time, by file. A new mapping makes a new one of these."""

    def __init__(self, process: str, mappings: dict[str, tuple[Mapping, ...]],
                 sampled: dict[str, Mapping]):
        self.process, self.mappings = process, mappings
        # For each file, a mapping that has held a frame. All spaces share this.
        self.sampled = sampled
        # Millions of lines name a few thousand frames, so each is parsed once.
        self.frame = cache(self._parse)
        # The number of each chain, by a hash of its text
        self.chains: dict[bytes, int] = {}

    def with_mapping(self, process: str, file: str, mapping: Mapping) -> "_Space":
        return _Space(process, {**self.mappings, file: (mapping, *self.mappings.get(file, ()))},
                      self.sampled)

    def _parse(self, line: str, is_kernel: bool, is_return: bool) -> Frame:
        found = FRAME.fullmatch(line)
        address, file = (int(found[1], 16), intern(found[2])) if found else (0, UNKNOWN)
        if file == ANONYMOUS:
            # Without the permissions, perf does not know this for generated code.
            return Frame(f"/tmp/perf-{self.process}.map", address, is_kernel, is_return)
        for mapping in self.mappings.get(file, ()):
            if 0 <= address - mapping.start < mapping.size:
                self.sampled[file] = mapping
                return Frame(file, address - mapping.start + mapping.offset, is_kernel, is_return)
        return Frame(file, address, is_kernel, is_return)

    def chain(self, text: str, in_kernel: bool) -> tuple[Frame, ...]:
        """The kernel's part of a chain and the user's each start with a PC."""
        lines = text.strip().split("\n") if text.strip() else []
        user = len([*takewhile(_may_be_kernel, lines)]) if in_kernel else 0
        return tuple(self.frame(line, index < user, index not in (0, user))
                     for index, line in enumerate(lines))


@cache
def _may_be_kernel(line: str) -> bool:
    """Without kallsyms, perf has no mapping for the kernel."""
    found = FRAME.fullmatch(line)
    if found and found[2] == UNKNOWN:
        return int(found[1], 16) >= LOWEST_KERNEL_ADDRESS
    return bool(found and re.search(r"^\[(?!vdso|sigpage|vectors)|\.ko\b|^bpf_", found[2]))


def _read_records(recording: Recording, records: Iterator[str]) -> None:
    """They come in the order of time."""
    sampled: dict[str, Mapping] = {}
    spaces: dict[str, _Space] = defaultdict(lambda: _Space("", {}, sampled))
    for record in records:
        if " PERF_RECORD_" not in record and (found := SAMPLE.fullmatch(record)):
            command, process, thread, mode, time, period, event, text = found.groups()
            space = spaces[process]
            chain = space.chains.setdefault(sha1((mode + text).encode()).digest(),
                                            len(recording.chains))
            if chain == len(recording.chains):
                recording.chains.append(space.chain(text, "K" in mode))
            recording.samples.append(Sample(intern(command), intern(f"{process}/{thread}"), time,
                                            int(period), intern(event), chain))
        elif found := FORK.search(record):
            spaces[found[1]] = spaces[found[2]]
        elif (found := MAPPING.search(record)) and found[6] not in ("r--p", "rw-p", "r"):
            # perf shows no permissions for the kernel, nor in a file of the other byte order.
            process, start, size, offset, build_id, _, file = found.groups()
            recording.mappings[file] = Mapping(int(start, 16), int(size, 16), int(offset, 16))
            spaces[process] = spaces[process].with_mapping(process, file, recording.mappings[file])
            if build_id:
                recording.build_ids.setdefault(file, set()).add(build_id)
    # Where perf shows no permissions, a file's last mapping can be that of its data.
    recording.mappings |= sampled


def _read(file: Path, shown: str) -> Recording:
    recording = Recording()
    for line in _perf(file, shown, "report", "--stats"):
        if found := re.match(r" *(\w+) events: +(\d+)", line):
            recording.records.setdefault(found[1], int(found[2]))
    if not recording.records["SAMPLE"]:
        raise LabError(f"{shown} has no samples")

    # With an empty --symfs, perf does not take the host's files for the board's.
    _read_records(recording, _perf(
        file, shown, "script", "--symfs", "/var/empty", "--max-stack", "1024", "--show-mmap-events",
        "--show-task-events", "-F", "comm,pid,tid,misc,time,period,event,ip,dso"))
    for line in _perf(file, shown, "buildid-list") if not recording.build_ids else []:
        if found := re.fullmatch(r"([\da-f]+) +(.+)", line):
            recording.build_ids.setdefault(found[2], set()).add(found[1])
    return recording


def read(file: Path, shown: str) -> Recording:
    """shown: what an error calls the file."""
    _check_length(file, shown)
    with _readable(file) as readable:
        return _read(readable, shown)
