// SPDX-License-Identifier: GPL-2.0
/*
 * ARM, Thumb, MIPS16e and C-SKY keep literal pools in their text. In a 16-bit instruction
 * set nearly any word decodes as something, so a literal can pass for a return or for a
 * prologue. This file tells literals from code.
 */
#include "internal.h"

/* The furthest that Thumb-2's "ldr.w rt, [pc, #imm12]" can reach */
#define LITERAL_REACH_BYTES	4096
/* A function can load literals in the tests that come before its prologue. */
#define BEFORE_PROLOGUE_BYTES	64

#ifndef frame_is_surely_code
static bool frame_is_surely_code(u32 word)
{
	return false;
}
#endif

/* Is @word within 16 MB of zero, as offsets and the addresses in static programs are? */
static bool is_small(u32 word)
{
	return (u32)(word + BIT(24)) < BIT(25);
}

/*
 * Searching for the instruction that loads a word is slow, so it is done only for likely
 * literals: small values, addresses in a kernel that starts at 2 GB, and words whose lower half
 * is zero, such as many floating-point numbers.
 */
static bool looks_like_literal(u32 word, unsigned long pc)
{
	return (is_small(word) || is_small(word ^ (pc & BIT(31))) || !(u16)word) &&
	       !frame_is_surely_code(word);
}

static __always_inline u16 half_of(u32 word, bool second)
{
	return second == IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? word : word >> 16;
}

/*
 * Scan backwards, as far as the function's start, for an instruction that loads the word at @pc.
 * The second half of a 32-bit instruction can look like such a load, and would make a literal of
 * the next function's prologue. So check that an instruction starts there:
 *
 *	bnez	r3, . + 18		@ ends in 0x0009, which is also C-SKY's "lrw r0, [pc, 984]"
 */
static bool is_loaded(struct frame_text *text, unsigned long pc, u32 next)
{
	const unsigned long addr = pc & ~3UL;
	unsigned int reach = LITERAL_REACH_BYTES;
	u32 word;

	for (unsigned int back = 4; back <= reach; back += 4, next = word) {
		const unsigned long at = (pc & ~2UL) - back;

		if (!charge_scan(text, back) || !frame_read_word(text, addr - back, &word))
			break;
		if (frame_loads_literal(half_of(word, false), half_of(word, true), back) &&
		    frame_starts_insn(text, at))
			return true;
		if (frame_loads_literal(half_of(word, true), half_of(next, false), back) &&
		    frame_starts_insn(text, at + 2))
			return true;
		if (reach == LITERAL_REACH_BYTES && !is_small(word) &&
		    (frame_saves_link(word) || frame_saves_link(word >> 16)))
			reach = back + BEFORE_PROLOGUE_BYTES;
	}
	return false;
}

/*
 * Is @pc inside a word that an earlier instruction of the function loads?
 *
 *	ldr	r0, 1f
 *	bl	abort
 * 1:	.word	0x0000bd10		@ also "pop {r4, pc}"
 */
bool literal_at(struct frame_text *text, unsigned long pc)
{
	const unsigned long addr = pc & ~3UL;
	u32 word;

	if (!frame_has_inline_data(pc) || !frame_read_word(text, addr, &word) ||
	    !looks_like_literal(word, pc))
		return false;

	/*
	 * As an ARM instruction, a small word would have the condition "eq" or be undefined.
	 * The flags are meaningless after a call and at the start of a function, so it must be
	 * data.
	 */
	if (frame_insn_align(pc) == 4)
		return is_small(word);

	return is_loaded(text, pc, word);
}

/* Does a literal start at @pos, or after one 16-bit instruction that pads it to a word? */
bool literal_follows(struct frame_text *text, struct frame_pos pos)
{
	struct frame_insn insn;

	if (!frame_has_inline_data(pos.pc))
		return false;
	if ((pos.pc & 2) && (!fetch_insn(text, &pos, &insn) || insn.flow || (pos.pc & 2)))
		return false;
	return literal_at(text, pos.pc);
}
