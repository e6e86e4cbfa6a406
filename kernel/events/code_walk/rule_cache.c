// SPDX-License-Identifier: GPL-2.0
/* The cache of rules for user code. */
#include "rule_cache.h"

/* There are many more instructions than calls, and each is met less often. */
#define FIRST_INTERRUPTED_WAY	2

static const struct code_rule *look_up_place(const struct code_walk *walk, unsigned long address,
					     u16 place)
{
	const struct code_rule *rule = code_set_of(walk->cache, address) + FIRST_INTERRUPTED_WAY;

	for (unsigned int way = FIRST_INTERRUPTED_WAY; way < CODE_CACHE_WAYS; way++, rule++) {
		if (rule->address == address && rule->tag == code_tag_of(walk, true) &&
		    (rule->places & place))
			return rule;
	}
	return NULL;
}

const struct code_rule *code_recall(const struct code_walk *walk, unsigned long pc,
				    bool interrupted)
{
	const u64 tag = code_tag_of(walk, false);
	const struct code_rule *rule;

	if (!walk->cache)
		return NULL;
	if (!interrupted)
		return code_look_up_call(walk->cache, pc, tag, &rule) ? rule : NULL;

	return look_up_place(walk, code_line_of(pc), code_place_of(pc)) ?:
	       look_up_place(walk, pc, code_place_of(pc));
}

static bool is_slot_off(const struct code_walk *walk, struct frame_value value, unsigned int reg)
{
	return value.origin == FRAME_SLOT && value.reg == reg &&
	       !(value.offset & (frame_word_size(walk->code) - 1));
}

void code_condense(const struct code_walk *walk, const struct frame_rule *rule,
		   struct code_rule *brief)
{
	const unsigned int base = rule->sp.reg;
	bool is_plain = rule->exit == FRAME_EXIT_RETURN && is_slot_off(walk, rule->pc, base);

	brief->pc = rule->pc;
	brief->sp = rule->sp;
	brief->base = base == FRAME_SP ? CODE_BASE_SP : CODE_BASE_NONE;
	brief->slots = 0;
	is_plain &= rule->sp.origin == FRAME_REGISTER;

	for (unsigned int index = 0; index < FRAME_KEPT; index++) {
		const unsigned int reg = frame_kept_reg(index);

		if (base == reg)
			brief->base = index;
		brief->kept[index] = rule->kept[index];
		if (is_slot_off(walk, rule->kept[index], base))
			brief->slots |= BIT(index);
		else
			is_plain &= frame_same_value(rule->kept[index], frame_register(reg));
	}
	if (!is_plain || brief->base == CODE_BASE_NONE) {
		brief->base = CODE_BASE_NONE;
		brief->slots = rule->exit;
	}
}

static bool is_entry_for(const struct code_rule *entry, const struct code_rule *brief)
{
	for (unsigned int index = 0; index < FRAME_KEPT; index++) {
		if (!frame_same_value(entry->kept[index], brief->kept[index]))
			return false;
	}
	return entry->tag == brief->tag && entry->address == brief->address &&
	       entry->slots == brief->slots && entry->base == brief->base &&
	       frame_same_value(entry->pc, brief->pc) && frame_same_value(entry->sp, brief->sp);
}

/* A prologue has more rules than a set has ways, so one for a single place is not the line's. */
void code_remember(struct code_walk *walk, unsigned long pc, bool interrupted,
		   const struct frame_rule *rule)
{
	const unsigned int first = interrupted ? FIRST_INTERRUPTED_WAY : 0;
	struct code_rule brief, *set;
	unsigned int way;

	if (!walk->cache || rule->by_flags)
		return;

	brief.tag = code_tag_of(walk, interrupted);
	brief.places = code_place_of(pc);
	if (interrupted && rule->exit == FRAME_EXIT_RETURN) {
		const struct frame_place place = { pc, walk->code | walk->state };

		brief.places = code_spread_rule(&walk->walk, place, walk->code, rule);
	}
	brief.address = brief.places == code_place_of(pc) ? pc : code_line_of(pc);
	code_condense(walk, rule, &brief);

	/* What a search has found for lack of text or of time would not be found again. */
	if (walk->missed_text || walk->walk.budget < 0 || !code_walk_text_is_same(walk))
		return;

	set = code_set_of(walk->cache, brief.address);
	for (way = first; way < CODE_CACHE_WAYS; way++) {
		if (is_entry_for(&set[way], &brief)) {
			set[way].places |= brief.places;
			return;
		}
	}
	while (--way > first)
		set[way] = set[way - 1];
	set[first] = brief;
}

static void expand(const struct code_rule *brief, struct frame_rule *rule)
{
	*rule = (struct frame_rule){
		.exit = code_rule_exit(brief), .pc = brief->pc, .ra = brief->pc, .sp = brief->sp,
	};
	for (unsigned int index = 0; index < FRAME_KEPT; index++)
		rule->kept[index] = brief->kept[index];
}

static void find_at_call(struct stack_walk *frame, struct frame_place place,
			 struct frame_rule *rule)
{
	struct code_walk *walk = code_of(frame);
	const struct code_rule *known = code_recall(walk, place.pc, false);

	if (known) {
		expand(known, rule);
	} else {
		frame_find_rule_at_call(frame, place, rule);
		code_remember(walk, place.pc, false, rule);
	}
}

static bool recall_interrupted(struct stack_walk *frame, unsigned long pc, struct frame_rule *rule)
{
	const struct code_rule *known = code_recall(code_of(frame), pc, true);

	if (!known || code_rule_exit(known) != FRAME_EXIT_RETURN)
		return false;

	expand(known, rule);
	return true;
}

const struct frame_cache code_fixed_text_cache = { find_at_call, recall_interrupted };
