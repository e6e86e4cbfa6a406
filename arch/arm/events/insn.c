// SPDX-License-Identifier: GPL-2.0
/* The decoder. Encodings are those of the ARMv7-A architecture manual, chapters A5 and A6. */
#ifdef CONFIG_KPROBES
#include <linux/kprobes.h>
#endif

#include "insn.h"

#define SP	13
#define LR	14
#define PC	15

#define ARM_MOV_LR_PC	0xe1a0e00f

static void set(struct arm_insn *insn, enum arm_insn_kind kind, s32 value)
{
	insn->kind = kind;
	insn->value = value;
}

static void set_list(struct arm_insn *insn, bool load, u32 regs)
{
	int bytes = 4 * hweight16(regs);

	insn->regs = regs;
	set(insn, load ? ARM_INSN_RESTORE : ARM_INSN_SAVE, load ? bytes : -bytes);
}

/* A load or store at sp. In both instruction sets, P, U and W say how it indexes. */
static void set_transfer(struct arm_insn *insn, bool load, u32 regs, u32 imm, bool up, bool wback)
{
	insn->regs = regs;
	set(insn, load ? ARM_INSN_RESTORE : ARM_INSN_SAVE, wback ? (up ? imm : -imm) : 0);
	if (!wback)
		insn->offset = imm;
}

/* vpush and vpop are the same in both instruction sets. */
static void decode_vfp(u32 code, struct arm_insn *insn)
{
	if ((code & 0x0fbf0e00) == 0x0d2d0a00)
		set(insn, ARM_INSN_MOVE_SP, -4 * (code & 0xff));
	else if ((code & 0x0fbf0e00) == 0x0cbd0a00)
		set(insn, ARM_INSN_MOVE_SP, 4 * (code & 0xff));
}

static void decode_write(unsigned int rd, struct arm_insn *insn)
{
	if (rd == PC)
		insn->kind = ARM_INSN_JUMP;
	else if (rd == LR)
		insn->kind = ARM_INSN_SET_LR;
	else if (rd == SP)
		insn->kind = ARM_INSN_SET_SP;
}

static void decode_arm_data(u32 code, unsigned int rd, struct arm_insn *insn)
{
	u32 imm = ror32(code & 0xff, (code >> 7) & 0x1e);

	switch (code >> 12) {
	case 0x28dd:
		return set(insn, ARM_INSN_MOVE_SP, imm);
	case 0x24dd:
		return set(insn, ARM_INSN_MOVE_SP, -imm);
	case 0x28db:
		return set(insn, ARM_INSN_SET_FP, imm);
	case 0x24cb:
		return set(insn, ARM_INSN_SET_APCS_FP, -imm);
	}

	if (code == 0x01a0b00d) {			/* mov fp, sp */
		insn->kind = ARM_INSN_SET_FP;
	} else if (code == 0x012fff1e || code == 0x01a0f00e) {	/* bx lr; mov pc, lr */
		insn->kind = ARM_INSN_LEAVE;
	} else if ((code & ~0xf) == 0x012fff30 || code == (ARM_MOV_LR_PC & 0x0fffffff)) {
		insn->kind = ARM_INSN_CALL;
	} else if ((code & ~0xf) == 0x012fff10) {	/* bx */
		insn->kind = ARM_INSN_JUMP;
	} else if ((code & 0x0e5f00d0) == 0x004d00d0) {	/* ldrd, strd at sp */
		set_transfer(insn, !(code & BIT(5)), 3 << rd, (code >> 4 & 0xf0) | (code & 0xf),
			     code & BIT(23), (code & BIT(21)) || !(code & BIT(24)));
	} else if ((code & 0x0db00000) != 0x01200000 && (code & 0x0e0000f0) != 0x90) {
		/* In msr, hints and multiplies those four bits are no destination. */
		decode_write(rd, insn);
	}
}

static void decode_arm_word(u32 code, unsigned int rd, unsigned int rn, struct arm_insn *insn)
{
	bool load = code & BIT(20);

	if (rn == SP && !(code & (BIT(25) | BIT(22))))
		set_transfer(insn, load, BIT(rd), code & 0xfff, code & BIT(23),
			     (code & BIT(21)) || !(code & BIT(24)));
	else if ((code & ~0xfff) == 0x05bcf000 || code == 0x051ff004)
		insn->kind = ARM_INSN_LEAVE;	/* the jump of a PLT entry or a veneer */
	else if ((code & 0x0ff000f0) == 0x07f000f0)
		insn->kind = ARM_INSN_TRAP;
	else if (load && (code & 0x02000010) != 0x02000010)
		decode_write(rd, insn);
}

