# SPDX-License-Identifier: GPL-2.0
"""Boots a guest, runs a script or a shell in it, and judges how that ended."""
import mmap
import os
import re
import selectors
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import LabError, cache, debian, devicetree, kernel, qemu, root, userspace
from .boards import Target

Sink = Callable[[bytes], object]

DEFAULT_TIMEOUT = 600
# The file that a job's trace_options have QEMU write.
TRACE = "/run/lab/trace"
# Of the guest's memory. The initramfs is there twice while it is unpacked.
LARGEST_SHARE = 150 / 512
KERNEL_TROUBLE = re.compile(
    r"^\[ *\d+\.\d+\] (WARNING:|BUG:|UBSAN:|kernel BUG|Internal error|Unable to handle|"
    r"Kernel panic|INFO: .*(stall|blocked)|rcu: INFO|irq \d+: nobody cared|"
    r"Initramfs unpacking failed).*",
    re.MULTILINE)
# Stock Linux wakes an offline LoongArch CPU with an interrupt, and so uses RCU there.
WAKING_OFFLINE_CPU = re.compile(
    r"WARNING: suspicious RCU usage(?=(.*\n){3}.*irqdomain\.c(.*\n){,40}.*\] idle_play_dead)")
# Stock /proc/cpuinfo prints a mask for each MIPS watch register, but keeps only four.
FIFTH_WATCH_MASK = re.compile(
    r"UBSAN: array-index.*arch/mips/kernel/proc\.c(?=.*\n.*index 4 .* type 'u16 \[4\]')")
# Stock MIPS reads a system call's arguments from the user's stack in the tracepoint for it.
SYSCALL_ARGUMENTS = re.compile(
    r"BUG: sleeping function called from invalid context at arch/mips/include/asm/syscall\.h")
# Bits of /proc/sys/kernel/tainted: machine check, bad page, oops, warning, soft lockup.
TAINT_WARN = 1 << 9
TROUBLE_TAINTS = 1 << 4 | 1 << 5 | 1 << 7 | TAINT_WARN | 1 << 14


def _discard(_: bytes) -> None:
    pass


@dataclass
class Job:
    """What a guest is to do. Without a script it gives a shell on the terminal."""
    script: bytes | None = None
    share: Path | None = None
    out: Path | None = None
    programs: Sequence[Path] = ()
    timeout: float = DEFAULT_TIMEOUT
    trace_options: Sequence[str] = ()
    # fdtput's option, and its words for the PMU's node
    node_edit: tuple[str, str] | None = None
    on_stdout: Sink = _discard
    on_console: Sink = _discard


@dataclass
class Outcome:
    stdout: bytearray = field(default_factory=bytearray)
    console: bytearray = field(default_factory=bytearray)
    trace: str = ""
    status: int | None = None
    trouble: str = ""

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")

    def check(self) -> "Outcome":
        if self.trouble or self.status:
            raise LabError(self.trouble or f"the script failed with status {self.status}")
        return self


def prepare(target: Target) -> tuple[Path, Path, list[Path]]:
    """Build the emulator, the kernel and the layers of the root file system."""
    arch = target.board.arch
    return (qemu.build(arch.qemu), kernel.build(arch, target.linux, target.kernel, target.config),
            [userspace.busybox(target.user), userspace.perf(target.user, target.linux),
             userspace.init(target.user)])


def run(target: Target, job: Job) -> Outcome:
    _check_share(job.share, target.board.megabytes)
    if job.out:
        job.out.mkdir(parents=True, exist_ok=True)
    emulator, linux, layers = prepare(target)
    with tempfile.TemporaryDirectory(dir=cache.folder("guests")) as name:
        scratch = Path(name)
        machine = [root.inside(emulator), *_machine_options(target)]
        if target.board.firmware:
            package, file = target.board.firmware.split()
            machine += ["-bios", root.inside(debian.binary(package) / "src" / file)]
        if target.board.dtb:
            devicetree.write(target, machine, linux, scratch, job.node_edit)
            machine += ["-dtb", "/run/lab/board.dtb"]
        else:
            machine += target.board.wirings[target.irq].split()
        _write_initramfs(job, [*layers, *job.programs], _device_module(target, linux), scratch)
        os.mkfifo(scratch / "stdout")
        argv = root.command([*machine, *_boot_options(target, linux, job)],
                            write={"/run/lab": scratch})
        outcome = _watch(argv, job, scratch)
        _judge(outcome, scratch)
        if job.trace_options:
            outcome.trace = (scratch / "trace").read_text()
        if job.out and outcome.status is not None:
            root.output(root.command(["tar", "-xf", "/run/lab/files", "--no-same-owner",
                                      "--no-overwrite-dir", "-mC", "/out"],
                                     read={"/run/lab": scratch}, write={"/out": job.out}))
    return outcome


def _check_share(share: Path | None, megabytes: int) -> None:
    if not share:
        return
    size = sum(file.lstat().st_size for file in share.rglob("*"))
    room = int(megabytes * LARGEST_SHARE)
    if size > room << 20:
        raise LabError(f"SHARE={share} holds {size >> 20} MB; "
                       f"the guest's memory has room for {room}")


def _machine_options(target: Target) -> list[str]:
    board = target.board
    machine = board.machine if target.world == "normal" else board.secure_machine
    # With this icount a guest nanosecond is one instruction, and idle time is skipped.
    # Linux seeds its random numbers with the date, so a fixed date makes a run repeatable.
    return [*machine.split(), "-smp", str(target.cpus), "-icount", "shift=0,sleep=off",
            "-rtc", "base=2026-01-01,clock=vm",
            "-display", "none", "-nic", "none", "-monitor", "none",
            "-audio", "none", "-no-reboot", "-seed", "1"]


