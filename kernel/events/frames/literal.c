// SPDX-License-Identifier: GPL-2.0
/* Telling a literal pool from the code around it, which in a compressed set it can pass for. */
#include "search.h"

#define LITERAL_REACH		4096
#define BEFORE_PROLOGUE_BYTES	64

#ifndef frame_is_surely_code
static bool frame_is_surely_code(u32 word)
{
	return false;
}
#endif

/* Most literals are addresses near the start of memory, or distances. */
static bool is_small(u32 word)
{
	return word + BIT(24) < BIT(25);
}

static __always_inline u16 half_of(u32 word, bool second)
{
	return second == IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? word : word >> 16;
}

/*
 * Does an instruction of the function ahead of it load the word that @pc is in? Only likely
 * words are looked into: small ones, addresses in a kernel that starts at 2 GB, and round
 * ones such as many floating-point numbers.
 */
bool literal_is_at(struct stack_walk *walk, unsigned long pc)
{
	const unsigned long addr = pc & ~3UL;
	unsigned int reach = LITERAL_REACH;
	u32 word, next;

	if (!frame_has_inline_data(pc) || !frame_read_word(walk, addr, &next) ||
	    (!is_small(next) && !is_small(next ^ (pc & BIT(31))) && (u16)next))
		return false;
	if (frame_is_surely_code(next))
		return false;
	/* As a word of ARM code, it would test flags that a call or a caller has left. */
	if (frame_insn_step(pc) == 4)
		return is_small(next);

	for (unsigned int back = 4; back <= reach; back += 4, next = word) {
		walk->budget -= !(back % BYTES_PER_BUDGET);
		if (walk->budget < 0 || !frame_read_word(walk, addr - back, &word))
			break;
		if (frame_loads_literal(half_of(word, false), half_of(word, true), back) ||
		    frame_loads_literal(half_of(word, true), half_of(next, false), back))
			return true;
		if (reach == LITERAL_REACH && !is_small(word) &&
		    (frame_saves_link(word) || frame_saves_link(word >> 16)))
			reach = back + BEFORE_PROLOGUE_BYTES;
	}
	return false;
}

/* Data is aligned to a word, so one instruction of padding can come first. */
bool literal_follows(struct stack_walk *walk, struct frame_place place)
{
	struct frame_insn insn;

	if (!frame_has_inline_data(place.pc))
		return false;
	if ((place.pc & 2) && (!search_fetch(walk, &place, &insn) || insn.flow || (place.pc & 2)))
		return false;
	return literal_is_at(walk, place.pc);
}