static void decode_arm_list(u32 code, unsigned int rn, struct arm_insn *insn)
{
	bool load = code & BIT(20);

	if (code >> 16 == 0x092d || code >> 16 == 0x08bd) {
		set_list(insn, load, code & 0xffff);
	} else if (code >> 16 == 0x088d || code >> 16 == 0x098d) {	/* stm, stmib at sp */
		set_transfer(insn, false, code & 0xffff, code & BIT(24) ? 4 : 0, true, false);
	} else if (load && (rn == SP || (code & ARM_REG_SP))) {
		/* An APCS frame is left by loading sp too. */
		insn->regs = code;
		insn->kind = ARM_INSN_RESTORE;
	} else if (load && (code & (ARM_REG_LR | ARM_REG_PC))) {
		decode_write(code & ARM_REG_PC ? PC : LR, insn);
	}
}

static void decode_arm(u32 code, struct arm_insn *insn)
{
	unsigned int condition = code >> 28, rn = code >> 16 & 0xf, rd = code >> 12 & 0xf;

	if (condition == 0xf) {
		if (code >> 25 == 0x7d)
			insn->kind = ARM_INSN_CALL;
		return;
	}

	insn->conditional = condition != 0xe;
	code &= 0x0fffffff;
	switch (code >> 25) {
	case 0 ... 1:
		return decode_arm_data(code, rd, insn);
	case 2 ... 3:
		return decode_arm_word(code, rd, rn, insn);
	case 4:
		return decode_arm_list(code, rn, insn);
	case 5:
		return set(insn, code & BIT(24) ? ARM_INSN_CALL : ARM_INSN_BRANCH,
			   8 + sign_extend32(code << 2, 25));
	case 6:
		return decode_vfp(code, insn);
	}
}

static void decode_thumb_narrow(u32 code, struct arm_insn *insn)
{
	switch (code >> 8) {
	case 0x44:	/* add and mov, with high registers */
	case 0x46:
		if (code == 0x466f)
			insn->kind = ARM_INSN_SET_FP;
		else if (code == 0x46f7)
			insn->kind = ARM_INSN_LEAVE;
		else
			decode_write((code >> 4 & 8) | (code & 7), insn);
		return;
	case 0x47:
		if (code & 0x80)
			insn->kind = ARM_INSN_CALL;
		else
			insn->kind = code == 0x4770 ? ARM_INSN_LEAVE : ARM_INSN_JUMP;
		return;
	case 0xaf:
		return set(insn, ARM_INSN_SET_FP, 4 * (code & 0xff));
	case 0xb0:
		return set(insn, ARM_INSN_MOVE_SP, (code & 0x7f) * (code & 0x80 ? -4 : 4));
	case 0xb1:	/* cbz, cbnz */
	case 0xb3:
	case 0xb9:
	case 0xbb:
		insn->conditional = true;
		return set(insn, ARM_INSN_BRANCH, 4 + ((code >> 3 & 0x40) | (code >> 2 & 0x3e)));
	case 0xb4 ... 0xb5:
		return set_list(insn, false, (code & 0xff) | (code & 0x100 ? ARM_REG_LR : 0));
	case 0xbc ... 0xbd:
		return set_list(insn, true, (code & 0xff) | (code & 0x100 ? ARM_REG_PC : 0));
	case 0xd0 ... 0xdd:
		insn->conditional = true;
		return set(insn, ARM_INSN_BRANCH, 4 + sign_extend32(code << 1, 8));
	case 0xde:
		insn->kind = ARM_INSN_TRAP;
		return;
	case 0xe0 ... 0xe7:
		return set(insn, ARM_INSN_BRANCH, 4 + sign_extend32(code << 1, 11));
	}
}

