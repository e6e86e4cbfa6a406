/* SPDX-License-Identifier: GPL-2.0 */
/* Looking up rules for user code. */
#ifndef _KERNEL_EVENTS_CODE_WALK_RULE_CACHE_H
#define _KERNEL_EVENTS_CODE_WALK_RULE_CACHE_H

#include <linux/container_of.h>
#include <linux/perf/code_walk.h>

/* A line is an aligned piece of text with this many places where an instruction can start. */
#define LINE_PLACES	16

static __always_inline struct code_walk *code_of(struct stack_walk *walk)
{
	return container_of(walk, struct code_walk, walk);
}

static __always_inline unsigned long code_line_of(unsigned long pc)
{
	return pc & ~((LINE_PLACES - 1UL) * frame_insn_step(pc));
}

static __always_inline u16 code_place_of(unsigned long pc)
{
	return BIT((frame_insn_step(pc) == 2 ? pc / 2 : pc / 4) % LINE_PLACES);
}

static __always_inline struct code_rule *code_set_of(struct code_cache *cache, unsigned long pc)
{
	return cache->sets[((pc ^ pc >> 10) >> 1) % CODE_CACHE_SETS];
}

/* Text ids are even. No tag is zero, as that of an empty entry is. */
static __always_inline u64 code_tag_of(const struct code_walk *walk, bool interrupted)
{
	return interrupted ? walk->text_id + 2 : walk->text_id | 1;
}

static __always_inline const struct code_rule *code_look_up_call(struct code_cache *cache,
								 unsigned long pc, u64 tag)
{
	const struct code_rule *rule = code_set_of(cache, pc);

	if (likely(rule->address == pc && rule->tag == tag))
		return rule;

	for (unsigned int way = 1; way < CODE_CACHE_WAYS; way++) {
		rule++;
		if (rule->address == pc && rule->tag == tag)
			return rule;
	}
	return NULL;
}

/* rule_cache.c */
extern const struct frame_cache code_fixed_text_cache;

const struct code_rule *code_recall(const struct code_walk *walk, unsigned long pc,
				    bool interrupted);
void code_condense(const struct code_walk *walk, const struct frame_rule *rule,
		   struct code_rule *brief);
void code_remember(struct code_walk *walk, unsigned long pc, bool interrupted,
		   const struct frame_rule *rule);

/* spread.c */
u16 code_spread_rule(struct stack_walk *walk, struct frame_place start, unsigned int code,
		     const struct frame_rule *rule);

#endif /* _KERNEL_EVENTS_CODE_WALK_RULE_CACHE_H */
