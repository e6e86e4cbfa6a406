# SPDX-License-Identifier: GPL-2.0
"""make fuzz: the unwinder on arbitrary code, stacks and registers."""
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import LabError, cache, root, userspace
from .tap import Result

ISAS = ("ARM", "Thumb", "MIPS32", "MIPS64", "MIPS16e", "LoongArch", "C-SKY", "x86-64")
SHORT_RUN = 20_000


def _fuzz(isa: str, inputs: int, seed: int, out: Path) -> Result:
    """The folder keeps the inputs that have found new paths, and any that has failed."""
    (out / "corpus").mkdir(parents=True, exist_ok=True)
    log = subprocess.run(root.command(
        [root.inside(userspace.fuzzers() / f"fuzz-{isa}"), f"-runs={inputs}", f"-seed={seed}",
         "-max_len=160", "-len_control=0", "-timeout=10", "-detect_leaks=0",
         "-entropic_scale_per_exec_time=1", "corpus"],
        write={"/out": out}, cwd="/out"), text=True, errors="replace", capture_output=True)
    done = re.search(r"#(\d+)\s+DONE +cov: (\d+)", log.stderr)
    if log.returncode or not done:
        return Result(isa, "failed", re.sub(r"(?m)^#\d+\t.*\n", "", log.stderr))
    return Result(isa, "passed", f"{done[1]} inputs reach {done[2]} edges")


def briefly() -> list[Result]:
    with tempfile.TemporaryDirectory(dir=cache.folder("guests")) as scratch:
        return [_fuzz(isa, SHORT_RUN, 1, Path(scratch) / isa) for isa in ISAS]


def run(inputs: int, seed: int, only: str, out: Path) -> None:
    chosen = [isa for isa in ISAS if only in isa]
    if not chosen:
        raise LabError(f"no ISA has '{only}' in its name: choose from {' '.join(ISAS)}")

    userspace.fuzzers()
    failed = []
    with ThreadPoolExecutor(root.JOBS) as pool:
        for result in pool.map(lambda isa: _fuzz(isa, inputs, seed, out / isa), chosen):
            print(f"{result.name}: {result.detail}", flush=True)
            failed += [result.name] * (result.verdict == "failed")
    if failed:
        raise LabError(f"{' '.join(failed)} failed; the inputs are in {out}")
