# SPDX-License-Identifier: GPL-2.0
"""make sizes: how much the series adds to vmlinux, without its KUnit tests."""
from . import kernel, root
from .boards import Target

SECTIONS = ("text", "data", "bss")


def _sizes(target: Target, which: str) -> list[int]:
    linux = kernel.build(target.board.arch, target.linux, which, target.config, tests=False)
    listing = root.output(root.command([f"{target.board.arch.triplet}-size",
                                        root.inside(linux / "vmlinux")]))
    return [int(word) for word in listing.splitlines()[1].split()[:len(SECTIONS)]]


def run(targets: list[Target]) -> None:
    """The boards of an architecture share one kernel, and so one row."""
    sharing: dict[str, list[Target]] = {}
    for target in targets:
        sharing.setdefault(target.board.arch.name, []).append(target)

    print(f"Bytes that the series adds to vmlinux: LINUX={targets[0].linux}\n")
    print("".join(f"{name:>10}" for name in (*SECTIONS, "of all")) + "  boards", flush=True)
    for group in sharing.values():
        stock, patched = (_sizes(group[0], which) for which in ("stock", "patched"))
        print("".join(f"{new - old:>+10,}" for old, new in zip(stock, patched)) +
              f"{sum(patched) / sum(stock) - 1:>+10.2%}  " +
              " ".join(target.board.name for target in group), flush=True)
