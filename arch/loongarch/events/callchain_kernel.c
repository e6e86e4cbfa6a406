// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel call chains. The guessing unwinder reports stale addresses, and the one
 * that reads prologues goes wrong in epilogues and ahead of a late prologue. So
 * rules find the frames, and ORC, where the kernel has it, those without a rule.
 */
#include <linux/kprobes.h>
#include <linux/perf/frame_kernel.h>

#include <asm/irq.h>
#include <asm/unwind.h>

#include "insn.h"

/* The length of return_to_handler in mcount.S and mcount_dyn.S, to its return */
#define GRAPH_EXIT_BYTES	44

static_assert(IRQ_STACK_SIZE == THREAD_SIZE);

static void enter(struct stack_walk *walk, const struct pt_regs *regs)
{
	walk->pc = regs->csr_era;
	walk->sp = regs->regs[LA_GPR_SP];
	walk->fp = regs->regs[LA_GPR_FP];
	walk->lr = regs->regs[LA_GPR_RA];
	walk->interrupted = true;
}

/* Entry code has the kernel's interrupted registers at sp, just below the interrupted stack. */
static bool step_exception(struct stack_walk *walk, unsigned long sp)
{
	struct pt_regs *regs = (void *)sp;

	if (!frame_on_stack(walk, sp, sizeof(*regs)) ||
	    READ_ONCE_NOCHECK(regs->regs[LA_GPR_SP]) != sp + sizeof(*regs) || user_mode(regs))
		return false;

	walk->changed_stack = sp != walk->sp;
	enter(walk, regs);
	return true;
}

/* For a caller, ORC takes and gives the address of the call. */
static bool step_orc(struct stack_walk *walk)
{
	struct unwind_state state = {
		.type = UNWINDER_ORC,
		.task = current,
		.graph_idx = walk->graph_index,
		.pc = walk->pc - (walk->interrupted ? 0 : 4),
		.sp = walk->sp,
		.fp = walk->fp,
		.ra = walk->lr,
	};

	if (get_stack_info(state.sp, current, &state.stack_info) || !unwind_next_frame(&state) ||
	    unwind_error(&state))
		return false;

	walk->graph_index = state.graph_idx;
	walk->interrupted = false;
	walk->pc = state.pc + 4;
	walk->sp = state.sp;
	walk->fp = state.fp;
	walk->lr = 0;
	return true;
}

static bool step(struct stack_walk *walk)
{
	struct frame_rule rule;

	/* The top of the interrupt stack holds the address of the registers. */
	walk->changed_stack = false;
	if (walk->sp == walk->irq_stack + IRQ_STACK_START)
		return step_exception(walk, frame_read_stack(walk, walk->sp));

	frame_find_kernel_rule(walk, LA_CODE, &rule);
	if (rule.exit == FRAME_EXIT_EXCEPTION)
		return step_exception(walk, walk->sp);
	if (rule.exit != FRAME_EXIT_RETURN)
		return IS_ENABLED(CONFIG_UNWINDER_ORC) && walk->limit && step_orc(walk);

	return frame_return_in_kernel(walk, &rule);
}

static bool accept(struct stack_walk *walk)
{
	if (frame_in_graph_exit(walk->pc, GRAPH_EXIT_BYTES) || is_kretprobe_trampoline(walk->pc))
		return false;
	/* Only an address that has been accepted gets a rule. */
	if (frame_has_kernel_rule(walk))
		return true;

	return stack_walk_confine_to_text(walk, walk->pc) &&
	       (walk->interrupted || frame_follows_call(walk, (struct frame_place){ walk->pc }));
}

static unsigned long untrace(struct stack_walk *walk)
{
	/* Most entry code runs from a copy, which has no symbols. Pass over it. */
	if (!walk->interrupted && !kernel_text_address(walk->pc))
		return step_exception(walk, walk->sp) ? walk->pc : 0;

	frame_rewind_graph_exit(walk, GRAPH_EXIT_BYTES);
	return stack_walk_untrace_kernel(walk, IS_ENABLED(CONFIG_DYNAMIC_FTRACE) ?
					 walk->sp - GRAPH_FAKE_OFFSET : 0, 0);
}

static const struct stack_stepper kernel_stepper = {
	.step = step,
	.accept = accept,
	.untrace = untrace,
	.store_known = frame_store_known_kernel,
};

void perf_callchain_kernel(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	struct stack_walk walk = {};

	frame_begin_kernel_walk(&walk, raw_cpu_read(irq_stack));
	enter(&walk, regs);

	/* Caller registers are those of a function that a call has just left. */
	if (walk.pc == walk.lr) {
		walk.interrupted = false;
		walk.lr = 0;
		untrace(&walk);
	}
	if (!perf_callchain_store(entry, walk.pc))
		stack_walk_callers(&walk, &kernel_stepper, entry);
	stack_walk_end_kernel(&walk);
}
