// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel call chains. Both of the kernel's unwinders are right at a call, and
 * only there, so an interrupted function is first brought into that state.
 */
#include <linux/container_of.h>
#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>

#include <asm/sections.h>
#include <asm/stacktrace.h>

#include "../kernel/reboot.h"
#include "phase.h"
#include "prologue.h"

#define KERNEL_THUMB_BIT	IS_ENABLED(CONFIG_THUMB2_KERNEL)

/* How many words below lr a push can have put the frame register */
#define FP_REACH		(IS_ENABLED(CONFIG_THUMB2_KERNEL) ? 5 : 1)
/* No stack is here, so a table that finds sp from the frame register fails before it reads. */
#define MARKED_FP		0x0000fa57

/* What the unwind table does at an address, as a hint keeps it. Slots are offsets from sp. */
struct table_rule {
	u16 frame_bytes;
	u16 pc_slot;
	u16 fp_slot;
	bool restores_fp;
	bool after_call;
};

static_assert(sizeof(struct table_rule) <= sizeof_field(struct stack_hint, fixed));

struct arm_kernel_walk {
	struct stack_walk walk;
	/* The caller of an interrupted function is known, but not the state that it is in. */
	bool last;
};

static struct arm_kernel_walk *kernel_of(struct stack_walk *walk)
{
	return container_of(walk, struct arm_kernel_walk, walk);
}

/* Do @size bytes from @addr lie on one of this context's stacks? */
static bool on_stack(unsigned long addr, unsigned long size)
{
	if (addr - (unsigned long)task_stack_page(current) <= THREAD_SIZE - size)
		return true;

	return IS_ENABLED(CONFIG_IRQSTACKS) &&
	       (unsigned long)__this_cpu_read(irq_stack_ptr) - size - addr <= THREAD_SIZE - size;
}

static bool switches_stack(unsigned long pc)
{
	return (pc | 1) > (unsigned long)call_with_stack &&
	       pc < (unsigned long)&call_with_stack_end;
}

/* Inside the graph tracer's exit trampoline, which no unwinder knows. ftrace_stub follows it. */
static bool in_graph_exit(unsigned long pc)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	return (pc | KERNEL_THUMB_BIT) >= (unsigned long)return_to_handler &&
	       pc < (unsigned long)ftrace_stub;
#else
	return false;
#endif
}

/* With frame pointers, the entry code has no record: its registers lie at sp. */
static bool step_exception(struct stack_walk *walk)
{
	const struct pt_regs *regs = (void *)walk->sp;

	if (!on_stack(walk->sp, sizeof(*regs)) || user_mode(regs) ||
	    regs->ARM_sp - (unsigned long)(regs + 1) > 64)
		return false;

	walk->pc = regs->ARM_pc;
	walk->sp = regs->ARM_sp;
	walk->fp = regs->ARM_fp;
	walk->lr = regs->ARM_lr;
	walk->interrupted = true;
	return true;
}

static __always_inline const struct table_rule *known_rule(const struct stack_walk *walk)
{
	const struct stack_hint *hint;

	if (!IS_ENABLED(CONFIG_ARM_UNWIND) || !walk->hints || !is_kernel_text(walk->pc))
		return NULL;

	hint = stack_hint_find(walk->hints, walk->pc);
	return hint ? (const void *)hint->fixed : NULL;
}

/* The unwinder does not say where it has found the frame register. Is there only one place? */
static bool find_fp_slot(const struct stackframe *caller, unsigned long sp, struct table_rule *rule)
{
	const int lowest = max(rule->pc_slot - 4 * FP_REACH, 0);
	unsigned int places = 0;

	for (int slot = rule->pc_slot - 4; slot >= lowest; slot -= 4) {
		if (READ_ONCE_NOCHECK(*(unsigned long *)(sp + slot)) == caller->fp) {
			rule->fp_slot = slot;
			places++;
		}
	}
	return places == 1;
}

/* To find and run an unwind table is slow. Keep what it does, if that depends on sp alone. */
static noinline void learn_rule(struct stack_walk *walk, struct stackframe frame)
{
	struct stack_hint hint = { .pc = walk->pc };
	struct table_rule *rule = (void *)hint.fixed;

	if (!walk->hints || !is_kernel_text(walk->pc) || walk->changed_stack)
		return;

	frame.fp = MARKED_FP;
	frame.lr = 0;
	if (unwind_frame(&frame) < 0 || !frame.lr || frame.pc != frame.lr)
		return;

	rule->frame_bytes = frame.sp - walk->sp;
	rule->pc_slot = (unsigned long)frame.lr_addr - walk->sp;
	rule->restores_fp = frame.fp != MARKED_FP;
	rule->after_call = stack_walk_confine_to_text(walk, walk->pc) && !in_graph_exit(walk->pc) &&
			   arm_follows_call(walk, walk->pc | KERNEL_THUMB_BIT);
	if (rule->pc_slot < rule->frame_bytes &&
	    (!rule->restores_fp || find_fp_slot(&frame, walk->sp, rule)))
		stack_walk_keep_hint(walk, &hint);
}

