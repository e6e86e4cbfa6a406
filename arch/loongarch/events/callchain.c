// SPDX-License-Identifier: GPL-2.0
/* Call chains from the kernel's own unwinder, and from the frame records of user code. */
#include <linux/container_of.h>
#include <linux/kprobes.h>
#include <linux/perf/stack_walk.h>

#include <asm/stack_walk.h>
#include <asm/unwind.h>

struct loongarch_walk {
	struct stack_walk walk;
	struct unwind_state state;
};

/* The unwinder checks its own progress. */
static bool step(struct stack_walk *walk)
{
	struct unwind_state *state = &container_of(walk, struct loongarch_walk, walk)->state;

	unwind_next_frame(state);
	walk->pc = unwind_get_return_address(state);
	walk->sp = state->sp;
	return !unwind_done(state);
}

static bool accept(struct stack_walk *walk)
{
	return walk->pc && !stack_walk_in_graph_exit(walk->pc, GRAPH_EXIT_BYTES) &&
	       !is_kretprobe_trampoline(walk->pc);
}

/*
 * The unwinder restores the return addresses that the graph tracer has replaced. It stops at a
 * kretprobe's trampoline, and at the call that return_to_handler() itself makes. Move it on from
 * there to the real caller.
 */
static bool untrace(struct stack_walk *walk)
{
	struct unwind_state *state = &container_of(walk, struct loongarch_walk, walk)->state;

	stack_walk_rewind_graph_exit(walk, GRAPH_EXIT_BYTES, sizeof(struct pt_regs));
	if (!stack_walk_untrace_kernel(walk, walk->sp - GRAPH_FAKE_OFFSET))
		return false;

	state->pc = walk->pc;
	state->sp = walk->sp;
	return true;
}

static const struct stack_stepper kernel_stepper = {
	.step = step,
	.accept = accept,
	.untrace = untrace,
};

void perf_callchain_kernel(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	struct loongarch_walk kernel = { .walk.changed_stack = true };

	unwind_start(&kernel.state, current, regs);
	if (!perf_callchain_store(entry, unwind_get_return_address(&kernel.state) ?: regs->csr_era))
		stack_walk_callers(&kernel.walk, &kernel_stepper, entry);
}

void perf_callchain_user(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	const struct frame_pointer_regs start = {
		.pc = regs->csr_era,
		.sp = regs->regs[3],
		.lr = regs->regs[1],
		.fp = { regs->regs[22] },
	};

	/* For a sample in a guest, @regs belong to the host's thread, so store no user chain. */
	if (!perf_guest_state() && !perf_callchain_store(entry, regs->csr_era))
		stack_walk_frame_pointers(&start, entry);
}
