/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ARM and Thumb instructions, as far as they matter to a stack frame.
 * Bit 0 of a code address selects Thumb, as it does in a return address.
 */
#ifndef __ARM_EVENTS_INSN_H
#define __ARM_EVENTS_INSN_H

#include <linux/bitops.h>
#include <linux/perf/stack_walk.h>

#define ARM_REG_THUMB_FP	BIT(7)
#define ARM_REG_FP		BIT(11)
#define ARM_REG_SP		BIT(13)
#define ARM_REG_LR		BIT(14)
#define ARM_REG_PC		BIT(15)

enum arm_insn_kind {
	ARM_INSN_OTHER,
	ARM_INSN_SAVE,		/* moves sp by value, stores regs at sp + offset */
	ARM_INSN_RESTORE,	/* loads regs from the stack, moves sp by value */
	ARM_INSN_MOVE_SP,	/* by value */
	ARM_INSN_SET_SP,	/* to something unknown */
	ARM_INSN_SET_FP,	/* to sp + value */
	ARM_INSN_SET_APCS_FP,	/* to ip + value */
	ARM_INSN_SET_LR,
	ARM_INSN_CALL,
	ARM_INSN_BRANCH,	/* by value */
	ARM_INSN_JUMP,		/* to somewhere unknown */
	ARM_INSN_LEAVE,		/* a return, or a stub's jump: lr is the way back */
	ARM_INSN_TRAP,		/* also stands for code that cannot be read */
};

struct arm_insn {
	u8 kind;
	u8 size;
	bool conditional;
	u16 regs;
	u16 offset;
	s32 value;
};

/* Each decoded instruction is taken from the walk's budget. */
void arm_decode(struct stack_walk *walk, unsigned long pc, struct arm_insn *insn);
unsigned long arm_skip_plain(struct stack_walk *walk, unsigned long pc, int *steps);
bool arm_follows_call(struct stack_walk *walk, unsigned long pc);
bool arm_is_mcount(struct stack_walk *walk, unsigned long pc, const struct arm_insn *save);

static inline bool arm_is_thumb(unsigned long pc)
{
	return pc & 1;
}

static inline unsigned int arm_frame_reg(unsigned long pc)
{
	return arm_is_thumb(pc) ? ARM_REG_THUMB_FP : ARM_REG_FP;
}

/* The size of the shortest instruction. */
static inline unsigned int arm_code_unit(unsigned long pc)
{
	return arm_is_thumb(pc) ? 2 : 4;
}

/* Where a store or load has @reg, as an offset from the lower of the two values of sp. */
static inline int arm_slot_of(const struct arm_insn *insn, unsigned int reg)
{
	return insn->offset + 4 * hweight16(insn->regs & (reg - 1));
}

/* Code tuned for strd opens its frame with one store, and fills it with the next. */
static inline bool arm_makes_room(const struct arm_insn *save)
{
	return -save->value > 4 * (int)hweight16(save->regs);
}

static __always_inline bool arm_read_code(const struct stack_walk *walk, unsigned long pc,
					  u32 *word)
{
	return stack_walk_read(walk, pc & ~3UL, word);
}

static __always_inline bool thumb_read_half(const struct stack_walk *walk, unsigned long pc,
					    u32 *half)
{
	union {
		u32 word;
		u16 halves[2];
	} code;

	if (!arm_read_code(walk, pc, &code.word))
		return false;

	*half = __mem_to_opcode_thumb16(pc & 2 ? code.halves[1] : code.halves[0]);
	return true;
}

/* Is this the first half of a 32-bit instruction? */
static inline bool thumb_is_wide(u32 half)
{
	return half >= 0xe800;
}

#endif /* __ARM_EVENTS_INSN_H */
