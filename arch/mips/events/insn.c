// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>

#include "insn.h"

#define RS(word)	((word) >> 21 & 31)
#define RT(word)	((word) >> 16 & 31)
#define RD(word)	((word) >> 11 & 31)
#define FUNCTION(word)	((word) & 63)

#define ERET		0x42000018

static void transfer(struct mips_insn *insn, enum mips_op op, enum mips_slot slot)
{
	insn->op = op;
	insn->slot = slot;
}

static void decode_special(u32 word, struct mips_insn *insn)
{
	switch (FUNCTION(word)) {
	case 0x08:		/* jr */
	case 0x09:		/* jalr, which with no link is Release 6's jr */
		transfer(insn, RD(word) ? MIPS_OP_CALL : MIPS_OP_JUMP_REGISTER, MIPS_SLOT_ALWAYS);
		return;
	case 0x0d:
		insn->op = MIPS_OP_BREAK;
		return;
	case 0x0c:		/* syscall and the traps have a code where rd would be */
		return;
	case 0x30 ... 0x36:
		/* teq of a register with itself is __builtin_trap(). */
		if (FUNCTION(word) == 0x34 && RS(word) == RT(word))
			insn->op = MIPS_OP_BREAK;
		return;
	case 0x21:		/* addu, or and daddu with zero are each a move */
	case 0x25:
	case 0x2d:
		if (!RT(word)) {
			insn->op = MIPS_OP_ADD;
			insn->offset = 0;
		}
		break;
	}
	insn->reg = RD(word);
}

static void decode_regimm(u32 word, struct mips_insn *insn)
{
	enum mips_slot slot = RT(word) & 2 ? MIPS_SLOT_IF_TAKEN : MIPS_SLOT_ALWAYS;

	if (RT(word) < 4)	/* bltz, bgez */
		transfer(insn, MIPS_OP_BRANCH, slot);
	else if (RT(word) >> 2 == 4)	/* the same, and link */
		transfer(insn, MIPS_OP_CALL, slot);
}

static void decode_coprocessor(u32 word, unsigned int code, struct mips_insn *insn)
{
	bool system = word >> 26 == 0x10;

	/* Bit 6 makes it eretnc. */
	if ((word & ~0x40) == ERET)
		insn->op = MIPS_OP_EXCEPTION_RETURN;
	else if (RS(word) < 4 || (system && RS(word) == 11))	/* a move from it; di, ei */
		insn->reg = RT(word);
	else if (system && RS(word) == 8)	/* mftr */
		insn->reg = RD(word);
	else if (RS(word) == 8)
		transfer(insn, MIPS_OP_BRANCH,
			 RT(word) & 2 ? MIPS_SLOT_IF_TAKEN : MIPS_SLOT_ALWAYS);
	else if (!system && (code & MIPS_CODE_R6) && (RS(word) == 9 || RS(word) == 13))
		transfer(insn, MIPS_OP_BRANCH, MIPS_SLOT_ALWAYS);
}

static void decode_special2(u32 word, unsigned int code, struct mips_insn *insn)
{
	/* seqi, snei, cins, exts */
	bool to_rt = (code & MIPS_CODE_OCTEON) && FUNCTION(word) >= 0x2e && FUNCTION(word) < 0x3c;

	insn->reg = to_rt ? RT(word) : RD(word);
}

static void decode_special3(u32 word, struct mips_insn *insn)
{
	switch (FUNCTION(word)) {
	case 0x0a:		/* indexed loads */
	case 0x10 ... 0x18:	/* DSP arithmetic */
	case 0x20:		/* byte shuffles */
	case 0x24:
		insn->reg = RD(word);
		break;
	case 0x1b ... 0x1d:	/* cache operations, prefetches and EVA stores */
	case 0x1f:
	case 0x21 ... 0x23:
	case 0x25:
	case 0x35:
		break;
	default:
		insn->reg = RT(word);
	}
}

