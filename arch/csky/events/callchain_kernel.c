// SPDX-License-Identifier: GPL-2.0
/* Kernel call chains: frame rules applied to the task's stack, which interrupts use as well. */
#include <linux/kprobes.h>
#include <linux/perf/frame_kernel.h>

#include <abi/regdef.h>

static void enter(struct stack_walk *walk, const struct pt_regs *regs)
{
	walk->pc = regs->pc;
	walk->sp = regs->usp;
	walk->fp = regs_fp(regs);
	walk->lr = regs->lr;
	walk->interrupted = true;
}

/* Entry code has the interrupted registers at sp, just below the stack that they describe. */
static bool step_exception(struct stack_walk *walk)
{
	const struct pt_regs *regs = (struct pt_regs *)walk->sp;

	if (!frame_on_stack(walk, walk->sp, sizeof(*regs)) || user_mode(regs) ||
	    regs->usp != walk->sp + sizeof(*regs))
		return false;

	enter(walk, regs);
	return true;
}

static bool step(struct stack_walk *walk)
{
	struct frame_rule rule;

	frame_find_kernel_rule(walk, CSKY_CODE, &rule);
	if (rule.exit != FRAME_EXIT_RETURN)
		return rule.exit == FRAME_EXIT_EXCEPTION && step_exception(walk);

	/* A function that has made its frame pushes lr once more, to call the tracer. */
	walk->graph_key = walk->sp - sizeof(long);
	return frame_return_in_kernel(walk, &rule);
}

/* Neither trampoline follows a call. */
static bool accept(struct stack_walk *walk)
{
	return frame_has_kernel_rule(walk) ||
	       (!is_kretprobe_trampoline(walk->pc) && stack_walk_confine_to_text(walk, walk->pc) &&
		(walk->interrupted ||
		 frame_follows_call(walk, (struct frame_place){ walk->pc, CSKY_CODE })));
}

static unsigned long untrace(struct stack_walk *walk)
{
	return stack_walk_untrace_kernel(walk, walk->graph_key, 0);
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
	const u32 before = entry->nr;

	frame_begin_kernel_walk(&walk, 0);
	enter(&walk, regs);

	/* With no vector, this is a snapshot of the function that returns to the PC. */
	if (!trap_no(regs) && regs->pc == regs->lr)
		walk.pc = regs->orig_a0;
	else
		perf_callchain_store(entry, regs->pc);

	stack_walk_callers(&walk, &kernel_stepper, entry);
	if (entry->nr == before)
		perf_callchain_store(entry, regs->pc);
	stack_walk_end_kernel(&walk);
}
