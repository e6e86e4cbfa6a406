// SPDX-License-Identifier: GPL-2.0
/* Kernel call chains: rules applied to the kernel's stacks, through exceptions and tracers. */
#include <linux/container_of.h>
#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>

#include <asm/irq.h>
#include <asm/sections.h>
#include <asm/stacktrace.h>

#include "frame_rule.h"

#define KERNEL_CODE	((IS_ENABLED(CONFIG_64BIT) ? MIPS_CODE_64 : 0) |		\
			 (IS_ENABLED(CONFIG_CPU_MIPSR6) ? MIPS_CODE_R6 : 0) |		\
			 (IS_ENABLED(CONFIG_CPU_CAVIUM_OCTEON) ? MIPS_CODE_OCTEON : 0))

/* The length of return_to_handler in mcount.S */
#define GRAPH_EXIT_BYTES	36

struct mips_kernel_walk {
	struct stack_walk walk;
	/* Where the graph tracer has filed pc, if that is its trampoline. */
	unsigned long graph_key;
};

static struct mips_kernel_walk *kernel_of(struct stack_walk *walk)
{
	return container_of(walk, struct mips_kernel_walk, walk);
}

u32 mips_probed_word(unsigned long pc, u32 word)
{
	struct kprobe *probe = get_kprobe((void *)pc);

	return probe ? *(u32 *)&probe->opcode : word;
}

static unsigned long this_irq_stack(void)
{
	return (unsigned long)irq_stack[raw_smp_processor_id()];
}

/* Do @size bytes from @addr lie on one of this context's stacks? */
static bool on_stack(unsigned long addr, unsigned long size)
{
	return IS_ALIGNED(addr, sizeof(long)) &&
	       (addr - (unsigned long)task_stack_page(current) <= THREAD_SIZE - size ||
		addr - this_irq_stack() <= IRQ_STACK_SIZE - size);
}

static unsigned long read_stack(unsigned long addr)
{
	return on_stack(addr, sizeof(long)) ? READ_ONCE_NOCHECK(*(unsigned long *)addr) : 0;
}

static unsigned long slot_of(const struct stack_walk *walk, struct mips_value value)
{
	return (value.origin == MIPS_SLOT_AT_SP ? walk->sp : walk->fp) + value.offset;
}

/* Zero stands for a value that is not known. */
static unsigned long resolve(const struct stack_walk *walk, struct mips_value value)
{
	switch (value.origin) {
	case MIPS_FROM_SP:
		return walk->sp + value.offset;
	case MIPS_FROM_FP:
		return walk->fp + value.offset;
	case MIPS_FROM_RA:
		return walk->lr;
	case MIPS_SLOT_AT_SP:
	case MIPS_SLOT_AT_FP:
		return read_stack(slot_of(walk, value));
	default:
		return 0;
	}
}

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
static const struct pt_regs *exception_frame(unsigned long sp)
{
	struct pt_regs *regs;

	if (sp == this_irq_stack() + IRQ_STACK_START)
		sp = read_stack(sp);

	regs = (struct pt_regs *)sp;
	if (!on_stack(sp, sizeof(*regs)) ||
	    READ_ONCE_NOCHECK(regs->regs[MIPS_GPR_SP]) != sp + sizeof(*regs) || user_mode(regs))
		return NULL;
	return regs;
}

