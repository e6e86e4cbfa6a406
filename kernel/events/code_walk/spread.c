// SPDX-License-Identifier: GPL-2.0
/*
 * Most instructions leave the frame alone, and so have the rule of the next one. To decode
 * a sampled instruction's neighbours is much cheaper than to search from each of them.
 */
#include "../frames/search.h"
#include "rule_cache.h"

/* Does the instruction change what @value is found from, or copy it? */
static bool disturbs(const struct frame_insn *insn, struct frame_value value, unsigned int size)
{
	if (value.origin < FRAME_REGISTER)
		return false;
	if (insn->writes & BIT(value.reg))
		return true;
	if (insn->op < FRAME_OP_ADD)
		return false;
	if (insn->op < FRAME_OP_LOAD)
		return value.reg != FRAME_SP &&
		       (insn->base == value.reg || insn->index == value.reg);
	if (value.origin == FRAME_REGISTER)
		return insn->list & BIT(value.reg);

	for (u32 list = insn->list, slot = insn->offset; list; list &= list - 1, slot += size) {
		if (insn->base == value.reg && slot == value.offset)
			return true;
	}
	/* The same slot can be reached from sp and from a frame register. */
	return insn->base == FRAME_SP && value.reg != FRAME_SP &&
	       (insn->list & (BIT(FRAME_RA) | FRAME_KEPT_REGS));
}

/* Move past an instruction that has the same rule as the next. */
static bool pass(struct stack_walk *walk, struct frame_place *place, const struct frame_rule *rule)
{
	const unsigned int size = frame_word_size(place->code);
	struct frame_insn insn;

	if (!search_fetch(walk, place, &insn) || insn.flow || (insn.writes & BIT(FRAME_SP)))
		return false;

	for (unsigned int index = 0; index < FRAME_KEPT; index++) {
		if (disturbs(&insn, rule->kept[index], size))
			return false;
	}
	return !disturbs(&insn, rule->pc, size) && !disturbs(&insn, rule->sp, size);
}

/*
 * Returns the places in the line of @start that share its rule, which is for a return.
 * @code is that of @start, without the state that only an interrupt knows.
 */
u16 code_spread_rule(struct stack_walk *walk, struct frame_place start, unsigned int code,
		     const struct frame_rule *rule)
{
	const unsigned long line = code_line_of(start.pc);
	const unsigned int step = frame_insn_step(start.pc);
	struct frame_place place = start;
	u16 places = code_place_of(start.pc);

	while (code_line_of(place.pc + step) == line && pass(walk, &place, rule) &&
	       code_line_of(place.pc) == line)
		places |= code_place_of(place.pc);

	/* Where no instruction starts no sample falls, so it is no matter what is decoded there. */
	for (unsigned long pc = start.pc, lowest = pc; pc > line && lowest - pc < sizeof(u32);) {
		pc -= step;
		place = (struct frame_place){ pc, code };
		if (pass(walk, &place, rule) && code_line_of(place.pc) == line &&
		    (places & code_place_of(place.pc))) {
			places |= code_place_of(pc);
			lowest = pc;
		}
	}
	return places;
}
