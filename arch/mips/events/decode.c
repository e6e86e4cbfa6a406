// SPDX-License-Identifier: GPL-2.0
/* The MIPS32 and MIPS64 instruction sets, for the frame rules. */
#include "decode.h"

#define RS(word)	((word) >> 21 & 31)
#define RT(word)	((word) >> 16 & 31)
#define RD(word)	((word) >> 11 & 31)
#define FUNCTION(word)	((word) & 63)

#define ERET		0x42000018
#define MOVE_AT_RA	0x03e00821	/* as addu; bits 2 and 3 make it "or" or daddu */
#define PUSH_TWO_WORDS	0x27bdfff8	/* addiu sp, sp, -8 */
#define LOAD_T9		0x8f99		/* the upper half of lw t9, n(gp) */
#define MOVE_T7_RA	0x03e07821	/* in the same three forms as MOVE_AT_RA */
#define LW_RESOLVER	0x8f998010	/* lw t9, -32752(gp), the first entry of the GOT */
#define LD_RESOLVER	0xdf998010

static void transfer(struct frame_insn *insn, enum frame_flow flow, enum frame_delay_slot slot)
{
	insn->flow = flow;
	insn->delay_slot = slot;
}

/* Decode an operation on @base and a constant. If @base is $zero, it loads the constant. */
static void with_constant(struct frame_insn *insn, enum frame_op op, unsigned int reg,
			  unsigned int base, s32 constant)
{
	frame_insn_computes(insn, base ? op : FRAME_OP_CONSTANT, reg, base, constant);
}

static void decode_special(u32 word, struct frame_insn *insn)
{
	switch (FUNCTION(word)) {
	case 0x08:		/* jr */
	case 0x09:		/* jalr, which with no link is Release 6's jr */
		transfer(insn, FRAME_FLOW_CALL, FRAME_DELAY_ALWAYS);
		if (!RD(word))
			mips_decode_jr(RS(word), insn);
		return;
	case 0x0c:
		frame_insn_jumps_via(insn, FRAME_FLOW_SYSCALL, MIPS_GPR_V0);
		return;
	case 0x0d:
		insn->flow = FRAME_FLOW_BREAK;
		return;
	case 0x30 ... 0x36:
		/* teq of a register with itself is __builtin_trap(). */
		if (FUNCTION(word) == 0x34 && RS(word) == RT(word))
			insn->flow = FRAME_FLOW_BREAK;
		return;
	case 0x21:		/* addu, or and daddu with zero are each a move */
	case 0x25:
	case 0x2d:
		if (!RT(word) || !RS(word))
			with_constant(insn, FRAME_OP_ADD, RD(word), RS(word) | RT(word), 0);
		else if (FUNCTION(word) != 0x25)
			frame_insn_computes(insn, FRAME_OP_SUM, RD(word), RS(word), RT(word));
		break;
	case 0x23:		/* subu, dsubu */
	case 0x2f:
		frame_insn_computes(insn, FRAME_OP_DIFFERENCE, RD(word), RS(word), RT(word));
		break;
	}
	frame_insn_writes(insn, RD(word));
}

static void decode_regimm(u32 word, struct frame_insn *insn)
{
	enum frame_delay_slot slot = RT(word) & 2 ? FRAME_DELAY_IF_TAKEN : FRAME_DELAY_ALWAYS;

	if (RT(word) < 4)	/* bltz, bgez */
		transfer(insn, FRAME_FLOW_BRANCH, slot);
	else if (RT(word) >> 2 != 4)
		return;
	else if ((u16)word == 1 || !(RS(word) | (RT(word) & 1)))	/* only to read the PC */
		frame_insn_writes(insn, MIPS_GPR_RA);
	else			/* bltzal, bgezal */
		transfer(insn, FRAME_FLOW_CALL, slot);
}

static void decode_coprocessor(u32 word, unsigned int mode, struct frame_insn *insn)
{
	bool system = word >> 26 == 0x10;

	/* Bit 6 makes it eretnc. */
	if ((word & ~0x40) == ERET)
		insn->flow = FRAME_FLOW_EXCEPTION_RETURN;
	else if (RS(word) < 4 || (system && RS(word) == 11))	/* a move from it; di, ei */
		frame_insn_writes(insn, RT(word));
	else if (system && RS(word) == 8)	/* mftr */
		frame_insn_writes(insn, RD(word));
	else if (RS(word) == 8)
		transfer(insn, FRAME_FLOW_BRANCH,
			 RT(word) & 2 ? FRAME_DELAY_IF_TAKEN : FRAME_DELAY_ALWAYS);
	else if (!system && (mode & MIPS_MODE_R6) && (RS(word) == 9 || RS(word) == 13))
		transfer(insn, FRAME_FLOW_BRANCH, FRAME_DELAY_ALWAYS);
}

