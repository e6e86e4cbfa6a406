// SPDX-License-Identifier: GPL-2.0
/* The stepper for user code of any kind. */
#include "rule_cache.h"

/* A program's entry code claims no more stack than this before it calls. */
#define ENTRY_FRAME_BYTES	40

/*
 * The entry code has no prologue to go by, and would be given that of a neighbour. A function
 * that it calls can be as near the top, but has a frame that ends below the program's first sp.
 */
static void find_rule_near_top(struct code_walk *walk, struct frame_place place,
			       struct frame_rule *rule)
{
	frame_find_rule_at_call(&walk->walk, place, rule);
	if (rule->exit != FRAME_EXIT_RETURN ||
	    (rule->sp.reg == FRAME_SP && walk->walk.sp + rule->sp.offset > walk->first_sp))
		*rule = (struct frame_rule){ .exit = FRAME_EXIT_ROOT };
}

/* False if nothing can return to the frame's pc. */
static bool find_rule(struct code_walk *walk, enum code_text text, struct frame_rule *rule)
{
	const struct frame_place place = { walk->walk.pc, walk->code };
	struct stack_walk *frame = &walk->walk;

	if (frame->interrupted) {
		frame_find_rule_anywhere(frame,
					 (struct frame_place){ place.pc, place.code | walk->state },
					 text == CODE_TEXT_FIXED ? &code_fixed_text_cache :
								   &frame_no_cache, rule);
	} else if (!frame_follows_call(frame, place)) {
		frame_find_rule_at_handler_return(frame, place, rule);
		return rule->exit;
	} else if (frame->sp + ENTRY_FRAME_BYTES - walk->first_sp <= 2 * ENTRY_FRAME_BYTES) {
		find_rule_near_top(walk, place, rule);
	} else {
		frame_find_rule_at_call(frame, place, rule);
	}
	return true;
}

static enum code_walk_stat blame(const struct code_walk *walk, enum code_walk_stat otherwise)
{
	if (walk->walk.budget < 0)
		return CODE_WALK_BUDGET;
	return walk->missed_text ? CODE_WALK_UNREADABLE : otherwise;
}

/* The only code that a program can run above its own memory is ARM's helpers, all leaves. */
static bool enter_helper(struct code_walk *walk)
{
	struct frame_rule rule = {
		.exit = FRAME_EXIT_RETURN,
		.pc = frame_register(FRAME_RA),
		.sp = frame_register(FRAME_SP),
	};

	for (unsigned int index = 0; index < FRAME_KEPT; index++)
		rule.kept[index] = frame_register(frame_kept_reg(index));
	code_condense(walk, &rule, &walk->spare);
	walk->rule = &walk->spare;
	return true;
}

static noinline bool search(struct code_walk *walk)
{
	struct frame_rule rule;
	enum code_text text;

	if (walk->walk.interrupted && walk->walk.pc >= walk->stack_limit)
		return enter_helper(walk);

	text = code_walk_confine_to_text(walk, walk->walk.pc);
	walk->searches++;
	walk->missed_text = false;
	if (text == CODE_TEXT_NONE || !find_rule(walk, text, &rule)) {
		walk->end = walk->walk.pc ? blame(walk, CODE_WALK_BAD_FRAME) : CODE_WALK_ROOT;
		return false;
	}
	if (text == CODE_TEXT_FIXED)
		code_remember(walk, walk->walk.pc, walk->walk.interrupted, &rule);

	/* A rule can rest on what a search did not find. */
	if (blame(walk, CODE_WALK_ROOT) != CODE_WALK_ROOT)
		rule.exit = FRAME_EXIT_UNKNOWN;
	code_condense(walk, &rule, &walk->spare);
	walk->rule = &walk->spare;
	return true;
}

static __always_inline bool accept(struct stack_walk *frame)
{
	struct code_walk *walk = code_of(frame);

	walk->rule = code_recall(walk, frame->pc, frame->interrupted);
	return likely(walk->rule) || search(walk);
}

static void enter(struct code_walk *walk, const unsigned long *regs)
{
	walk->regs = regs;
	walk->walk.sp = regs[FRAME_SP];
	walk->walk.interrupted = true;
	for (unsigned int index = 0; index < FRAME_KEPT; index++)
		walk->kept[index] = regs[frame_kept_reg(index)];
}

/* Zero stands for a value that is not known. */
static unsigned long resolve(const struct code_walk *walk, struct frame_value value, int *err)
{
	unsigned long base = walk->walk.sp;

	if (value.origin < FRAME_REGISTER)
		return 0;

	if (value.reg != FRAME_SP) {
		base = walk->walk.interrupted ? walk->regs[value.reg] : 0;
		for (unsigned int index = 0; index < FRAME_KEPT; index++) {
			if (value.reg == frame_kept_reg(index))
				base = walk->kept[index];
		}
	}
	base += value.offset;
	return value.origin == FRAME_SLOT ? code_walk_load(walk, base, err) : base;
}

