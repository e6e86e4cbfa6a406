// SPDX-License-Identifier: GPL-2.0
/* Kernel call chains: rules applied to the kernel's stacks, through exceptions and tracers. */
#include <linux/kprobes.h>
#include <linux/perf/frame_kernel.h>

#include <asm/irq.h>
#include <asm/stacktrace.h>

#include "insn.h"

#define KERNEL_CODE	(MIPS_CODE_CPU | (IS_ENABLED(CONFIG_64BIT) ? MIPS_CODE_64 : 0))

/* The length of return_to_handler in mcount.S */
#define GRAPH_EXIT_BYTES	36

static_assert(IRQ_STACK_SIZE == THREAD_SIZE);

static void enter(struct stack_walk *walk, const struct pt_regs *regs)
{
	walk->pc = regs->cp0_epc;
	walk->sp = regs->regs[MIPS_GPR_SP];
	walk->fp = regs->regs[MIPS_GPR_FP];
	walk->interrupted = true;

	/* In the delay slot of a call, the PC is the call's but ra has been written. */
	walk->lr = regs->regs[MIPS_GPR_RA] == walk->pc + 8 ? 0 : regs->regs[MIPS_GPR_RA];
}

/*
 * Entry code has the kernel's interrupted registers at sp, just below the
 * interrupted stack. The top of the interrupt stack holds their address instead.
 */
static const struct pt_regs *exception_frame(const struct stack_walk *walk)
{
	unsigned long sp = walk->sp;
	struct pt_regs *regs;

	if (sp == walk->irq_stack + IRQ_STACK_START)
		sp = frame_read_stack(walk, sp);

	regs = (struct pt_regs *)sp;
	if (!frame_on_stack(walk, sp, sizeof(*regs)) ||
	    READ_ONCE_NOCHECK(regs->regs[MIPS_GPR_SP]) != sp + sizeof(*regs) || user_mode(regs))
		return NULL;
	return regs;
}

static bool step_exception(struct stack_walk *walk)
{
	const struct pt_regs *regs = exception_frame(walk);

	if (!regs)
		return false;

	walk->changed_stack = (unsigned long)regs != walk->sp;
	enter(walk, regs);
	return true;
}

/* The rules cannot read microMIPS. The kernel's own unwinder can, if it has symbols. */
static bool step_micromips(struct stack_walk *walk)
{
	walk->pc = unwind_stack(current, &walk->sp, walk->pc, &walk->lr);
	walk->changed_stack = true;
	return walk->pc;
}

static bool step(struct stack_walk *walk)
{
	struct frame_rule rule;

	if (IS_ENABLED(CONFIG_CPU_MICROMIPS))
		return step_micromips(walk);

	walk->changed_stack = false;
	frame_find_kernel_rule(walk, KERNEL_CODE, &rule);
	if (rule.exit != FRAME_EXIT_RETURN)
		return rule.exit == FRAME_EXIT_EXCEPTION && step_exception(walk);

	walk->graph_key = rule.pc.origin == FRAME_SLOT ?
			  frame_address_of(walk, rule.pc) : walk->sp - sizeof(long);
	return frame_return_in_kernel(walk, &rule);
}

static bool in_trampoline(unsigned long pc)
{
	return frame_in_graph_exit(pc, GRAPH_EXIT_BYTES) || is_kretprobe_trampoline(pc);
}

static bool accept(struct stack_walk *walk)
{
	if (in_trampoline(walk->pc))
		return false;
	/* Only an address that has been accepted gets a rule. */
	if (frame_has_kernel_rule(walk))
		return true;
	if (!stack_walk_confine_to_text(walk, walk->pc))
		return false;

	/* The entry code sets ra by hand before it preempts. */
	return IS_ENABLED(CONFIG_CPU_MICROMIPS) || walk->interrupted ||
	       frame_follows_call(walk, (struct frame_place){ walk->pc, KERNEL_CODE }) ||
	       (IS_ENABLED(CONFIG_PREEMPTION) && exception_frame(walk));
}

/*
 * The graph tracer files a return address under its slot, and a leaf's under the
 * word below its stack. Once ra has been reloaded or passed on by a tail call,
 * the slot was nearly always the word below the caller's stack.
 */
static unsigned long untrace(struct stack_walk *walk)
{
	frame_rewind_graph_exit(walk, GRAPH_EXIT_BYTES);
	return stack_walk_untrace_kernel(walk, walk->graph_key, 0) ?:
	       stack_walk_untrace_kernel(walk, walk->sp - sizeof(long), 0);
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

	frame_begin_kernel_walk(&walk, (unsigned long)irq_stack[raw_smp_processor_id()]);
	enter(&walk, regs);

	/* Caller registers are those of a function that a call has just left. */
	if (walk.pc == walk.lr && !IS_ENABLED(CONFIG_CPU_MICROMIPS)) {
		walk.interrupted = false;
		untrace(&walk);
	}
	if (!perf_callchain_store(entry, walk.pc))
		stack_walk_callers(&walk, &kernel_stepper, entry);
	stack_walk_end_kernel(&walk);
}
