/* SPDX-License-Identifier: GPL-2.0 */
/* For tests of the frame rules: some text, and rules as words. */
#ifndef RULES_H
#define RULES_H

#include <stdio.h>

#include "frames/search.h"

static inline struct stack_walk walk_at(unsigned long pc, bool interrupted, unsigned long text,
					unsigned long size)
{
	static struct frame_workspace workspace;

	return (struct stack_walk){
		.pc = pc, .interrupted = interrupted, .budget = STACK_WALK_BUDGET,
		.low = text, .limit = text + size, .workspace = &workspace, .hidden_page = -1UL,
	};
}

/* As "sp+8", "*fp-4" for the content of a slot, or "r3+0". */
static inline int print_value(char *text, struct frame_value value)
{
	const char *star = value.origin == FRAME_SLOT ? "*" : "";
	const char *name = value.reg == FRAME_SP ? "sp" : value.reg == FRAME_RA ? "ra" :
			   value.reg == frame_kept_reg(0) ? "fp" : NULL;

	if (value.origin < FRAME_REGISTER)
		return sprintf(text, "?");
	return name ? sprintf(text, "%s%s%+d", star, name, value.offset) :
		      sprintf(text, "%sr%d%+d", star, value.reg, value.offset);
}

/* A return as "SP PC", followed by the first @kept of the registers that are kept. */
static inline const char *describe(const struct frame_rule *rule, unsigned int kept)
{
	static const char *const exits[] = { "none", "", "root", "exception", "signal", "signal" };
	static char answer[128];
	char *end = answer;

	if (rule->exit != FRAME_EXIT_RETURN)
		return exits[rule->exit];

	end += print_value(end, rule->sp);
	for (unsigned int index = 0; index <= kept; index++) {
		*end++ = ' ';
		end += print_value(end, index ? rule->kept[index - 1] : rule->pc);
	}
	return answer;
}

static inline const char *rule_of(struct stack_walk walk, unsigned int code)
{
	struct frame_rule rule;

	frame_find_rule(&walk, code, &rule);
	return rule.by_flags && !walk.interrupted ? "by flags" : describe(&rule, 0);
}

/* Fills the test's array of that name. */
#define CODE(...) do {					\
	const u32 __words[] = { __VA_ARGS__ };		\
							\
	memset(text, 0, sizeof(text));			\
	memcpy(text, __words, sizeof(__words));		\
} while (0)

#endif
