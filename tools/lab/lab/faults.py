# SPDX-License-Identifier: GPL-2.0
"""The faults of stock Linux that a board can show, each with the kselftest that shows it."""
from dataclasses import dataclass, replace

from . import boards
from .boards import Target


@dataclass(frozen=True)
class Fault:
    what: str
    board: str
    test: str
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


def _on_each(what: str, names: str, test: str) -> list[Fault]:
    return [Fault(what, name, test) for name in names.split()]


FAULTS = (
    *_on_each("user chains are wrong", "cortex-a15 la464 ck860", KNOWN_CHAIN),
    Fault("there are no user chains", "24k", KNOWN_CHAIN),
    *_on_each("tracepoints have no kernel chain", "cortex-a15 24k ck860", TRACEPOINT),
    Fault("kernel chains end early", "ck860", KERNEL_SAMPLES),
    *_on_each("the graph tracer hides callers", "cortex-a15 24k", UNDER_TRACER),
    *_on_each("a second cycles event is refused or miscounts",
              "cortex-a15 arm1176 xscale1 xscale2", TWO_CYCLES),
    *_on_each("a pending overflow is lost", "arm1176 xscale1", PENDING),
    *_on_each("two overflows give one event's samples", "24k la464",
              "sampling.overflows_at_one_time_give_a_sample_each"),
    *_on_each("a refused member resets live counters", "24k la464",
              "counting.refused_member_leaves_other_events_counting"),
    *_on_each("slow samples never lower the rate", "la464 ck860",
              "sampling.slow_samples_lower_the_rate_limit"),
    *_on_each("sysfs has no events", "arm1176 xscale1 24k la464 ck860",
              "counting.events_have_names_in_sysfs"),
    Fault("with no interrupt, wraps are lost", "cortex-a15", "counting.wraps_are_not_lost",
          irq="none"),
    Fault("with no interrupt, nothing is sampled", "cortex-a15", SAMPLES, irq="none"),
    Fault("a user sees kernel addresses", "cortex-a15",
          "privacy.no_sample_is_taken_in_the_kernel"),
    Fault("one line serves only CPU 0", "cortex-a9", "sampling.busy_cpus_get_equal_shares",
          cpus=4, irq="shared"),
    Fault("a stray interrupt leaves the PMU off", "xscale1", SAMPLES,
          qemu_options="-device pmu-fault,kind=spurious,after=0"),
    Fault("a stack dump is from another process", "xscale1",
          "registers.stack_dump_is_never_from_another_process"),
    Fault("sampling k0 and k1 warns", "24k", "registers.registers_and_stack_agree"),
    Fault("registers are stale in a system call", "24k",
          "registers.callee_saved_register_inside_a_system_call"),
    Fault("software members take counters", "24k", "counting.group_led_by_a_software_event"),
    Fault("a group's order matters", "24k", "counting.order_in_a_group_does_not_matter"),
    Fault("long periods are cut short", "24k", "sampling.period_beyond_the_range_of_a_counter"),
    Fault("the second thread counts nothing", "1004k", KNOWN_LOOP, cpus=2),
    Fault("cache events count cycles", "la464", "counting.no_cache_event_counts_cycles"),
    Fault("a CPU stops sampling", "la464", "sampling.cpu_that_closed_the_last_event_samples",
          cpus=2),
    Fault("the counters' width is ignored", "la464", KNOWN_LOOP,
          qemu_options="-global loongarch-cpu.pmu-width=24"),
    Fault("the last event sets the filter for all", "ck860", "counting.modes_add_up"),
    Fault("two events overwrite one counter", "ck860",
          "sampling.two_cycles_events_keep_their_periods"),
    Fault("a count jumps at half the range", "ck860", KNOWN_LOOP,
          qemu_options="-global ck860-csky-cpu.pmu-width=24"),
)
