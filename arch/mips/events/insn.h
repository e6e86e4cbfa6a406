/* SPDX-License-Identifier: GPL-2.0 */
/* What a MIPS32 or MIPS64 instruction does to a frame and to the flow of control. */
#ifndef __MIPS_EVENTS_INSN_H
#define __MIPS_EVENTS_INSN_H

#include <linux/types.h>

/* What one encoding means depends on these. */
#define MIPS_CODE_64		0x1	/* registers are saved in 8 bytes */
#define MIPS_CODE_R6		0x2
#define MIPS_CODE_OCTEON	0x4

enum mips_gpr {
	MIPS_GPR_AT = 1,
	MIPS_GPR_T9 = 25,
	MIPS_GPR_K0 = 26,
	MIPS_GPR_SP = 29,
	MIPS_GPR_FP = 30,
	MIPS_GPR_RA = 31,
};

enum mips_op {
	MIPS_OP_OTHER,		/* writes @reg, which may be the zero register */
	MIPS_OP_ADD,		/* @reg = @base + @offset */
	MIPS_OP_LOAD,		/* all of @reg, from @base + @offset */
	MIPS_OP_STORE,

	MIPS_OP_FIRST_TRANSFER,
	MIPS_OP_BRANCH = MIPS_OP_FIRST_TRANSFER,	/* perhaps to @target */
	MIPS_OP_BRANCH_ALWAYS,
	MIPS_OP_JUMP,		/* to @target, which can be in another function */
	MIPS_OP_JUMP_REGISTER,	/* to @base */
	MIPS_OP_CALL,
	MIPS_OP_BREAK,
	MIPS_OP_EXCEPTION_RETURN,
};

enum mips_slot {
	MIPS_SLOT_NONE,
	MIPS_SLOT_ALWAYS,	/* the next instruction runs before control moves */
	MIPS_SLOT_IF_TAKEN,
};

struct mips_insn {
	u8 op;
	u8 slot;
	u8 reg;
	u8 base;
	s32 offset;
	unsigned long target;
};

void mips_decode(u32 word, unsigned long pc, unsigned int code, struct mips_insn *insn);

#endif /* __MIPS_EVENTS_INSN_H */
