# SPDX-License-Identifier: GPL-2.0
"""make run: profiles Lua in a guest and draws the flame graph."""
import re
from collections import Counter
from pathlib import Path

from . import LAB, LabError, debian, guest, root, userspace
from .boards import Target

# Debian ships Brendan Gregg's flamegraph.pl inside this package.
RENDERER_PACKAGE = "libdevel-nytprof-perl"


def fold(samples: str) -> Counter[tuple[str, ...]]:
    """Count the stacks, outermost frame first, in the output of perf script."""
    stacks: Counter[tuple[str, ...]] = Counter()
    for sample in filter(str.strip, samples.split("\n\n")):
        frames = re.findall(r"^\s+[\da-f]+ (.+) \((.*)\)$", sample, re.MULTILINE)
        stacks[(sample.split()[0], *(symbol + "_[k]" * ("kernel" in dso)
                                     for symbol, dso in reversed(frames)))] += 1
    return stacks


def _draw(target: Target, stacks: Counter[tuple[str, ...]], out: Path) -> None:
    (out / "stacks.folded").write_text("".join(f"{';'.join(stack)} {count}\n"
                                               for stack, count in sorted(stacks.items())))
    renderer = next(debian.binary(RENDERER_PACKAGE).rglob("flamegraph.pl"))

    def render(*options: str) -> str:
        return root.output(root.command(
            ["perl", root.inside(renderer), "--hash", "--title", f"Lua on QEMU: {target}", *options,
             "/out/stacks.folded"], read={"/out": out}))

    (out / "flamegraph.svg").write_text(render())
    # A small picture with nothing to click on, as the README has them.
    still = render("--width", "560", "--height", "11", "--fontsize", "9", "--minwidth", "3")
    (out / "flamegraph-still.svg").write_text(re.sub(
        r'<(script|style).*?</\1>|<!--.*?-->|<text[^>]* id="(?!title).*?</text>| on\w+="[^"]*"', "",
        still, flags=re.DOTALL))


def run(target: Target, out: Path) -> None:
    job = guest.Job((LAB / "profile/profile.sh").read_bytes(), share=LAB / "profile", out=out,
                    programs=[userspace.lua(target.board.arch)],
                    on_stdout=guest.to_stdout, on_console=guest.to_stderr)
    guest.run(target, job).check()
    stacks = fold((out / "samples.txt").read_text())
    if not stacks:
        raise LabError("perf record took no sample")
    _draw(target, stacks, out)

    total, whole = stacks.total(), sum(n for stack, n in stacks.items() if "main" in stack)
    print(f"{whole} of {total} call chains ({whole / total:.1%}) reach main, on QEMU: {target}")
    for name in ("perf.data", "report.txt", "flamegraph.svg"):
        print(out / name)
