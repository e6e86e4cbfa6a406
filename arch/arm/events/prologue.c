// SPDX-License-Identifier: GPL-2.0
/*
 * The frame register of a function that keeps no record holds its caller's
 * record, or anything at all. Only the prologue can tell, and in a function that
 * has saved lr or the frame register, that starts at the nearest such push.
 */
#include "prologue.h"

#define LONGEST_FUNCTION	32000
#define LONGEST_PROLOGUE	32

/* A quick test that passes every store which moves sp down, and few others. */
static __always_inline int may_push(struct stack_walk *walk, unsigned long pc)
{
	u32 code;

	if (arm_is_thumb(pc)) {
		if (!thumb_read_half(walk, pc, &code))
			return -EFAULT;
		return (code & 0xfe00) == 0xb400 || (code & 0xe81f) == 0xe80d;
	}

	if (!arm_read_code(walk, pc, &code))
		return -EFAULT;

	/* The breakpoint of a probe or a debugger may be hiding the push. */
	code = __mem_to_opcode_arm(code);
	if (unlikely((code & 0x0ffffff6) == 0x07f001f0))
		return -EFAULT;
	return (code & 0xf03f0000) == 0xe02d0000;
}

static bool opens_frame(const struct arm_insn *insn, unsigned long pc)
{
	if (insn->kind != ARM_INSN_SAVE || insn->value >= 0)
		return false;

	return (insn->regs & (ARM_REG_LR | arm_frame_reg(pc))) || arm_makes_room(insn);
}

/*
 * Thumb code cannot be decoded backwards, but an odd run of first halves before
 * @pc makes it a second half. Negative literals end in 0xffxx, and are not code.
 */
static bool inside_thumb_insn(struct stack_walk *walk, unsigned long pc)
{
	unsigned int run = 0;
	u32 half;

	while (run < 8 && thumb_read_half(walk, pc - 2 * (run + 1), &half) &&
	       thumb_is_wide(half) && half < 0xff00)
		run++;

	return run & 1;
}

/* Offsets from sp on entry. Each is negative once it is known. */
struct prologue {
	long fp;
	long fp_slot;
	long lr_slot;
};

static enum arm_record record_of(const struct prologue *seen)
{
	if (!seen->fp || !seen->fp_slot)
		return ARM_RECORD_NONE;
	if (!seen->lr_slot)
		return seen->fp == seen->fp_slot ? ARM_RECORD_LEAF : ARM_RECORD_NONE;
	if (seen->lr_slot != seen->fp_slot + 4)
		return ARM_RECORD_NONE;
	if (seen->fp == seen->lr_slot)
		return ARM_RECORD_GCC;
	return seen->fp == seen->fp_slot ? ARM_RECORD_CLANG : ARM_RECORD_NONE;
}

/* Follow the prologue from *@pc to the instruction that completes its record. */
static enum arm_record read_prologue(struct stack_walk *walk, unsigned long *pc)
{
	const unsigned int fp_reg = arm_frame_reg(*pc);
	struct prologue seen = {};
	unsigned long at = *pc;
	struct arm_insn insn;
	long sp = 0;

	for (int n = 0; n < LONGEST_PROLOGUE; n++, at += insn.size) {
		arm_decode(walk, at, &insn);
		switch (insn.kind) {
		case ARM_INSN_SAVE:
			sp += insn.value;
			if (!seen.fp_slot && (insn.regs & fp_reg))
				seen.fp_slot = sp + arm_slot_of(&insn, fp_reg);
			if (!seen.lr_slot && (insn.regs & ARM_REG_LR))
				seen.lr_slot = sp + arm_slot_of(&insn, ARM_REG_LR);
			break;
		case ARM_INSN_MOVE_SP:
			sp += insn.value;
			break;
		case ARM_INSN_SET_APCS_FP:
			*pc = at;
			return seen.lr_slot == seen.fp_slot + 8 ? ARM_RECORD_APCS : ARM_RECORD_NONE;
		case ARM_INSN_SET_SP:
			/* An alloca() can come first only where fp is not set from sp. */
			if (seen.lr_slot != seen.fp_slot + 8)
				return ARM_RECORD_NONE;
			break;
		case ARM_INSN_SET_FP:
			seen.fp = sp + insn.value;
			break;
		case ARM_INSN_RESTORE:
			if (insn.value || (insn.regs & ARM_REG_PC))
				return ARM_RECORD_NONE;
			break;
		case ARM_INSN_OTHER:
		case ARM_INSN_SET_LR:
			break;
		default:
			return ARM_RECORD_NONE;
		}

		/* Code tuned for strd may point to the return address before it stores it. */
		if (seen.fp && (seen.lr_slot || seen.fp != seen.fp_slot + 4)) {
			*pc = at;
			return record_of(&seen);
		}
	}
	return ARM_RECORD_NONE;
}

/* Search back from @pc and set *@witness to the instruction that decides. */
static enum arm_record search(struct stack_walk *walk, unsigned long pc, unsigned long *witness)
{
	const unsigned int unit = arm_code_unit(pc);
	enum arm_record record;
	struct arm_insn insn;

	for (unsigned long at = pc - unit; pc - at < LONGEST_FUNCTION; at -= unit) {
		int candidate = may_push(walk, at);

		if (candidate < 0)
			return ARM_RECORD_UNREADABLE;
		if (--walk->budget < 0)
			break;
		if (!candidate)
			continue;

		arm_decode(walk, at, &insn);
		if (!opens_frame(&insn, at) || arm_is_mcount(walk, at, &insn))
			continue;

		*witness = at;
		record = read_prologue(walk, witness);
		if (record != ARM_RECORD_NONE || !arm_is_thumb(pc) || !inside_thumb_insn(walk, at))
			return record;
	}

	*witness = pc - unit;
	return ARM_RECORD_NONE;
}

/*
 * Describe the function that the instruction ending at @pc belongs to. The
 * witness of a record is the instruction that completes it.
 */
const struct stack_hint *arm_find_prologue(struct stack_walk *walk, unsigned long pc,
					   struct stack_hint *spare)
{
	const struct stack_hint *hint = walk->hints ? stack_hint_find(walk->hints, pc) : NULL;
	unsigned long witness;

	*spare = (struct stack_hint){ .pc = pc, .rule = ARM_RECORD_UNREADABLE };
	if (!arm_read_code(walk, pc - 2, &spare->code))
		return spare;
	if (hint && arm_hint_holds(hint, walk->limit, 0))
		return hint;

	spare->after_call = arm_follows_call(walk, pc);
	spare->rule = search(walk, pc, &witness);
	if (spare->rule == ARM_RECORD_UNREADABLE)
		return spare;

	/* A search that ran out of budget has shown nothing. */
	spare->distance = pc - witness;
	if (walk->budget >= 0 && arm_read_code(walk, witness, &spare->witness))
		stack_walk_keep_hint(walk, spare);
	return spare;
}