static void decode_special2(u32 word, unsigned int mode, struct frame_insn *insn)
{
	/* seqi, snei, cins, exts */
	bool to_rt = (mode & MIPS_MODE_OCTEON) && FUNCTION(word) >= 0x2e && FUNCTION(word) < 0x3c;

	frame_insn_writes(insn, to_rt ? RT(word) : RD(word));
}

static void decode_special3(u32 word, struct frame_insn *insn)
{
	switch (FUNCTION(word)) {
	case 0x0a:		/* indexed loads */
	case 0x10 ... 0x18:	/* DSP arithmetic */
	case 0x20:		/* byte shuffles */
	case 0x24:
		frame_insn_writes(insn, RD(word));
		break;
	case 0x1b ... 0x1d:	/* cache operations, prefetches and EVA stores */
	case 0x1f:
	case 0x21 ... 0x23:
	case 0x25:
	case 0x35:
		break;
	default:
		frame_insn_writes(insn, RT(word));
	}
}

/* Decode the major opcodes that Release 6 has redefined. Return false for all others. */
static bool decode_release6(u32 word, unsigned long pc, struct frame_insn *insn)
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
		insn->flow = FRAME_FLOW_BRANCH;
		return true;
	case 0x1d:		/* daui */
		frame_insn_writes(insn, RT(word));
		return true;
	case 0x32:		/* bc */
		insn->flow = FRAME_FLOW_JUMP;
		insn->target = pc + 4 + sign_extend32(word, 25) * 4L;
		return true;
	case 0x3a:		/* balc */
		insn->flow = FRAME_FLOW_CALL;
		return true;
	case 0x36:		/* beqzc or jic */
	case 0x3e:		/* bnezc or jialc */
		insn->flow = RS(word) ? FRAME_FLOW_BRANCH : FRAME_FLOW_CALL;
		if (!RS(word) && major == 0x36)
			mips_decode_jr(RT(word), insn);
		insn->target = pc + 4 + sign_extend32(word, 20) * 4L;
		return true;
	case 0x3b:		/* PC-relative */
		frame_insn_writes(insn, RS(word));
		return true;
	default:
		return false;
	}
}

static void decode(u32 word, unsigned long pc, unsigned int mode, struct frame_insn *insn)
{
	const bool wide = mode & MIPS_MODE_64;
	const unsigned int major = word >> 26;

	insn->target = pc + 4 + (s16)word * 4L;
	if ((mode & MIPS_MODE_R6) && decode_release6(word, pc, insn))
		return;

	switch (major) {
	case 0x00:
		decode_special(word, insn);
		break;
	case 0x01:
		decode_regimm(word, insn);
		break;
	case 0x02:		/* j */
		transfer(insn, FRAME_FLOW_JUMP, FRAME_DELAY_ALWAYS);
		insn->target = ((pc + 4) & ~0xfffffffUL) | (word << 2 & 0xfffffff);
		break;
	case 0x03:		/* jal, jalx */
	case 0x1d:
		transfer(insn, FRAME_FLOW_CALL, FRAME_DELAY_ALWAYS);
		break;
	case 0x04 ... 0x07:	/* beq, bne, blez, bgtz */
		transfer(insn, major == 0x04 && RS(word) == RT(word) ? FRAME_FLOW_JUMP :
			 FRAME_FLOW_BRANCH, FRAME_DELAY_ALWAYS);
		break;
	case 0x14 ... 0x17:	/* their "likely" forms */
		transfer(insn, FRAME_FLOW_BRANCH, FRAME_DELAY_IF_TAKEN);
		break;
	case 0x32:		/* Octeon's bbit0 and bbit1 */
	case 0x36:
	case 0x3a:
	case 0x3e:
		if (mode & MIPS_MODE_OCTEON)
			transfer(insn, FRAME_FLOW_BRANCH, FRAME_DELAY_ALWAYS);
		break;
	case 0x09:		/* addiu, daddiu */
	case 0x19:
		with_constant(insn, FRAME_OP_ADD, RT(word), RS(word), (s16)word);
		break;
	case 0x0d:
		with_constant(insn, FRAME_OP_OR, RT(word), RS(word), (u16)word);
		break;
	case 0x0f:		/* lui, or Release 6's aui */
		with_constant(insn, FRAME_OP_ADD, RT(word), RS(word), word << 16);
		break;
	case 0x23:		/* lw, ld, sw, sd */
	case 0x37:
	case 0x2b:
	case 0x3f:
		if (wide ? major > 0x30 : major < 0x30)
			frame_insn_transfers(insn, !(major & 8), BIT(RT(word)), RS(word),
					     (s16)word, 0);
		else if (!(major & 8))
			frame_insn_writes(insn, RT(word));
		break;
	case 0x08:		/* other arithmetic with a constant */
	case 0x0a ... 0x0c:
	case 0x0e:
	case 0x18:
	case 0x1a ... 0x1b:	/* other loads */
	case 0x20 ... 0x22:
	case 0x24 ... 0x27:
	case 0x30:		/* ll, lld, sc, scd */
	case 0x34:
	case 0x38:
	case 0x3c:
		frame_insn_writes(insn, RT(word));
		break;
	case 0x10 ... 0x12:
		decode_coprocessor(word, mode, insn);
		break;
	case 0x1c:
		decode_special2(word, mode, insn);
		break;
	case 0x1f:
		decode_special3(word, insn);
		break;
	}
}