static bool step_exception(struct stack_walk *walk)
{
	const struct pt_regs *regs = exception_frame(walk->sp);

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

/* What a hint keeps of a rule. With no @pc, the code returns from an exception. */
struct kept_rule {
	struct mips_value pc, sp, fp;
};

static_assert(sizeof(struct kept_rule) == sizeof_field(struct stack_hint, fixed));

/* An instruction has one rule when it is returned to, and another when it is interrupted. */
static unsigned long hint_key(const struct stack_walk *walk)
{
	return walk->pc | walk->interrupted;
}

static const struct stack_hint *find_hint(const struct stack_walk *walk)
{
	if (!walk->hints || !walk->pc || (walk->pc & 3))
		return NULL;
	return stack_hint_find(walk->hints, hint_key(walk));
}

static bool find_rule(struct stack_walk *walk, struct mips_rule *rule)
{
	const struct stack_hint *known = find_hint(walk);
	struct stack_hint hint = { .pc = hint_key(walk) };
	struct kept_rule kept = {};

	if (known) {
		memcpy(&kept, known->fixed, sizeof(kept));
		*rule = (struct mips_rule){ kept.pc, kept.sp, kept.fp, kept.pc, !kept.pc.origin };
		return true;
	}

	if (!stack_walk_confine_to_text(walk, walk->pc) || !mips_find_rule(walk, KERNEL_CODE, rule))
		return false;

	/* Probes and tracers change no rule, but one module can take another's place. */
	if (!is_kernel_text(walk->pc))
		return true;
	if (!rule->from_exception) {
		if (!mips_same_value(rule->ra, rule->pc))
			return true;
		kept = (struct kept_rule){ rule->pc, rule->sp, rule->fp };
	}
	memcpy(hint.fixed, &kept, sizeof(kept));
	stack_walk_keep_hint(walk, &hint);
	return true;
}

static bool step(struct stack_walk *walk)
{
	struct mips_rule rule;
	struct stack_frame caller;

	if (IS_ENABLED(CONFIG_CPU_MICROMIPS))
		return step_micromips(walk);

	walk->changed_stack = false;
	if (!find_rule(walk, &rule))
		return false;
	if (rule.from_exception)
		return step_exception(walk);

	kernel_of(walk)->graph_key = rule.pc.origin == MIPS_FROM_RA ? walk->sp - sizeof(long) :
								      slot_of(walk, rule.pc);
	caller.pc = resolve(walk, rule.pc);
	caller.sp = resolve(walk, rule.sp);
	caller.fp = resolve(walk, rule.fp);

	/* Like an interrupt, _mcount can come between any function and its return address. */
	walk->interrupted = !mips_same_value(rule.ra, rule.pc);
	walk->lr = walk->interrupted ? resolve(walk, rule.ra) : 0;
	walk->pc = caller.pc;
	walk->sp = caller.sp;
	walk->fp = caller.fp;
	return on_stack(walk->sp, 0);
}

static unsigned long graph_exit(void)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	return (unsigned long)return_to_handler;
#else
	return 0;
#endif
}

static bool in_trampoline(unsigned long pc)
{
	return pc - graph_exit() < GRAPH_EXIT_BYTES || is_kretprobe_trampoline(pc);
}

static bool accept(struct stack_walk *walk)
{
	if (in_trampoline(walk->pc))
		return false;
	/* Only an address that has been accepted gets a hint. */
	if (find_hint(walk))
		return true;
	if (!stack_walk_confine_to_text(walk, walk->pc))
		return false;

	/* The entry code sets ra by hand before it preempts. */
	return IS_ENABLED(CONFIG_CPU_MICROMIPS) || walk->interrupted ||
	       mips_follows_call(walk, KERNEL_CODE) ||
	       (IS_ENABLED(CONFIG_PREEMPTION) && exception_frame(walk->sp));
}

/*
 * The graph tracer files a return address under its slot, and a leaf's under the
 * word below its stack. Once ra has been reloaded or passed on by a tail call,
 * the slot was nearly always the word below the caller's stack.
 */
static unsigned long untrace(struct stack_walk *walk)
{
	/* If the trampoline is running, go back to the return that entered it. */
	if (graph_exit() && walk->pc - graph_exit() - 1 < GRAPH_EXIT_BYTES && !walk->interrupted) {
		walk->sp += sizeof(struct pt_regs);
		walk->pc = graph_exit();
	}
	return stack_walk_untrace_kernel(walk, kernel_of(walk)->graph_key, 0) ?:
	       stack_walk_untrace_kernel(walk, walk->sp - sizeof(long), 0);
}

static const struct stack_stepper kernel_stepper = {
	.step = step,
	.accept = accept,
	.untrace = untrace,
};

void perf_callchain_kernel(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	struct mips_kernel_walk kernel = {};
	struct stack_walk *walk = &kernel.walk;

	stack_walk_begin_kernel(walk);
	enter(walk, regs);

	/* Caller registers are those of a function that a call has just left. */
	if (walk->pc == walk->lr && !IS_ENABLED(CONFIG_CPU_MICROMIPS)) {
		walk->interrupted = false;
		untrace(walk);
	}
	if (!perf_callchain_store(entry, walk->pc))
		stack_walk_callers(walk, &kernel_stepper, entry);
	stack_walk_end_kernel(walk);
}
