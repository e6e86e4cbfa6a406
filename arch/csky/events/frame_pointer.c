// SPDX-License-Identifier: GPL-2.0
/*
 * The stepper for user code that is built with -mbacktrace. There r8 points at a record
 * of the caller's r8 and the return address.
 */
#include <linux/container_of.h>

#include "frame_pointer.h"

#define RECORD_BYTES	8

enum record { RECORD_NONE, RECORD_FULL, RECORD_UNREADABLE };

static struct csky_user_walk *user_of(struct stack_walk *walk)
{
	return container_of(walk, struct csky_user_walk, walk);
}

static unsigned long read_stack(const struct stack_walk *walk, unsigned long addr)
{
	int err = 0;

	return addr & 3 ? 0 : stack_walk_load(addr, walk->limit, &err);
}

static __always_inline bool may_be_record(unsigned long fp, unsigned long sp)
{
	return likely(!(fp & 3) && fp >= sp);
}

static bool rule_has_record(const struct stack_walk *walk, const struct frame_rule *rule)
{
	return rule->exit == FRAME_EXIT_RETURN &&
	       rule->kept[0].origin == FRAME_SLOT &&
	       frame_address_of(walk, rule->kept[0]) == walk->fp &&
	       rule->pc.origin == FRAME_SLOT && frame_address_of(walk, rule->pc) == walk->fp + 4;
}

/* Leaves, prologues and epilogues have no record to go by. */
static bool step_interrupted(struct stack_walk *walk)
{
	struct frame_rule rule;

	frame_find_rule(walk, CSKY_CODE, &rule);
	if (rule.exit != FRAME_EXIT_RETURN)
		return false;

	user_of(walk)->proven = rule_has_record(walk, &rule);
	frame_apply_rule(walk, &rule, read_stack);
	return true;
}

/* A function whose text is not in the page tables is taken to be built like its callee. */
static bool step(struct stack_walk *walk)
{
	const unsigned long record = walk->fp;

	if (walk->interrupted)
		return step_interrupted(walk);
	if (walk->rule != RECORD_UNREADABLE)
		user_of(walk)->proven = walk->rule == RECORD_FULL;
	if (!user_of(walk)->proven || !may_be_record(record, walk->sp))
		return false;

	walk->fp = read_stack(walk, record);
	walk->pc = read_stack(walk, record + 4);
	walk->sp = record + RECORD_BYTES;
	return true;
}

/* A hint has the words on either side of the end of the call. */
static __always_inline u32 code_at(unsigned long pc, int word, unsigned long limit, int *err)
{
	return stack_walk_load(((pc - 2) & ~3UL) + 4 * word, limit, err);
}

static __always_inline const struct stack_hint *find_hint(const struct stack_hint *hints,
							  unsigned long pc, unsigned long limit,
							  int *err)
{
	const struct stack_hint *hint = stack_hint_find(hints, pc);

	if (likely(hint && hint->after_call && hint->code == code_at(pc, 0, limit, err) &&
		   hint->witness == code_at(pc, 1, limit, err) && !*err))
		return hint;
	return NULL;
}

static __always_inline bool step_known(const struct stack_hint *hints, unsigned long limit,
				       const struct known_frame *frame, struct known_frame *caller)
{
	const struct stack_hint *hint;
	int err = 0;

	if (frame->rule != RECORD_FULL || !may_be_record(frame->fp, frame->sp))
		return false;

	caller->fp = stack_walk_load(frame->fp, limit, &err);
	caller->pc = stack_walk_load(frame->fp + 4, limit, &err);
	caller->sp = frame->fp + RECORD_BYTES;
	hint = find_hint(hints, caller->pc, limit, &err);
	if (likely(hint))
		caller->rule = hint->rule;
	return hint;
}

static bool accept(struct stack_walk *walk)
{
	const struct frame_place place = { walk->pc, CSKY_CODE };
	struct stack_hint found = { .pc = walk->pc, .after_call = true };
	const struct stack_hint *known;
	struct frame_rule rule;
	int err = 0;

	known = walk->hints ? find_hint(walk->hints, walk->pc, walk->limit, &err) : NULL;
	if (known) {
		walk->rule = known->rule;
		return true;
	}

	found.code = code_at(walk->pc, 0, walk->limit, &err);
	if (err) {
		walk->rule = RECORD_UNREADABLE;
		return !(walk->pc & 1) && stack_walk_may_be_text(walk, user_of(walk)->proven);
	}
	if (!frame_follows_call(walk, place))
		return false;

	frame_find_rule_at_call(walk, place, &rule);
	found.witness = code_at(walk->pc, 1, walk->limit, &err);
	found.rule = rule_has_record(walk, &rule) ? RECORD_FULL : RECORD_NONE;
	walk->rule = found.rule;
	if (!err && rule.exit && walk->budget >= 0)
		stack_walk_keep_hint(walk, &found);
	return true;
}

static __always_inline void store_known(struct stack_walk *walk,
					struct perf_callchain_entry_ctx *entry)
{
	stack_walk_store_hinted(walk, step_known, entry);
}

static const struct stack_stepper frame_pointer_stepper = {
	.step = step,
	.accept = accept,
	.untrace = stack_walk_untrace_user,
	.store_known = store_known,
};

void csky_walk_frame_pointers(struct csky_user_walk *user, struct perf_callchain_entry_ctx *entry)
{
	stack_walk_callers(&user->walk, &frame_pointer_stepper, entry);
}