/*
 * Is the call at @pc a call to the tracer? A function copies ra to $at just before such a call,
 * and the tracer restores ra. On o32 the tracer also pops two words, which are allocated before
 * the call or in its delay slot. *@has_pushed is set if they are allocated before it.
 */
static bool calls_tracer(struct frame_text *text, unsigned long pc, bool *has_pushed)
{
	u32 word;

	for (unsigned int back = 4; back <= 12 && frame_read_word(text, pc - back, &word);
	     back += 4) {
		if ((word & ~0xc) == MOVE_AT_RA)
			return true;
		/*
		 * If an unrelated instruction comes between, the copy could belong to an
		 * earlier call.
		 */
		if (back == 8 && word != PUSH_TWO_WORDS && word >> 16 != LOAD_T9 && !*has_pushed)
			break;
		*has_pushed |= word == PUSH_TWO_WORDS;
	}
	return false;
}

/*
 * Is the call at @pc that of a stub for lazy binding? The dynamic linker does not come back to
 * the stub. It goes on to the real function, which returns to the address in t7:
 *
 *	lw	t9, -32752(gp)
 *	move	t7, ra
 *	jalr	t9
 *	 li	t8, 12
 *
 * A large symbol index, or a call without a delay slot, puts writes to t8 before the call.
 */
static bool calls_resolver(struct frame_text *text, unsigned long pc)
{
	u32 word;

	for (unsigned int back = 4; back <= 12 && frame_read_word(text, pc - back, &word);
	     back += 4) {
		if ((word & ~0xc) == MOVE_T7_RA)
			return frame_read_word(text, pc - back - 4, &word) &&
			       (word == LW_RESOLVER || word == LD_RESOLVER);
		if (RT(word) != MIPS_GPR_T8)
			break;
	}
	return false;
}

bool frame_decode(struct frame_text *text, struct frame_pos *pos, struct frame_insn *insn)
{
	const unsigned long pc = pos->pc;
	bool has_pushed = false;
	u32 word;

	if (pc & 1)
		return (pos->mode & MIPS_MODE_16) && mips16_decode(text, pos, insn);
	if (!frame_read_word(text, pc, &word))
		return false;

	pos->pc += 4;
	decode(word, pc, pos->mode, insn);
	if (likely(insn->flow != FRAME_FLOW_CALL))
		return true;

	if (calls_tracer(text, pc, &has_pushed)) {
		pos->pc += insn->delay_slot ? 4 : 0;
		transfer(insn, FRAME_FLOW_TRACER, FRAME_DELAY_NONE);
		if (has_pushed)
			frame_insn_computes(insn, FRAME_OP_ADD, MIPS_GPR_SP, MIPS_GPR_SP, 8);
	} else if (calls_resolver(text, pc)) {
		frame_insn_jumps_via(insn, FRAME_FLOW_RETURN, MIPS_GPR_T7);
	}
	return true;
}
