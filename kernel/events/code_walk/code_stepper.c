// SPDX-License-Identifier: GPL-2.0
/* The stepper for user code of any kind, and its cache of rules. */
#include <linux/container_of.h>
#include <linux/perf/code_walk.h>

/* A program's entry code claims no more stack than this before it calls. */
#define ENTRY_FRAME_BYTES	40
/* There are many more instructions than calls, and each is met less often. */
#define FIRST_INTERRUPTED_WAY	2

static __always_inline struct code_walk *code_of(struct stack_walk *walk)
{
	return container_of(walk, struct code_walk, walk);
}

static __always_inline struct code_rule *set_of(struct code_cache *cache, unsigned long pc)
{
	return cache->sets[((pc ^ pc >> 10) >> 1) % CODE_CACHE_SETS];
}

/* Text ids are even. No tag is zero, as that of an empty entry is. */
static __always_inline u64 tag_of(const struct code_walk *walk, bool interrupted)
{
	return interrupted ? walk->text_id + 2 : walk->text_id | 1;
}

static __always_inline const struct code_rule *recall(const struct code_walk *walk,
						      unsigned long pc, bool interrupted)
{
	const struct code_rule *rule, *end;

	if (unlikely(!walk->cache))
		return NULL;

	rule = set_of(walk->cache, pc);
	for (end = rule + CODE_CACHE_WAYS; rule < end; rule++) {
		if (likely(rule->address == pc && rule->tag == tag_of(walk, interrupted)))
			return rule;
	}
	return NULL;
}

static bool is_slot_off(struct frame_value value, unsigned int reg)
{
	return value.origin == FRAME_SLOT && value.reg == reg;
}

static void condense(const struct frame_rule *rule, struct code_rule *brief)
{
	const unsigned int base = rule->sp.reg;
	bool is_plain = rule->exit == FRAME_EXIT_RETURN && is_slot_off(rule->pc, base);

	brief->exit = rule->exit;
	brief->pc = rule->pc;
	brief->sp = rule->sp;
	brief->base = base == FRAME_SP ? CODE_BASE_SP : CODE_BASE_NONE;

	for (unsigned int index = 0; index < FRAME_KEPT; index++) {
		const unsigned int reg = frame_kept_reg(index);

		if (base == reg)
			brief->base = index;
		brief->kept[index] = rule->kept[index];
		is_plain &= is_slot_off(rule->kept[index], base) ||
			    frame_same_value(rule->kept[index], frame_register(reg));
	}
	if (!is_plain)
		brief->base = CODE_BASE_NONE;
}

/* What a search has found for lack of text or of time would not be found again. */
static void remember(struct code_walk *walk, unsigned long pc, bool interrupted,
		     const struct frame_rule *rule)
{
	const unsigned int first = interrupted ? FIRST_INTERRUPTED_WAY : 0;
	struct code_rule *set;

	if (!walk->cache || walk->missed_text || walk->walk.budget < 0 || rule->by_flags ||
	    !code_walk_text_is_same(walk))
		return;

	set = set_of(walk->cache, pc);
	for (unsigned int way = CODE_CACHE_WAYS - 1; way > first; way--)
		set[way] = set[way - 1];

	set[first].tag = tag_of(walk, interrupted);
	set[first].address = pc;
	condense(rule, &set[first]);
}

static void expand(const struct code_rule *brief, struct frame_rule *rule)
{
	*rule = (struct frame_rule){
		.exit = brief->exit, .pc = brief->pc, .ra = brief->pc, .sp = brief->sp,
	};
	for (unsigned int index = 0; index < FRAME_KEPT; index++)
		rule->kept[index] = brief->kept[index];
}

static void find_at_call(struct stack_walk *frame, struct frame_place place,
			 struct frame_rule *rule)
{
	struct code_walk *walk = code_of(frame);
	const struct code_rule *known = recall(walk, place.pc, false);

	if (known) {
		expand(known, rule);
	} else {
		frame_find_rule_at_call(frame, place, rule);
		remember(walk, place.pc, false, rule);
	}
}

static bool recall_interrupted(struct stack_walk *frame, unsigned long pc, struct frame_rule *rule)
{
	const struct code_rule *known = recall(code_of(frame), pc, true);

	if (!known || known->exit != FRAME_EXIT_RETURN)
		return false;

	expand(known, rule);
	return true;
}

static const struct frame_cache fixed_text_cache = { find_at_call, recall_interrupted };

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
					 text == CODE_TEXT_FIXED ? &fixed_text_cache :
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
	condense(&rule, &walk->spare);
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
		remember(walk, walk->walk.pc, walk->walk.interrupted, &rule);

	/* A rule can rest on what a search did not find. */
	if (blame(walk, CODE_WALK_ROOT) != CODE_WALK_ROOT)
		rule.exit = FRAME_EXIT_UNKNOWN;
	condense(&rule, &walk->spare);
	walk->rule = &walk->spare;
	return true;
}

static __always_inline bool accept(struct stack_walk *frame)
{
	struct code_walk *walk = code_of(frame);

	walk->rule = recall(walk, frame->pc, frame->interrupted);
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

static bool step_by_any_rule(struct code_walk *walk, const struct code_rule *rule)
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

static noinline bool step_otherwise(struct code_walk *walk)
{
	const enum frame_exit exit = walk->rule->exit;

	if (exit == FRAME_EXIT_RETURN)
		return step_by_any_rule(walk, walk->rule);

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

static __always_inline bool step(struct stack_walk *frame)
{
	struct code_walk *walk = code_of(frame);
	const struct code_rule *rule = walk->rule;
	unsigned long base = frame->sp, sp;
	int err = 0;

	frame->changed_stack = false;
	if (rule->base != CODE_BASE_SP) {
		if (unlikely(rule->base == CODE_BASE_NONE))
			return step_otherwise(walk);
		base = walk->kept[rule->base];
	}

	for (unsigned int index = 0; index < FRAME_KEPT; index++) {
		const struct frame_value kept = rule->kept[index];

		if (kept.origin == FRAME_SLOT)
			walk->kept[index] = code_walk_load(walk, base + kept.offset, &err);
	}
	frame->pc = code_walk_load(walk, base + rule->pc.offset, &err);
	sp = base + rule->sp.offset;
	frame->sp = unlikely(rule->sp.origin == FRAME_SLOT) ? code_walk_load(walk, sp, &err) : sp;
	frame->interrupted = false;

	if (unlikely(err))
		walk->end = CODE_WALK_UNREADABLE;
	return !err;
}

static unsigned long untrace(struct stack_walk *frame)
{
	return frame->interrupted ? 0 : stack_walk_untrace_user(frame);
}

static const struct stack_stepper code_stepper = {
	.step = step,
	.accept = accept,
	.untrace = untrace,
};

void code_walk_callers(struct code_walk *walk, struct perf_callchain_entry_ctx *entry)
{
	walk->walk.has_landing_pads = true;
	enter(walk, walk->regs);
	if (accept(&walk->walk))
		stack_walk_callers(&walk->walk, &code_stepper, entry);

	if (entry->nr >= entry->max_stack)
		walk->end = CODE_WALK_DEPTH;
}
