# SPDX-License-Identifier: GPL-2.0
"""The faults of stock Linux that a board can show, each with the kselftest that shows it."""
import re
from dataclasses import dataclass, replace

from . import boards, selftests
from .boards import Target
from .tap import Result

# Stock Linux can hang on a fault.
STOCK_TIMEOUT = 120


@dataclass(frozen=True)
class Fault:
    """The symptom is a pattern for what the test prints when it fails for this very reason."""
    what: str
    board: str
    test: str
    symptom: str
    cpus: int = 1
    irq: str = "default"
    qemu_options: str = ""

    def target(self, kernel: str) -> Target:
        board = boards.load(self.board)
        # The stock driver for C-SKY samples only with this wiring.
        irq = "with-reg" if self.irq == "default" and "with-reg" in board.irqs() else self.irq
        return Target(replace(board, machine=f"{board.machine} {self.qemu_options}"),
                      kernel=kernel, cpus=self.cpus, irq=irq)


KNOWN_CHAIN = "user_chain_default.known_chain"
KNOWN_LOOP = "counting.known_loop_on_each_cpu"
SAMPLES = "sampling.one_sample_for_each_period_of_cycles"
TWO_CYCLES = "counting.two_cycles_events_in_a_group"
PENDING = "sampling.pending_overflow_survives_other_events"
TRACEPOINT = "kernel_chain.kernel.plain.tracepoint_reaches_the_system_call"
KERNEL_SAMPLES = "kernel_chain.kernel.plain.samples_reach_the_system_call"
UNDER_TRACER = "kernel_chain.kernel.graph_tracer.samples_reach_the_system_call"


def _on_each(what: str, names: str, test: str, symptom: str) -> list[Fault]:
    return [Fault(what, name, test, symptom) for name in names.split()]