static __always_inline bool step_by_rule(struct stack_walk *walk, const struct table_rule *rule)
{
	const unsigned long sp = walk->sp;

	if ((sp & 3) || !on_stack(sp, rule->frame_bytes))
		return false;

	if (rule->restores_fp)
		walk->fp = READ_ONCE_NOCHECK(*(unsigned long *)(sp + rule->fp_slot));
	walk->pc = READ_ONCE_NOCHECK(*(unsigned long *)(sp + rule->pc_slot));
	walk->lr = walk->pc;
	walk->sp = sp + rule->frame_bytes;
	return true;
}

static noinline bool step_unwinder(struct stack_walk *walk)
{
	struct stackframe frame = {
		.fp = walk->fp,
		.sp = walk->sp,
		.lr = walk->lr,
		.pc = walk->pc,
#ifdef CONFIG_KRETPROBES
		.tsk = current,
		.kr_cur = walk->probe,
#endif
	};

	if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && in_entry_text(walk->pc))
		return step_exception(walk);

	/* The unwinders take their bounds from sp, and at a change of stack from fp. */
	walk->changed_stack = switches_stack(walk->pc);
	if (walk->changed_stack ? !on_stack(walk->fp - 12, 20) : !on_stack(walk->sp, 4))
		return false;

	/* In Thumb code the table unwinder misses that change, and keeps the bounds of sp. */
	if (IS_ENABLED(CONFIG_THUMB2_KERNEL) && walk->changed_stack)
		frame.sp = walk->fp;

	/* After a call that never returns, pc is the next function's first instruction. */
	if (IS_ENABLED(CONFIG_ARM_UNWIND) && !in_entry_text(walk->pc)) {
		frame.pc = (frame.pc & ~1UL) - 2;
		learn_rule(walk, frame);
	}

	if (unwind_frame(&frame) < 0)
		return false;

	/* Only the tables of the entry code restore pc and lr apart. */
	walk->interrupted = IS_ENABLED(CONFIG_ARM_UNWIND) && frame.pc != frame.lr;
	if (walk->interrupted && !in_entry_text(walk->pc))
		return false;

	walk->pc = frame.pc;
	walk->sp = frame.sp;
	walk->fp = frame.fp;
	walk->lr = frame.lr;
#ifdef CONFIG_KRETPROBES
	walk->probe = frame.kr_cur;
#endif
	return true;
}

static __always_inline bool step_at_call(struct stack_walk *walk)
{
	const struct table_rule *rule = known_rule(walk);

	return rule ? step_by_rule(walk, rule) : step_unwinder(walk);
}

static bool step_link_register(struct stack_walk *walk, const struct arm_phase *phase)
{
	if (IS_ENABLED(CONFIG_ARM_UNWIND))
		kernel_of(walk)->last = phase->sp_unknown;
	else
		kernel_of(walk)->last = phase->saved & ARM_REG_FP;

	if (!phase->sp_unknown)
		walk->sp += phase->sp_change;
	walk->pc = walk->lr;
	return true;
}

/* The table describes a frame that may be half gone. Do the epilogue's pop instead. */
static bool step_pop(struct stack_walk *walk, struct arm_phase *phase)
{
	const struct arm_insn *pop = &phase->last;
	const unsigned int fp_reg = arm_frame_reg(phase->landmark);
	unsigned long sp = walk->sp + phase->sp_change;

	if (pop->value <= 0 || (sp & 3) || !on_stack(sp, pop->value))
		return false;

	if (pop->regs & fp_reg)
		walk->fp = READ_ONCE_NOCHECK(*(u32 *)(sp + arm_slot_of(pop, fp_reg)));
	walk->lr = READ_ONCE_NOCHECK(*(u32 *)(sp + arm_slot_of(pop, BIT(__fls(pop->regs)))));
	walk->pc = walk->lr;
	walk->sp = sp + pop->value;
	if (pop->regs & ARM_REG_PC)
		return true;

	/* A variadic function has its arguments still to drop. */
	arm_find_phase(walk, phase->landmark, phase);
	phase->sp_unknown |= phase->kind != ARM_PHASE_IN_LR;
	return step_link_register(walk, phase);
}

