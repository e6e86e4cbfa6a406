/* SPDX-License-Identifier: GPL-2.0 */
/* What the frame rules need to know about MIPS code. */
#ifndef __ASM_MIPS_FRAME_INSN_H
#define __ASM_MIPS_FRAME_INSN_H

enum mips_gpr {
	MIPS_GPR_AT = 1,
	MIPS_GPR_V0 = 2,
	MIPS_GPR_T7 = 15,	/* n32 and n64 call it t3 */
	MIPS_GPR_S1 = 17,	/* the frame register of MIPS16 */
	MIPS_GPR_S2 = 18,	/* where its floating-point stubs keep the return address */
	MIPS_GPR_T8 = 24,
	MIPS_GPR_T9 = 25,
	MIPS_GPR_K0 = 26,
	MIPS_GPR_SP = 29,
	MIPS_GPR_FP = 30,
	MIPS_GPR_RA = 31,
};

#define FRAME_REGS		32
#define FRAME_SP		MIPS_GPR_SP
#define FRAME_RA		MIPS_GPR_RA
#define FRAME_NR_SAVED		2
#define FRAME_SAVED_MASK		(BIT(MIPS_GPR_FP) | BIT(MIPS_GPR_S1))
#define FRAME_CALLEE_SAVED	0x40ff0000	/* s0 to s7, fp */
#define FRAME_CALL_CLOBBERS	0x8300fffe	/* $1 to $25 except s0 to s7, and ra */
#define FRAME_TRACER_REGS	BIT(MIPS_GPR_AT)
#define FRAME_LOADED_SP		0
#define FRAME_HAS_CONDITIONS	false
#define FRAME_CALLERS_SAVE_RA	true

/* The bits of &frame_pos.mode. They select the ISA variant and the ABI to decode for. */
#define MIPS_MODE_64		0x1	/* registers are saved in 8 bytes */
#define MIPS_MODE_R6		0x2
#define MIPS_MODE_OCTEON	0x4
#define MIPS_MODE_16		0x8	/* an odd address is MIPS16e, not microMIPS */
#define MIPS_MODE_N32		0x10	/* with MIPS_MODE_64: pointers have 4 bytes */

static __always_inline unsigned int frame_saved_reg(unsigned int index)
{
	return index ? MIPS_GPR_S1 : MIPS_GPR_FP;
}

static inline unsigned int frame_pointer_reg(unsigned long pc)
{
	return frame_saved_reg(pc & 1);
}

static inline unsigned int frame_word_size(unsigned int mode)
{
	return mode & MIPS_MODE_64 ? 8 : 4;
}

static inline unsigned int frame_insn_align(unsigned long pc)
{
	return pc & 1 ? 2 : 4;
}

static inline bool frame_has_inline_data(unsigned long pc)
{
	return pc & 1;
}

static inline bool frame_condition_holds(unsigned int mode, unsigned int condition)
{
	return true;
}

/* The numbers of exit, exit_group and the sigreturns in o32 (4000), n64 (5000) and n32 (6000) */
static inline enum frame_syscall frame_syscall_kind(s32 number)
{
	switch (number) {
	case 4001:
	case 4246:
	case 5058:
	case 5205:
	case 6058:
	case 6205:
		return FRAME_SYSCALL_EXIT;
	case 4119:
		return FRAME_SYSCALL_SIGRETURN;
	case 4193:
	case 5211:
	case 6211:
		return FRAME_SYSCALL_RT_SIGRETURN;
	default:
		return FRAME_SYSCALL_OTHER;
	}
}

static __always_inline bool frame_may_alloc_stack(u32 word, unsigned long pc)
{
	/* MIPS16e has save and addiu sp. The others have addiu and daddiu. */
	if (pc & 1)
		return (u8)((word >> 8) - 0x63) < 2 || (word >> 24) - 0x63 < 2;
	return (word & 0xbfff8000) == 0x27bd8000;
}

/* Does the MIPS16e instruction with these halves load from @distance beyond its own word? */
static __always_inline bool frame_loads_literal(u16 first, u16 second, unsigned int distance)
{
	if (first >> 11 == 0x16)
		return 4 * (first & 0xff) == distance;
	return first >> 11 == 0x1e && second >> 11 == 0x16 &&
	       ((first & 31) << 11 | (first & 0x7e0) | (second & 31)) == distance;
}

/* A MIPS16e save that has ra */
static __always_inline bool frame_saves_link(u16 half)
{
	return (half & 0xffc0) == 0x64c0;
}

bool mips16_starts_insn(struct frame_text *text, unsigned long pc);

static inline bool frame_starts_insn(struct frame_text *text, unsigned long pc)
{
	return !(pc & 1) || mips16_starts_insn(text, pc);
}

#endif /* __ASM_MIPS_FRAME_INSN_H */