static bool step_by_rule(struct code_walk *walk, const struct code_rule *rule)
{
	const bool has_no_stack = frame_same_value(rule->sp, frame_register(FRAME_SP));
	unsigned long kept[FRAME_KEPT] = {}, pc;
	int err = 0;

	/* A stub needs no stack if it returns through a kept register, which serves only once. */
	for (unsigned int index = 0; index < FRAME_KEPT; index++) {
		if (frame_same_value(rule->kept[index], rule->pc) && has_no_stack)
			walk->walk.changed_stack = true;
		else
			kept[index] = resolve(walk, rule->kept[index], &err);
	}
	pc = resolve(walk, rule->pc, &err);
	walk->walk.sp = resolve(walk, rule->sp, &err);
	walk->walk.pc = pc;
	walk->walk.interrupted = false;
	for (unsigned int index = 0; index < FRAME_KEPT; index++)
		walk->kept[index] = kept[index];

	if (err)
		walk->end = CODE_WALK_UNREADABLE;
	return !err;
}

static bool step(struct stack_walk *frame)
{
	struct code_walk *walk = code_of(frame);
	const enum frame_exit exit = code_rule_exit(walk->rule);

	frame->changed_stack = false;
	if (exit == FRAME_EXIT_RETURN)
		return step_by_rule(walk, walk->rule);

	if (exit != FRAME_EXIT_SIGNAL && exit != FRAME_EXIT_RT_SIGNAL) {
		walk->end = exit == FRAME_EXIT_ROOT ? CODE_WALK_ROOT :
						      blame(walk, CODE_WALK_UNKNOWN_CODE);
		return false;
	}
	if (!code_walk_leave_signal(walk, exit == FRAME_EXIT_RT_SIGNAL)) {
		walk->end = CODE_WALK_UNREADABLE;
		return false;
	}

	/* The handler may have had a stack of its own. */
	enter(walk, walk->signal_regs);
	walk->walk.changed_stack = true;
	return true;
}

/**
 * struct known_run - what stays the same for a run of frames whose rules are in the cache
 * @regs: by &code_rule.base, the registers that are kept, sp, and a value that is no base
 * @rule: how to leave the frame that the run has got to
 * @end: of the room in the chain
 */
struct known_run {
	unsigned long regs[CODE_BASE_NONE + 1];
	const struct code_rule *rule;
	const u64 *end;
};

/*
 * Nearly all frames have a plain rule and a caller that is in the cache, and this loop has
 * nothing else in its registers. A slot that cannot be read gives zero, which is in no cache
 * and is no base.
 */
static noinline u64 *run_known(struct known_run *run, const struct code_walk *walk, u64 *next)
{
	const unsigned int size = frame_word_size(walk->code);
	const unsigned long limit = walk->stack_limit;
	unsigned long last_slot = walk->walk.sp - 1;
	const struct code_rule *rule = run->rule;
	const u64 tag = code_tag_of(walk, false);
	struct code_cache *cache = walk->cache;

	do {
		const unsigned long base = run->regs[rule->base], slot = base + rule->pc.offset;
		const struct code_rule *caller;
		unsigned long pc;

		if (unlikely(slot <= last_slot))
			break;
		if (unlikely(base & (size - 1)))
			break;

		last_slot = slot;
		pc = code_walk_peek(slot, size, limit);
		if (!code_look_up_call(cache, pc, tag, &caller))
			break;

		*next++ = pc;
		run->regs[CODE_BASE_SP] = base + rule->sp.offset;
#pragma GCC unroll 4
		for (unsigned int index = 0, slots = rule->slots; index < FRAME_KEPT; index++) {
			if (slots & BIT(index))
				run->regs[index] = code_walk_peek(base + rule->kept[index].offset,
								  size, limit);
		}
		rule = caller;
	} while (next != run->end);

	run->rule = rule;
	return next;
}

static void store_known(struct stack_walk *frame, struct perf_callchain_entry_ctx *entry)
{
	u64 *first = &entry->entry->ip[entry->entry->nr], *next;
	struct code_walk *walk = code_of(frame);
	struct known_run run;

	if (!walk->cache || walk->rule->base >= CODE_BASE_NONE || entry->nr >= entry->max_stack ||
	    entry->contexts_maxed)
		return;

	for (unsigned int index = 0; index < FRAME_KEPT; index++)
		run.regs[index] = walk->kept[index];
	run.regs[CODE_BASE_SP] = frame->sp;
	run.regs[CODE_BASE_NONE] = 1;
	run.rule = walk->rule;
	run.end = first + (entry->max_stack - entry->nr);
	next = run_known(&run, walk, first);
	if (next == first)
		return;

	entry->entry->nr += next - first;
	entry->nr += next - first;
	for (unsigned int index = 0; index < FRAME_KEPT; index++)
		walk->kept[index] = run.regs[index];
	walk->rule = run.rule;
	frame->interrupted = false;
	frame->pc = next[-1];
	frame->sp = run.regs[CODE_BASE_SP];
}

static unsigned long untrace(struct stack_walk *frame)
{
	return frame->interrupted ? 0 : stack_walk_untrace_user(frame);
}

static const struct stack_stepper code_stepper = {
	.step = step,
	.accept = accept,
	.untrace = untrace,
	.store_known = store_known,
};

void code_walk_callers(struct code_walk *walk, struct perf_callchain_entry_ctx *entry)
{
	walk->walk.has_landing_pads = true;
	enter(walk, walk->regs);
	if (accept(&walk->walk)) {
		store_known(&walk->walk, entry);
		stack_walk_callers(&walk->walk, &code_stepper, entry);
	}

	if (entry->nr >= entry->max_stack)
		walk->end = CODE_WALK_DEPTH;
}