static void decode_thumb_branch(u32 code, struct arm_insn *insn)
{
	u32 s = code >> 26 & 1, j1 = code >> 13 & 1, j2 = code >> 11 & 1;
	u32 offset = (code & 0x7ff) << 1;

	if (code & BIT(14)) {
		insn->kind = ARM_INSN_CALL;
	} else if (code & BIT(12)) {
		offset |= s << 24 | (j1 == s) << 23 | (j2 == s) << 22 | (code >> 4 & 0x3ff000);
		set(insn, ARM_INSN_BRANCH, 4 + sign_extend32(offset, 24));
	} else if ((code >> 23 & 7) != 7) {
		offset |= s << 20 | j2 << 19 | j1 << 18 | (code >> 4 & 0x3f000);
		insn->conditional = true;
		set(insn, ARM_INSN_BRANCH, 4 + sign_extend32(offset, 20));
	} else if ((code & 0xfff0f000) == 0xf7f0a000) {
		insn->kind = ARM_INSN_TRAP;
	}
}

/* Data processing with an immediate. */
static void decode_thumb_data(u32 code, struct arm_insn *insn)
{
	u32 imm = (code >> 15 & 0x800) | (code >> 4 & 0x700) | (code & 0xff);
	u32 op = code >> 16 & 0xfbef, rd = code >> 8 & 0xf;
	bool add = op == 0xf10d || op == 0xf20d, sub = op == 0xf1ad || op == 0xf2ad;

	/* No stack offset uses the encodings that repeat a byte. */
	if (!(code & BIT(25)) && imm >= 0x400)
		imm = ror32(0x80 | (imm & 0x7f), imm >> 7);

	if ((add || sub) && rd == SP)
		set(insn, ARM_INSN_MOVE_SP, add ? imm : -imm);
	else if (add && BIT(rd) == ARM_REG_THUMB_FP)
		set(insn, ARM_INSN_SET_FP, imm);
	else if (rd != PC)
		decode_write(rd, insn);
}

static void decode_thumb_wide(u32 code, struct arm_insn *insn)
{
	u32 first = code >> 16, rt = code >> 12 & 0xf, rt2 = code >> 8 & 0xf;
	bool load = code & BIT(20);

	if ((first & 0xf800) == 0xf000)
		return code & BIT(15) ? decode_thumb_branch(code, insn) :
					decode_thumb_data(code, insn);

	if (first == 0xe92d || first == 0xe8bd)
		set_list(insn, load, code & 0xffff);
	else if ((code & 0xfff0ffe0) == 0xe8d0f000)		/* tbb, tbh */
		insn->kind = ARM_INSN_JUMP;
	else if ((first & 0xfe4f) == 0xe84d && (first & 0x120))	/* ldrd, strd at sp */
		set_transfer(insn, load, BIT(rt) | BIT(rt2), 4 * (code & 0xff), code & BIT(23),
			     code & BIT(21));
	else if ((code & 0xffef0900) == 0xf84d0900)		/* ldr, str that move sp */
		set_transfer(insn, load, BIT(rt), code & 0xff, code & BIT(9), true);
	else if ((first & 0xff70) == 0xf850)			/* any other ldr */
		decode_write(rt, insn);
	else if ((first & 0xfe00) == 0xea00 && rt2 != PC)	/* data processing */
		decode_write(rt2, insn);
	else if ((first & 0xfe00) == 0xec00)
		decode_vfp(code, insn);
}

/* A table of branch offsets follows tbb and tbh. Any one case will do. */
static void follow_first_case(struct stack_walk *walk, unsigned long pc, bool bytes,
			      struct arm_insn *insn)
{
	u32 offset;

	if (!thumb_read_half(walk, pc + 4, &offset))
		return;
	/* The table is data, in the byte order of data. */
	offset = bytes ? offset & 0xff : __mem_to_opcode_thumb16(offset);
	set(insn, ARM_INSN_BRANCH, 4 + 2 * offset);
}

static __always_inline void decode_text(struct stack_walk *walk, unsigned long pc,
					struct arm_insn *insn)
{
	u32 code, second;

	*insn = (struct arm_insn){ .size = arm_code_unit(pc) };
	if (--walk->budget < 0)
		goto unreadable;

	if (!arm_is_thumb(pc)) {
		if (!arm_read_code(walk, pc, &code))
			goto unreadable;
		return decode_arm(__mem_to_opcode_arm(code), insn);
	}

