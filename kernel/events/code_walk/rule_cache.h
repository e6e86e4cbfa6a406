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
	/* Bits 1 to 20, folded in a way that needs no mask. */
	const u32 low = pc << (31 - CODE_CACHE_BITS), high = pc << (31 - 2 * CODE_CACHE_BITS);

	return cache->sets[(low ^ high) >> (32 - CODE_CACHE_BITS)];
}

/* Text ids are even. No tag is zero, as that of an empty entry is. */
static __always_inline u64 code_tag_of(const struct code_walk *walk, bool interrupted)
{
	return interrupted ? walk->text_id + 2 : walk->text_id | 1;
}

/* Leaves *@rule anywhere if it fails. */
static __always_inline bool code_look_up_call(struct code_cache *cache, unsigned long pc, u64 tag,
					      const struct code_rule **rule)
{
	*rule = code_set_of(cache, pc);

#pragma GCC unroll 4
	for (unsigned int way = 0; way < CODE_CACHE_WAYS; way++, ++*rule) {
		if (likely((*rule)->address == pc) && likely((*rule)->tag == tag))
			return true;
	}
	return false;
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
