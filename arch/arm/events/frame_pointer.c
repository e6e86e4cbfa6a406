// SPDX-License-Identifier: GPL-2.0
/* The stepper for user code that is built with frame pointers. */
#include <linux/container_of.h>

#include "frame_pointer.h"
#include "phase.h"

/* A variadic function pushes up to four arguments above its record. */
#define MAX_ARGUMENT_BYTES	16

static __always_inline struct arm_user_walk *user_of(struct stack_walk *walk)
{
	return container_of(walk, struct arm_user_walk, walk);
}

/* Where a record has the return address and the caller's frame register. */
static __always_inline bool find_slots(enum arm_record record, unsigned long fp, unsigned long sp,
				       unsigned long *return_slot, unsigned long *link_slot)
{
	if (record == ARM_RECORD_GCC) {
		*return_slot = fp;
		*link_slot = fp - 4;
	} else if (record == ARM_RECORD_CLANG) {
		*return_slot = fp + 4;
		*link_slot = fp;
	} else if (record == ARM_RECORD_APCS) {
		*return_slot = fp - 4;
		*link_slot = fp - 12;
	} else {
		return false;
	}
	/* A null frame register wraps the lower slots round. */
	return likely(!(fp & 3) && fp >= sp && *link_slot >= sp);
}

static bool step_record(struct stack_walk *walk, enum arm_record record)
{
	unsigned long return_slot, link_slot;
	u32 pc, link;

	if (!find_slots(record, walk->fp, walk->sp, &return_slot, &link_slot) ||
	    !stack_walk_read(walk, return_slot, &pc) || !stack_walk_read(walk, link_slot, &link))
		return false;

	/* A caller in the other instruction set uses the other frame register. */
	walk->fp = arm_is_thumb(pc ^ walk->pc) ? 0 : link;
	walk->sp = return_slot + 4;
	walk->pc = pc;
	return true;
}

static __always_inline bool step_known(const struct stack_hint *hints, unsigned long limit,
				       const struct known_frame *frame, struct known_frame *caller)
{
	unsigned long return_slot, link_slot, pc;
	const struct stack_hint *hint;
	int err = 0;

	if (!find_slots(frame->rule, frame->fp, frame->sp, &return_slot, &link_slot))
		return false;

	pc = stack_walk_load(return_slot, limit, &err);
	hint = stack_hint_find(hints, pc);
	if (unlikely(!hint || !hint->after_call || arm_is_thumb(pc ^ frame->pc)))
		return false;

	caller->pc = pc;
	caller->sp = return_slot + 4;
	caller->fp = stack_walk_load(link_slot, limit, &err);
	caller->rule = hint->rule;
	return likely(arm_hint_holds(hint, limit, err));
}

/*
 * Text is often unreadable in an interrupt: fork() copies no page tables for
 * it, and ageing clears them. Take such a function to be built like its callee,
 * if what its frame register points to is that kind of record.
 */
static bool step_unproven(struct stack_walk *walk)
{
	enum arm_record record = user_of(walk)->proven;
	unsigned long fp = walk->fp, pc = walk->pc;
	u32 sp;

	if (!step_record(walk, record) || arm_is_thumb(pc ^ walk->pc))
		return false;

	if (record == ARM_RECORD_APCS)
		return stack_walk_read(walk, fp - 8, &sp) && sp - (fp + 4) <= MAX_ARGUMENT_BYTES;

	return !walk->fp || (walk->fp > fp && !(walk->fp & 3));
}

static void step_link_register(struct stack_walk *walk, unsigned int saved)
{
	if (saved & arm_frame_reg(walk->lr))
		walk->fp = 0;
	else if (arm_is_thumb(walk->lr ^ walk->pc))
		walk->fp = user_of(walk)->other_fp;
	walk->pc = walk->lr;
}

/* GCC's leaves leave the return address in lr and keep a record of one word. */
static bool step_leaf(struct stack_walk *walk)
{
	unsigned long fp = walk->fp;
	u32 link;

	if (arm_is_thumb(walk->lr ^ walk->pc) || (fp & 3) || fp < walk->sp ||
	    !stack_walk_read(walk, fp, &link))
		link = 0;

	walk->fp = link;
	walk->pc = walk->lr;
	if (!arm_is_thumb(walk->pc))
		user_of(walk)->proven = ARM_RECORD_GCC;
	return true;
}