/* The major opcodes that Release 6 has given a new meaning. False for the others. */
static bool decode_release6(u32 word, unsigned long pc, struct mips_insn *insn)
{
	unsigned int major = word >> 26;

	switch (major) {
	case 0x06:
	case 0x07:
		if (!RT(word))
			return false;
		fallthrough;
	case 0x08:
	case 0x16 ... 0x18:
		insn->op = MIPS_OP_BRANCH;
		return true;
	case 0x1d:		/* daui */
		insn->reg = RT(word);
		return true;
	case 0x32:		/* bc */
		insn->op = MIPS_OP_JUMP;
		insn->target = pc + 4 + sign_extend32(word, 25) * 4L;
		return true;
	case 0x3a:		/* balc */
		insn->op = MIPS_OP_CALL;
		return true;
	case 0x36:		/* beqzc or jic */
	case 0x3e:		/* bnezc or jialc */
		if (RS(word))
			insn->op = MIPS_OP_BRANCH;
		else
			insn->op = major == 0x36 ? MIPS_OP_JUMP_REGISTER : MIPS_OP_CALL;
		insn->base = RT(word);
		insn->target = pc + 4 + sign_extend32(word, 20) * 4L;
		return true;
	case 0x3b:		/* PC-relative */
		insn->reg = RS(word);
		return true;
	default:
		return false;
	}
}

void mips_decode(u32 word, unsigned long pc, unsigned int code, struct mips_insn *insn)
{
	const bool wide = code & MIPS_CODE_64;
	const unsigned int major = word >> 26;

	*insn = (struct mips_insn){
		.base = RS(word),
		.offset = (s16)word,
		.target = pc + 4 + (s16)word * 4L,
	};
	if ((code & MIPS_CODE_R6) && decode_release6(word, pc, insn))
		return;

	switch (major) {
	case 0x00:
		decode_special(word, insn);
		break;
	case 0x01:
		decode_regimm(word, insn);
		break;
	case 0x02:		/* j */
		transfer(insn, MIPS_OP_JUMP, MIPS_SLOT_ALWAYS);
		insn->target = ((pc + 4) & ~0xfffffffUL) | (word << 2 & 0xfffffff);
		break;
	case 0x03:		/* jal, jalx */
	case 0x1d:
		transfer(insn, MIPS_OP_CALL, MIPS_SLOT_ALWAYS);
		break;
	case 0x04 ... 0x07:	/* beq, bne, blez, bgtz */
		transfer(insn, major == 0x04 && RS(word) == RT(word) ? MIPS_OP_BRANCH_ALWAYS :
			 MIPS_OP_BRANCH, MIPS_SLOT_ALWAYS);
		break;
	case 0x14 ... 0x17:	/* their "likely" forms */
		transfer(insn, MIPS_OP_BRANCH, MIPS_SLOT_IF_TAKEN);
		break;
	case 0x32:		/* Octeon's bbit0 and bbit1 */
	case 0x36:
	case 0x3a:
	case 0x3e:
		if (code & MIPS_CODE_OCTEON)
			transfer(insn, MIPS_OP_BRANCH, MIPS_SLOT_ALWAYS);
		break;
	case 0x09:		/* addiu, daddiu */
	case 0x19:
		insn->op = MIPS_OP_ADD;
		insn->reg = RT(word);
		break;
	case 0x23:		/* lw, ld */
	case 0x37:
		insn->op = major == (wide ? 0x37 : 0x23) ? MIPS_OP_LOAD : MIPS_OP_OTHER;
		insn->reg = RT(word);
		break;
	case 0x2b:		/* sw, sd */
	case 0x3f:
		if (major == (wide ? 0x3f : 0x2b)) {
			insn->op = MIPS_OP_STORE;
			insn->reg = RT(word);
		}
		break;
	case 0x08:		/* other arithmetic with a constant */
	case 0x0a ... 0x0f:
	case 0x18:
	case 0x1a ... 0x1b:	/* other loads */
	case 0x20 ... 0x22:
	case 0x24 ... 0x27:
	case 0x30:		/* ll, lld, sc, scd */
	case 0x34:
	case 0x38:
	case 0x3c:
		insn->reg = RT(word);
		break;
	case 0x10 ... 0x12:
		decode_coprocessor(word, code, insn);
		break;
	case 0x1c:
		decode_special2(word, code, insn);
		break;
	case 0x1f:
		decode_special3(word, insn);
		break;
	}
}