FAULTS = (
    *_on_each("user chains are wrong", "cortex-a15 la464 ck860", KNOWN_CHAIN,
              r", [1-9]\d* wrong"),
    Fault("there are no user chains", "24k", KNOWN_CHAIN, ":0 exact, 0 short, .* 0 wrong"),
    Fault("a tracepoint's chain has a frame twice", "cortex-a15", TRACEPOINT,
          ": __schedule __schedule schedule"),
    *_on_each("tracepoints have no kernel chain", "24k ck860", TRACEPOINT,
              r"Expected whole \(0\)"),
    Fault("kernel chains end early", "ck860", KERNEL_SAMPLES, r":\d\d? of \d{4} chains reach"),
    *_on_each("the graph tracer hides callers", "cortex-a15 24k", UNDER_TRACER,
              r"Expected .* return_to_handler "),
    *_on_each("a second cycles event is refused", "cortex-a15 arm1176 xscale1", TWO_CYCLES,
              r"Expected second \(-22\)"),
    Fault("a second cycles event counts nothing", "xscale2", TWO_CYCLES, ":0 is too far from"),
    *_on_each("a pending overflow is lost", "arm1176 xscale1", PENDING,
              r"Expected samples \(\d\d?\) > 100"),
    *_on_each("two overflows give one event's samples", "24k la464",
              "sampling.overflows_at_one_time_give_a_sample_each", r"Expected foreign \([1-9]"),
    *_on_each("a refused member resets live counters", "24k la464",
              "counting.refused_member_leaves_other_events_counting",
              r":\d{,8} is too far from 100000000"),
    *_on_each("slow samples never lower the rate", "la464 ck860",
              "sampling.slow_samples_lower_the_rate_limit", r"Expected lowered \(100000\)"),
    *_on_each("sysfs has no events", "arm1176 xscale1 24k la464 ck860",
              "counting.events_have_names_in_sysfs", r"Expected .*/events/\*cycles"),
    Fault("with no interrupt, wraps are lost", "cortex-a15", "counting.wraps_are_not_lost",
          r":\d{,9} cycles for 9000000000 instructions", irq="none"),
    Fault("with no interrupt, nothing is sampled", "cortex-a15", SAMPLES,
          r"open_event\(&attr\)\) \(-95\)", irq="none"),
    Fault("an ordinary user cannot record", "cortex-a9",
          "counting.user_mode_alone_opens_or_is_absent", r"Expected fd \(-22\)"),
    Fault("a user sees kernel addresses", "cortex-a15", "privacy.no_sample_is_taken_in_the_kernel",
          r"Expected in_kernel \([1-9]"),
    Fault("one line serves only CPU 0", "cortex-a9", "sampling.busy_cpus_get_equal_shares",
          r"cpu, -1\)\) \(-2\)", cpus=4, irq="shared"),
    Fault("a stray interrupt leaves the PMU off", "xscale1", SAMPLES,
          r"Expected count \(\d+\) > LEAST_COUNT",
          qemu_options="-device pmu-fault,kind=spurious,after=0"),
    Fault("a stack dump is from another process", "xscale1",
          "registers.stack_dump_is_never_from_another_process", r"Expected foreign \([1-9]"),
    Fault("sampling k0 and k1 warns", "24k", "registers.registers_and_stack_agree",
          "WARNING: .* perf_reg_value"),
    Fault("registers are stale in a system call", "24k",
          "registers.callee_saved_register_inside_a_system_call", r"Expected seen .* == sleeps"),
    Fault("software members take counters", "24k", "counting.group_led_by_a_software_event",
          r"Expected cycles \(-22\)"),
    Fault("a group's order matters", "24k", "counting.order_in_a_group_does_not_matter",
          r"Expected opens\[turned\]"),
    Fault("long periods are cut short", "24k", "sampling.period_beyond_the_range_of_a_counter",
          r"samples \(1\) == 0"),
    # Its counters read zero, which is a step back from what the event has counted on the first.
    Fault("the second thread counts nothing", "1004k", KNOWN_LOOP, r":CPU1: (0|\d{20}) for",
          cpus=2),
    Fault("cache events count cycles", "la464", "counting.no_cache_event_counts_cycles",
          ":cache event 0x"),
    Fault("a CPU stops sampling", "la464", "sampling.cpu_that_closed_the_last_event_samples",
          r":\d\d? is too far from 400", cpus=2),
    Fault("the counters' width is ignored", "la464", KNOWN_LOOP, r"irq \d+: nobody cared",
          qemu_options="-global loongarch-cpu.pmu-width=24"),
    Fault("the last event sets the filter for all", "ck860", "counting.modes_add_up",
          r":\d{,7} is too far from 100000000"),
    Fault("two events overwrite one counter", "ck860",
          "sampling.two_cycles_events_keep_their_periods", r"Expected count_loop\(rings\[0\]"),
    Fault("a count jumps at half the range", "ck860", KNOWN_LOOP, r":CPU0: \d{,8} for 100000000",
          qemu_options="-global ck860-csky-cpu.pmu-width=24"),
)


def _on_stock(fault: Fault) -> Result:
    found = selftests.run(fault.target("stock"), fault.test, STOCK_TIMEOUT)
    report = "\n".join(f"{result.detail}\n{result.name}" for result in found
                       if result.verdict == "failed")
    return Result(f"on stock, {fault.what}",
                  "passed" if re.search(fault.symptom, report) else "failed",
                  f"{report or 'No test has failed.'}\nExpected: {fault.symptom}")


def check(board: str) -> list[Result]:
    """Each fault has its own boot of stock Linux, so that no symptom comes from another one."""
    chosen = [fault for fault in FAULTS if fault.board == board]
    patched = {repr(target): target for target in (fault.target("patched") for fault in chosen)}
    return [*map(_on_stock, chosen),
            *(result for target in patched.values() for result in selftests.run(
                target, " ".join(fault.test for fault in chosen
                                 if fault.target("patched") == target)))]
