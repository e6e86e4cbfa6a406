// SPDX-License-Identifier: GPL-2.0
/* The stepper for user code that is built with frame pointers. */
#include <linux/container_of.h>
#include <linux/perf/frame_rule.h>

#include "frame_pointer.h"
#include "insn.h"
#include "prologue.h"

#define RECORD_BYTES	16

static struct la_user_walk *user_of(struct stack_walk *walk)
{
	return container_of(walk, struct la_user_walk, walk);
}

static unsigned long read_stack(const struct stack_walk *walk, unsigned long addr)
{
	int err = 0;

	return addr & 7 ? 0 : stack_walk_load_long(addr, walk->limit, &err);
}

static __always_inline bool may_be_record(unsigned long fp, unsigned long sp)
{
	return likely(!(fp % RECORD_BYTES) && fp > sp);
}

/* A variadic function has its arguments above the record, so the new sp is only a bound. */
static bool step_record(struct stack_walk *walk)
{
	if (!may_be_record(walk->fp, walk->sp))
		return false;

	walk->sp = walk->fp;
	walk->pc = read_stack(walk, walk->sp - 8);
	walk->fp = read_stack(walk, walk->sp - 16);
	return true;
}

static __always_inline bool step_known(const struct stack_hint *hints, unsigned long limit,
				       const struct known_frame *frame, struct known_frame *caller)
{
	const struct stack_hint *hint;
	int err = 0;

	if (frame->rule != LA_RECORD_FULL || !may_be_record(frame->fp, frame->sp))
		return false;

	caller->pc = stack_walk_load_long(frame->fp - 8, limit, &err);
	hint = stack_hint_find(hints, caller->pc);
	if (unlikely(!hint || !hint->after_call))
		return false;

	caller->sp = frame->fp;
	caller->fp = stack_walk_load_long(frame->fp - 16, limit, &err);
	caller->rule = hint->rule;
	return likely(la_hint_holds(hint, limit, err));
}

/* Leaves, prologues and epilogues have no record to go by. */
static bool step_interrupted(struct stack_walk *walk)
{
	struct frame_rule rule;

	frame_find_rule(walk, LA_CODE, &rule);
	if (rule.exit != FRAME_EXIT_RETURN)
		return false;

	user_of(walk)->proven = rule.pc.origin == FRAME_SLOT &&
				frame_address_of(walk, rule.pc) == walk->fp - 8;
	frame_apply_rule(walk, &rule, read_stack);
	return !walk->interrupted;
}

/*
 * Text is often unreadable in an interrupt, as fork() copies no page tables for
 * it. Take such a function to be built like its callee.
 */
static bool step(struct stack_walk *walk)
{
	if (walk->interrupted)
		return step_interrupted(walk);
	if (walk->rule != LA_RECORD_UNREADABLE)
		user_of(walk)->proven = walk->rule == LA_RECORD_FULL;

	return user_of(walk)->proven && step_record(walk);
}

static bool accept(struct stack_walk *walk)
{
	struct stack_hint found;

	if (unlikely(walk->pc & 3))
		return false;

	found = la_find_prologue(walk, walk->pc);
	walk->rule = found.rule;
	return likely(found.after_call) || (found.rule == LA_RECORD_UNREADABLE && !found.code &&
					    stack_walk_may_be_text(walk, user_of(walk)->proven));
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

void la_walk_frame_pointers(struct la_user_walk *user, struct perf_callchain_entry_ctx *entry)
{
	stack_walk_callers(&user->walk, &frame_pointer_stepper, entry);
}
