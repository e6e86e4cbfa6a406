// SPDX-License-Identifier: GPL-2.0
/*
 * Code that keeps no record leaves its caller's in the frame register, or uses
 * that register for something else. The nearest prologue before it tells.
 */
#include <linux/perf/frame_insn.h>

#include "insn.h"
#include "prologue.h"

/* What a hint's distance can hold. */
#define REACH		32764
#define NOT_SEEN	(-1)
#define IS_BREAK(word)	((word) >> 15 == 0x54)

/* Offsets from sp, in the instructions that have been passed on the way back. */
struct prologue {
	s32 fp_value;
	s32 fp_slot;
	s32 ra_slot;
};

static enum la_record record_of(const struct prologue *seen)
{
	return seen->fp_slot == seen->fp_value - 16 && seen->ra_slot == seen->fp_value - 8 ?
	       LA_RECORD_FULL : LA_RECORD_NONE;
}

static enum la_record search(struct stack_walk *walk, struct stack_hint *hint)
{
	struct prologue seen = { NOT_SEEN, NOT_SEEN, NOT_SEEN };
	struct frame_insn insn;
	u32 word;

	for (int back = 4; back <= REACH; back += 4) {
		if (--walk->budget < 0 || !stack_walk_read(walk, hint->pc - back, &word))
			return LA_RECORD_UNREADABLE;

		/* A probe or a debugger's breakpoint covers the function's first instruction. */
		if (IS_BREAK(word) && record_of(&seen) == LA_RECORD_FULL)
			return LA_RECORD_FULL;
		if (LA_RJ(word) != LA_GPR_SP)
			continue;

		insn = (struct frame_insn){};
		la_decode(word, hint->pc - back, &insn);
		if (insn.op == FRAME_OP_STORE && insn.list == BIT(LA_GPR_FP)) {
			seen.fp_slot = insn.offset;
		} else if (insn.op == FRAME_OP_STORE && insn.list == BIT(LA_GPR_RA)) {
			seen.ra_slot = insn.offset;
		} else if (insn.op == FRAME_OP_ADD && insn.reg == LA_GPR_FP) {
			seen.fp_value = insn.offset;
			hint->witness = word;
			hint->distance = back;
		} else if (insn.op == FRAME_OP_ADD && insn.reg == LA_GPR_SP && insn.offset < 0 &&
			   (seen.fp_slot != NOT_SEEN || seen.ra_slot != NOT_SEEN)) {
			/* A large frame is made in two steps, and the first has the record. */
			return record_of(&seen);
		}
	}
	return LA_RECORD_NONE;
}

/* @pc is a return address. */
struct stack_hint la_find_prologue(struct stack_walk *walk, unsigned long pc)
{
	const struct stack_hint *known = walk->hints ? stack_hint_find(walk->hints, pc) : NULL;
	struct stack_hint hint = { .pc = pc, .distance = 4, .rule = LA_RECORD_UNREADABLE };
	struct frame_insn insn = {};

	if (!stack_walk_read(walk, pc - 4, &hint.code))
		return hint;
	if (known && la_hint_holds(known, walk->limit, 0))
		return *known;

	la_decode(hint.code, pc - 4, &insn);
	hint.after_call = insn.flow == FRAME_FLOW_CALL;
	hint.witness = hint.code;
	if (!hint.after_call) {
		hint.rule = LA_RECORD_NONE;
		return hint;
	}

	hint.rule = search(walk, &hint);
	if (hint.rule != LA_RECORD_UNREADABLE)
		stack_walk_keep_hint(walk, &hint);
	return hint;
}