	if (!thumb_read_half(walk, pc, &code))
		goto unreadable;
	if (!thumb_is_wide(code))
		return decode_thumb_narrow(code, insn);

	if (!thumb_read_half(walk, pc + 2, &second))
		goto unreadable;
	insn->size = 4;
	decode_thumb_wide(code << 16 | second, insn);
	if (code == 0xe8df && insn->kind == ARM_INSN_JUMP)
		follow_first_case(walk, pc, !(second & BIT(4)), insn);
	return;

unreadable:
	insn->kind = ARM_INSN_TRAP;
}

#ifdef CONFIG_KPROBES
static noinline void decode_under_probe(unsigned long pc, struct arm_insn *insn)
{
	const struct kprobe *probe = get_kprobe((void *)pc);

	/* In Thumb code a probe may have been registered with bit 0 or without. */
	if (!probe && arm_is_thumb(pc))
		probe = get_kprobe((void *)pc - 1);
	if (!probe)
		return;

	/* The trap is as long as the instruction that it covers. */
	*insn = (struct arm_insn){ .size = insn->size };
	if (!arm_is_thumb(pc))
		decode_arm(probe->opcode, insn);
	else if (insn->size == 2)
		decode_thumb_narrow(probe->opcode, insn);
	else
		decode_thumb_wide(probe->opcode, insn);
}
#endif

void arm_decode(struct stack_walk *walk, unsigned long pc, struct arm_insn *insn)
{
	decode_text(walk, pc, insn);
#ifdef CONFIG_KPROBES
	/* A kprobe covers an instruction with a trap or, once optimised, with a branch. */
	if (pc >= TASK_SIZE && walk->budget >= 0 &&
	    (insn->kind == ARM_INSN_TRAP || insn->kind == ARM_INSN_BRANCH))
		decode_under_probe(pc, insn);
#endif
}

/*
 * Most instructions can be seen at a glance to be ARM_INSN_OTHER. Pass over up
 * to *@steps of those, which costs far less than decoding them.
 */
unsigned long arm_skip_plain(struct stack_walk *walk, unsigned long pc, int *steps)
{
	const u32 special = ARM_REG_FP | ARM_REG_SP | ARM_REG_LR | ARM_REG_PC;
	const int most = *steps < walk->budget ? *steps : walk->budget;
	int left = most;
	u32 code;

	if (arm_is_thumb(pc)) {
		for (; left > 0 && thumb_read_half(walk, pc, &code); pc += 2, left--) {
			if (code >= 0xaf00 || code >> 10 == 0x11)
				break;
		}
	} else {
		for (; left > 0 && arm_read_code(walk, pc, &code); pc += 4, left--) {
			code = __mem_to_opcode_arm(code);
			if ((code & BIT(27)) || (special >> (code >> 12 & 0xf) & 1) ||
			    (code >> 16 & 0xf) == SP || (code >> 20 & 0x7f) == 0x7f)
				break;
		}
	}
	*steps -= most - left;
	walk->budget -= most - left;
	return pc;
}

bool arm_follows_call(struct stack_walk *walk, unsigned long pc)
{
	struct arm_insn insn;
	u32 code;

	arm_decode(walk, pc - 4, &insn);
	if (insn.kind == ARM_INSN_CALL && insn.size == 4)
		return true;

	if (arm_is_thumb(pc)) {
		arm_decode(walk, pc - 2, &insn);
		return insn.kind == ARM_INSN_CALL && insn.size == 2;
	}

	/* ARMv4 has no blx, and sets lr by hand before it jumps. */
	return insn.kind != ARM_INSN_TRAP && arm_read_code(walk, pc - 8, &code) &&
	       __mem_to_opcode_arm(code) == ARM_MOV_LR_PC;
}

/* With -pg, lr is pushed alone for __gnu_mcount_nc, or for the add that replaces its call. */
bool arm_is_mcount(struct stack_walk *walk, unsigned long pc, const struct arm_insn *save)
{
	struct arm_insn next;

	if (save->regs != ARM_REG_LR || save->value != -4)
		return false;

	arm_decode(walk, pc + save->size, &next);
	return next.kind == ARM_INSN_CALL || (next.kind == ARM_INSN_MOVE_SP && next.value == 4);
}
