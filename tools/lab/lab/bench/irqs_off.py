# SPDX-License-Identifier: GPL-2.0
"""The longest time for which a sample keeps interrupts off, from QEMU's log."""
from .. import guest, kernel
from ..boards import Target


def device(target: Target) -> list[str]:
    """QEMU's options."""
    addresses = {name: address for address, name in kernel.functions(target)}
    return ["-device", f"irqs-off,log={guest.TRACE},sample={addresses['perf_prepare_sample']:#x}"]


def longest(outcome: guest.Outcome) -> int:
    return max(map(int, outcome.trace.split()))
