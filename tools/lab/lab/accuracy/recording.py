# SPDX-License-Identifier: GPL-2.0
"""Runs programs of the corpus under perf record, in a guest whose true chains QEMU logs."""
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from .. import LAB, LabError, boards, cache, guest, recipe, root
from ..boards import Target
from . import corpus, perf_data, shadow
from .corpus import Build, Program
from .perf_data import Sample

PERIOD = 30011
TIMEOUT = 1800
NO_THROTTLE = "sysctl -qw kernel.perf_cpu_time_max_percent=0"
RECORD = "perf record -q -N -B -m 16M -e cycles -o /out/$name.data"
# What a program's script calls. It leaves NAME.data, and may leave other files of that name.
AT_DEFAULTS = 'perf record -q -g -o /out/$name.data -- "$@" >/dev/null'
UNTHROTTLED = f'{NO_THROTTLE}; {RECORD} -c {PERIOD} -g -- "$@" >/dev/null'
MOUNT_DISK = """mkdir /disk /corpus /lib; mount -o loop,ro -t ext2 /share/disk /disk
mount --bind /disk/corpus /corpus; mount --bind /disk/lib /lib
"""
# Leave little more memory than perf and the program need, and keep the page cache turning over.
SPARE_MEGABYTES = 40
SQUEEZE = f"""mkdir /full; mount -t tmpfs -o size=100% full /full
head -c $(($(awk '/MemAvailable/ {{ print $2 }}' /proc/meminfo) / 1024 - {SPARE_MEGABYTES}))m \\
    /dev/zero >/full/zeros
while :; do cat /disk/sparse; done >/dev/null &
"""


@dataclass
class Recording:
    """The samples of one program, each with its line of QEMU's log."""
    samples: list[Sample]
    log: list[str]
    outputs: dict[str, str]


def _write_disk(layers: list[Path], share: Path) -> None:
    script = ('mkdir -p /tmp/disk/lib; for layer; do cp -rT "$layer" /tmp/disk; done; '
              "truncate -s 200M /tmp/disk/sparse; "
              "mke2fs -q -t ext2 -b 4096 -d /tmp/disk /share/disk 40M")
    root.output(root.command(["bash", "-ec", script, "disk", *map(root.inside, layers)],
                             write={"/share": share}))


def _client(build: Build) -> Path:
    arch = build.board.arch
    return recipe.build(f"socket-client-{arch.triplet}", "socket-client", compiler=arch.compiler,
                        inputs=[LAB / "accuracy/socket-client.c"])


def record(target: Target, build: Build, programs: list[Program], profile: str, *,
           disk: bool = False, pressure: bool = False, files: str = "root") -> list[Recording]:
    """files: which of the two folders of corpus.make() the guest gets."""
    serves = any(program.is_server for program in programs)
    if disk or serves:
        target = replace(target, config=boards.SYSTEM)
    layers = [corpus.make(program, build) / files for program in programs]
    script = ["set -e; cd /tmp", f"profile() {{ {profile}; }}", MOUNT_DISK * disk,
              SQUEEZE * pressure,
              *(f"name={program.name}; . /share/$name.sh" for program in programs)]

    with tempfile.TemporaryDirectory(dir=cache.folder("guests")) as scratch:
        share, out = Path(scratch) / "share", Path(scratch) / "out"
        share.mkdir()
        for program in programs:
            shutil.copy(LAB / f"accuracy/run/{program.name}.sh", share)
        shutil.copy(LAB / "profile/workload.lua", share)
        if disk:
            _write_disk(layers, share)
        outcome = guest.run(target, guest.Job(
            "\n".join(script).encode(), share=share, out=out, timeout=TIMEOUT,
            programs=[*([] if disk else layers), *([_client(build)] if serves else [])],
            trace_options=shadow.device(target, guest.TRACE)))
        if outcome.trouble or outcome.status:
            guest.to_stderr(bytes(outcome.console))
        outcome.check()
        recordings = [Recording(list(perf_data.samples(out / f"{program.name}.data")), [],
                                {file.suffix[1:]: file.read_text()
                                 for file in out.glob(f"{program.name}.*")
                                 if file.suffix != ".data"}) for program in programs]

    log = outcome.trace.splitlines()
    if len(log) != (count := sum(len(recording.samples) for recording in recordings)):
        raise LabError(f"QEMU has seen {len(log)} samples, and perf {count}")
    lines = iter(log)
    for recording in recordings:
        recording.log = [next(lines) for _ in recording.samples]
    return recordings