/* The frame register is the caller's, while the return address is on the stack. */
static bool step_slot(struct stack_walk *walk, unsigned long slot)
{
	u32 pc;

	if ((slot & 3) || !stack_walk_read(walk, slot, &pc))
		return false;

	walk->lr = pc;
	step_link_register(walk, 0);
	return true;
}

/* Once lr has been stored it is a scratch register, even before the record is complete. */
static bool step_prologue(struct stack_walk *walk, const struct arm_phase *phase,
			  const struct stack_hint *found)
{
	unsigned long fp = walk->sp + phase->sp_change + phase->last.value;

	if (found->rule == ARM_RECORD_LEAF || phase->lr_store || found->distance <= 0) {
		step_link_register(walk, 0);
		return true;
	}
	if (found->rule == ARM_RECORD_APCS)
		return step_slot(walk, user_of(walk)->ip + phase->last.value - 4);

	return step_slot(walk, found->rule == ARM_RECORD_CLANG ? fp + 4 : fp);
}

static bool step_interrupted(struct stack_walk *walk)
{
	const unsigned int fp_reg = arm_frame_reg(walk->pc);
	const struct stack_hint *found;
	struct stack_hint spare;
	struct arm_phase phase;

	walk->interrupted = false;
	arm_find_phase(walk, walk->pc, &phase);
	if (phase.kind == ARM_PHASE_UNKNOWN)
		return false;

	if (phase.kind == ARM_PHASE_IN_LR && !(phase.saved & fp_reg)) {
		step_link_register(walk, phase.saved);
		return true;
	}

	found = arm_find_prologue(walk, phase.landmark, &spare);
	if (found->rule == ARM_RECORD_NONE || found->rule == ARM_RECORD_UNREADABLE) {
		if (phase.kind != ARM_PHASE_IN_LR)
			return false;
		step_link_register(walk, phase.saved);
		return true;
	}

	if (phase.kind == ARM_PHASE_PROLOGUE)
		return step_prologue(walk, &phase, found);
	if (found->rule == ARM_RECORD_LEAF)
		return phase.kind != ARM_PHASE_EPILOGUE && step_leaf(walk);

	user_of(walk)->proven = found->rule;
	/* Code tuned for strd restores the frame register ahead of the return address... */
	if (phase.kind == ARM_PHASE_EPILOGUE && !(phase.saved & fp_reg))
		return phase.last.regs == ARM_REG_PC && !phase.sp_unknown &&
		       step_slot(walk, walk->sp + phase.sp_change);

	/* ...and can set it ahead of storing that, which leaves a leaf's record one word down. */
	if (phase.lr_store == phase.landmark - found->distance) {
		walk->fp -= 4;
		return step_leaf(walk);
	}
	return step_record(walk, found->rule);
}

static bool step(struct stack_walk *walk)
{
	if (walk->interrupted)
		return step_interrupted(walk);
	if (walk->rule == ARM_RECORD_UNREADABLE)
		return step_unproven(walk);

	user_of(walk)->proven = walk->rule;
	return step_record(walk, walk->rule);
}

/* Whether a return address with no call seen before it lies in unreadable text. */
static bool may_follow_call(struct stack_walk *walk)
{
	u32 code;

	return !arm_read_code(walk, walk->pc - 2, &code) &&
	       stack_walk_may_be_text(walk, user_of(walk)->proven);
}

static bool accept(struct stack_walk *walk)
{
	const struct stack_hint *found;
	struct stack_hint spare;

	if (unlikely((walk->pc & 3) == 2))
		return false;

	found = arm_find_prologue(walk, walk->pc, &spare);
	walk->rule = found->rule;
	return likely(found->after_call) || may_follow_call(walk);
}

static __always_inline void store_known(struct stack_walk *walk,
					struct perf_callchain_entry_ctx *entry)
{
	stack_walk_store_hinted(walk, step_known, entry);
}

static const struct stack_stepper frame_pointer_stepper = {
	.step = step,
	.accept = accept,
	.untrace = stack_walk_untrace_user,
	.store_known = store_known,
};

void arm_walk_frame_pointers(struct arm_user_walk *user, struct perf_callchain_entry_ctx *entry)
{
	stack_walk_callers(&user->walk, &frame_pointer_stepper, entry);
}