def _boot_options(target: Target, linux: Path, job: Job) -> list[str]:
    options = ["-kernel", f"{root.inside(linux)}/image", "-initrd", "/run/lab/initramfs", "-append",
               f"console={target.board.console} quiet loglevel=5 printk.time=1 panic=-1 "
               f"lab_port={target.board.port} {target.append}",
               "-chardev", f"stdio,id=console,signal={'off' if job.script is None else 'on'}",
               "-serial", "chardev:console", *job.trace_options]
    channels = ("stdout", "files", "status")
    for name in channels:
        options += ["-chardev", f"file,id={name},path=/run/lab/{name}"]
    return [*options, "-device", f"lab-port,address={target.board.port}," +
            ",".join(f"{name}={name}" for name in channels)]


def _device_module(target: Target, linux: Path) -> Path | None:
    """For a PMU that the stock driver finds only if a board file registers it."""
    if target.board.device_module and (target.kernel == "stock" or target.irq == "board-file"):
        return linux / f"modules/{target.board.device_module}.ko"
    return None


def _write_initramfs(job: Job, layers: list[Path], module: Path | None, scratch: Path) -> None:
    """The kernel unpacks one archive after another, so each layer has its own."""
    own = scratch / "own"
    own.mkdir()
    if module:
        shutil.copy(module, own / "device.ko")
    if job.script is not None:
        (own / "script").write_bytes(job.script)
    mounts = {"/run/share/share": job.share} if job.share else {}
    folders = [*map(root.inside, layers), "/run/lab/own", *(["/run/share"] if job.share else [])]
    # Other inode numbers or dates would take the kernel a few more or fewer instructions to
    # parse, and so move every later sample. cpio has no option for the date in a header.
    script = ('for layer; do cd "$layer"; find . -mindepth 1 -print0 | sort -z |'
              " cpio -o0 -H newc -R 0:0 --reproducible --quiet; done >/run/lab/initramfs")
    root.output(root.command(["bash", "-eo", "pipefail", "-c", script, "cpio", *folders],
                             read=mounts, write={"/run/lab": scratch}))
    shutil.rmtree(own)
    _clear_dates(scratch / "initramfs")


def _clear_dates(initramfs: Path) -> None:
    """A header of the newc format has 110 characters, and is followed by the name and the data."""
    with initramfs.open("r+b") as file, mmap.mmap(file.fileno(), 0) as archives:
        end = 0
        # In Debian 12's Python 3.11, find() reads one byte past its range, and crashes if the file
        # ends with a page. Leave the last byte out of the range, as no header can start there.
        while (start := archives.find(b"070701", end, -1)) >= 0:
            archives[start + 46:start + 54] = b"00000000"
            size, name_size = (int(archives[start + at:start + at + 8], 16) for at in (54, 94))
            end = (start + 110 + name_size + 3 & ~3) + size


def _watch(argv: list[str], job: Job, scratch: Path) -> Outcome:
    outcome = Outcome()
    interactive = job.script is None
    deadline = time.monotonic() + job.timeout
    # Opened for writing too, so that it never reads as ended before QEMU has it.
    with (open(scratch / "stdout", "r+b", buffering=0) as stdout,
          subprocess.Popen(argv, stdin=None if interactive else subprocess.DEVNULL,
                           stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child,
          selectors.DefaultSelector() as selector):
        assert child.stdout
        selector.register(stdout, selectors.EVENT_READ, (outcome.stdout, job.on_stdout))
        selector.register(child.stdout, selectors.EVENT_READ, (outcome.console, job.on_console))
        try:
            ended = False
            while (ready := selector.select(0 if ended else 1)) or not ended:
                for key, _ in ready:
                    if data := os.read(key.fd, 1 << 16):
                        kept, sink = key.data
                        kept += data
                        sink(data)
                        # Not every board can reset itself.
                        if b"Kernel panic" in outcome.console[-len(data) - 12:]:
                            deadline = min(deadline, time.monotonic() + 5)
                    else:
                        selector.unregister(key.fileobj)
                        ended = True
                if not interactive and not ended and time.monotonic() > deadline:
                    outcome.trouble = (f"the guest hangs: no end after {job.timeout:g} seconds "
                                       "(TIMEOUT= allows more)")
                    break
        finally:
            child.kill()
    return outcome


def complaints(console: str) -> list[str]:
    for fault_of_stock in (WAKING_OFFLINE_CPU, FIFTH_WATCH_MASK, SYSCALL_ARGUMENTS):
        console = fault_of_stock.sub("", console)
    return [found[0].strip() for found in KERNEL_TROUBLE.finditer(console)]


def _judge(outcome: Outcome, scratch: Path) -> None:
    console = outcome.console.decode(errors="replace")
    report = (scratch / "status").read_text().split() if (scratch / "status").exists() else []
    if report:
        outcome.status = int(report[0])

    # Of the faults of stock Linux that are allowed, this one taints the kernel.
    taints = TROUBLE_TAINTS & ~(TAINT_WARN if SYSCALL_ARGUMENTS.search(console) else 0)
    if found := complaints(console):
        outcome.trouble = f"the kernel warned: {found[0]}"
    elif report and int(report[1]) & taints:
        outcome.trouble = f"the kernel warned: it is tainted {int(report[1]):#x}"
    elif not report and not outcome.trouble:
        last = (console.strip().splitlines() or ["it printed nothing"])[-1]
        outcome.trouble = f"the guest stopped before its script ended: {last}"


def to_stdout(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.flush()


def to_stderr(data: bytes) -> None:
    sys.stderr.buffer.write(data.replace(b"\r\n", b"\n"))
    sys.stderr.flush()