static bool step_interrupted_tables(struct stack_walk *walk, struct arm_phase *phase)
{
	/* Without frame pointers, setting that register is no sign of a prologue. */
	if (phase->kind == ARM_PHASE_PROLOGUE)
		return false;

	/* Where sp is not tracked, the table restores it from the frame register. */
	if (!phase->sp_unknown) {
		if (phase->kind == ARM_PHASE_EPILOGUE)
			return step_pop(walk, phase);
		walk->sp += phase->sp_change;
	}
	walk->pc = phase->landmark;
	return step_at_call(walk);
}

static bool step_interrupted_records(struct stack_walk *walk, const struct arm_phase *phase)
{
	struct stack_hint spare;
	u8 record = arm_find_prologue(walk, phase->landmark, &spare)->rule;

	/* Assembly functions keep no record. */
	if (record != ARM_RECORD_APCS && record != ARM_RECORD_CLANG)
		return false;

	if (phase->kind != ARM_PHASE_PROLOGUE)
		return step_unwinder(walk);

	/* These kernels are built with nothing scheduled into the prologue. */
	walk->pc = walk->lr;
	return true;
}

static noinline bool step_interrupted(struct stack_walk *walk)
{
	unsigned long pc = walk->pc | KERNEL_THUMB_BIT;
	struct arm_phase phase;

	walk->interrupted = false;
	if (in_entry_text(pc) || in_graph_exit(pc))
		return false;

	stack_walk_confine_to_text(walk, pc);
	arm_find_phase(walk, pc, &phase);
	if (phase.kind == ARM_PHASE_UNKNOWN)
		return false;
	if (phase.kind == ARM_PHASE_IN_LR)
		return step_link_register(walk, &phase);

	return IS_ENABLED(CONFIG_ARM_UNWIND) ? step_interrupted_tables(walk, &phase) :
					       step_interrupted_records(walk, &phase);
}

static __always_inline bool step(struct stack_walk *walk)
{
	walk->changed_stack = false;
	if (kernel_of(walk)->last)
		return false;

	return walk->interrupted ? step_interrupted(walk) : step_at_call(walk);
}

static __always_inline bool accept(struct stack_walk *walk)
{
	const struct table_rule *rule = known_rule(walk);

	if (rule && rule->after_call)
		return true;
	if (!stack_walk_confine_to_text(walk, walk->pc) || in_graph_exit(walk->pc))
		return false;

	/* The entry code sets lr by hand. */
	return walk->interrupted || in_entry_text(walk->pc) ||
	       arm_follows_call(walk, walk->pc | KERNEL_THUMB_BIT);
}

/*
 * A kretprobe is filed under r11, but in Thumb code the walk follows r7. Probed calls come in
 * the order of their list, except that a probe's handler runs with its own still listed.
 */
static unsigned long probe_key(const struct stack_walk *walk)
{
#if defined(CONFIG_THUMB2_KERNEL) && defined(CONFIG_KRETPROBES)
	const struct llist_node *last = walk->probe;
	struct llist_node *next = last ? last->next : current->kretprobe_instances.first;

	if (!next || kprobe_running())
		return MARKED_FP;

	return (unsigned long)container_of(next, struct kretprobe_instance, llist)->fp;
#else
	return walk->fp;
#endif
}

static unsigned long untrace(struct stack_walk *walk)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	/* If the trampoline is running, go back to the return that entered it. */
	if (in_graph_exit(walk->pc) && walk->pc != (unsigned long)return_to_handler) {
		struct arm_phase phase;

		arm_find_phase(walk, walk->pc | KERNEL_THUMB_BIT, &phase);
		walk->sp += phase.sp_change;
		walk->pc = (unsigned long)return_to_handler;
		walk->interrupted = false;
	}
#endif
	return stack_walk_untrace_kernel(walk, walk->sp, probe_key(walk));
}

static const struct stack_stepper kernel_stepper = {
	.step = step,
	.accept = accept,
	.untrace = untrace,
};

void perf_callchain_kernel(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	struct arm_kernel_walk kernel = {
		.walk = {
			.pc = regs->ARM_pc,
			.sp = regs->ARM_sp,
			.fp = frame_pointer(regs),
			.lr = regs->ARM_lr,
			/* Caller registers are those of a function that a call has just left. */
			.interrupted = regs->ARM_pc != regs->ARM_lr,
		},
	};
	struct stack_walk *walk = &kernel.walk;

	stack_walk_begin_kernel(walk);
	if (!walk->interrupted)
		stack_walk_untrace_kernel(walk, walk->sp, probe_key(walk));
	if (!perf_callchain_store(entry, walk->pc))
		stack_walk_callers(walk, &kernel_stepper, entry);
	stack_walk_end_kernel(walk);
}
