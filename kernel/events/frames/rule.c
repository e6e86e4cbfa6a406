// SPDX-License-Identifier: GPL-2.0
/*
 * Every way out of a function undoes the same frame, so a rule comes from following
 * the code to any return. That holds from any instruction: in a prologue, an epilogue
 * or an early exit.
 */
#include "search.h"

#define LONGEST_SEARCH		1024
/* A hash or a cipher can run for thousands of instructions with no call. */
#define LONGEST_RUN		8192
/* Beyond this the function is a large one, whose end is nearest by way of its branches. */
#define UNHURRIED		64
/* A trampoline loads the number of its system call, and makes it. */
#define LONGEST_TRAMPOLINE	2
#define LONGEST_CALL_BYTES	8
#define LOOK_BACK_BYTES		48
#define JUMPS_GUESSED		4

static bool is_aligned(unsigned long pc)
{
	return !(pc & ~1UL & (frame_insn_step(pc) - 1)) && (!(pc & 1) || frame_insn_step(pc) == 2);
}

bool frame_follows_call(struct stack_walk *walk, struct frame_place place)
{
	const unsigned int step = frame_insn_step(place.pc);
	struct frame_insn insn;

	if (!is_aligned(place.pc))
		return false;

	for (unsigned int back = step; back <= LONGEST_CALL_BYTES; back += step) {
		struct frame_place call = { place.pc - back, place.code };

		if (search_fetch(walk, &call, &insn) &&
		    (insn.flow == FRAME_FLOW_CALL || insn.flow == FRAME_FLOW_TRACER) &&
		    (!insn.slot || search_fetch(walk, &call, &insn)) && call.pc == place.pc)
			return true;
	}
	return false;
}

static bool is_signal_return(const struct frame_rule *rule)
{
	return rule->exit == FRAME_EXIT_SIGNAL || rule->exit == FRAME_EXIT_RT_SIGNAL;
}

/* For a return address that follows no call. */
void frame_find_rule_at_handler_return(struct stack_walk *walk, struct frame_place place,
				       struct frame_rule *rule)
{
	struct search *search;

	*rule = (struct frame_rule){};
	if (!walk->workspace || !is_aligned(place.pc))
		return;

	search = search_begin(walk, false, FEW_MARKS, LONGEST_TRAMPOLINE - 1);
	trail_begin(&search->trail, place, true);
	if (search_follow(search) == SEARCH_EXIT && is_signal_return(&search->rule))
		rule->exit = search->rule.exit;
}

/* A trail can run on past a call that never returns, but not into a literal that is seen as one. */
static struct clues follow_to_return(struct stack_walk *walk, struct frame_place place,
				     struct frame_rule *rule)
{
	struct search *search = search_begin(walk, false, MANY_MARKS, LONGEST_SEARCH);
	struct clues clues = {};
	bool at_first = true;
	enum search_event event;

	*rule = (struct frame_rule){};
	if (literal_follows(walk, place))
		return clues;

	trail_begin(&search->trail, place, true);
	for (event = search_follow(search); event; at_first = false) {
		/* The code that starts a thread calls one function, and then exits. */
		if (event == SEARCH_EXIT && !is_signal_return(&search->rule) &&
		    (search->rule.exit != FRAME_EXIT_ROOT ||
		     (at_first && !search->open && search->at - place.pc < LOOK_BACK_BYTES))) {
			*rule = search->rule;
			break;
		}
		clues.jumps |= event == SEARCH_JUMP;
		if (event == SEARCH_CALL && !literal_follows(walk, search->trail.place))
			event = search_past_call(search);
		else
			event = search_other_trail(search);
	}
	clues.uses_stack = search->uses_stack;
	return clues;
}

void frame_find_rule_at_call(struct stack_walk *walk, struct frame_place place,
			     struct frame_rule *rule)
{
	struct clues clues;

	*rule = (struct frame_rule){};
	if (!walk->workspace || !is_aligned(place.pc))
		return;

	clues = follow_to_return(walk, place, rule);
	if (!rule->exit || (rule->exit == FRAME_EXIT_RETURN && frame_has_inline_data(place.pc) &&
			    prologue_disputes(walk, place, *rule)))
		prologue_find_rule_at_call(walk, place, clues, rule);
}

const struct frame_cache frame_no_cache = { .at_call = frame_find_rule_at_call };

/* For reading up to an instruction from some way before it, where there may be no text. */
static void fetch_or_skip(struct stack_walk *walk, struct frame_place *place,
			  struct frame_insn *insn)
{
	const unsigned long pc = place->pc;

	if (!search_fetch(walk, place, insn)) {
		place->pc = pc + frame_insn_step(pc);
		*insn = (struct frame_insn){ .flow = FRAME_FLOW_BREAK };
	}
}

/* What the straight run of code that ends at a jump has to say about it. */
struct approach {
	bool gave_up_stack;
	unsigned long other_way;
};

static struct approach look_back(struct stack_walk *walk, struct frame_place jump)
{
	struct frame_place place = { jump.pc - LOOK_BACK_BYTES, jump.code };
	struct approach approach = {};
	struct frame_insn insn;

	while (place.pc < jump.pc) {
		fetch_or_skip(walk, &place, &insn);
		if (insn.flow == FRAME_FLOW_BRANCH ||
		    (insn.flow == FRAME_FLOW_JUMP && insn.condition)) {
			approach.other_way = insn.target;
		} else if (insn.flow && !insn.condition) {
			approach = (struct approach){};
			if (insn.slot)
				fetch_or_skip(walk, &place, &insn);
		} else if ((insn.writes & BIT(FRAME_SP)) && !insn.flow) {
			approach = (struct approach){ .gave_up_stack = stack_change(&insn) > 0 };
		}
	}
	return approach;
}

/*
 * The only way on is a jump to a place that is not known. After an epilogue that is a
 * tail call. Otherwise the frame is that of the neighbours: the case for which a switch
 * has made its test, or the code that follows.
 */
static enum search_event guess_target(struct search *search, const struct trail *jump,
				      unsigned long at, bool is_switch)
{
	const struct approach approach =
		look_back(search->walk, (struct frame_place){ at, jump->place.code });

	if (!is_switch && approach.gave_up_stack)
		return trail_returns(jump, trail_reg(jump, FRAME_RA), &search->rule) ?
		       SEARCH_EXIT : SEARCH_OVER;

	search_defer(search, jump, jump->place.pc);
	/* Data ahead of a function can look like a test. */
	if (approach.other_way && (is_switch || !frame_has_inline_data(at)))
		search_defer(search, jump, approach.other_way);
	return search_other_trail(search);
}

/* Halfway through an epilogue that is conditional, only the flags tell if it is being run. */
static bool assume_real_flags(struct search *search)
{
	const struct frame_place start = search->trail.place;
	struct frame_place place = start;
	struct frame_insn insn;
	u8 condition;

	if (!FRAME_HAS_CONDITIONS || !search_fetch(search->walk, &place, &insn) || !insn.condition)
		return false;

	condition = insn.condition;
	for (unsigned int back = 4; back; back -= frame_insn_step(start.pc)) {
		place = (struct frame_place){ start.pc - back, start.code };
		if (search_fetch(search->walk, &place, &insn) && place.pc == start.pc &&
		    !insn.flow && stack_change(&insn) > 0) {
			search->trail.assumed =
				condition ^ !frame_condition_holds(start.code, condition);
			return true;
		}
	}
	return false;
}

/* The size of a large frame is put in a register some way ahead of its use. */
static bool recall_constants(struct search *outer)
{
	struct search *search = search_begin(outer->walk, false, FEW_MARKS, 0);
	const struct frame_place start = outer->trail.place;
	struct frame_place place = { start.pc - LOOK_BACK_BYTES, start.code };
	struct trail *trail = &search->trail;
	struct frame_insn insn;
	bool found = false;

	trail_begin(trail, place, true);
	while (place.pc < start.pc) {
		fetch_or_skip(outer->walk, &place, &insn);
		if (insn.flow && !(insn.slot && place.pc == start.pc))
			trail->lost = ~0;
		else
			trail_execute(search, &insn);
	}
	for (unsigned int reg = 0; place.pc == start.pc && reg < FRAME_REGS; reg++) {
		if (trail_reg(trail, reg).origin == FRAME_CONSTANT) {
			outer->trail.regs[reg] = trail->regs[reg];
			found = true;
		}
	}
	return found;
}

/* When no guess has led anywhere, the prologue that leads to the jump still tells its frame. */
static bool find_rule_at_jump(struct search *search)
{
	const struct trail *jump = &search->walk->workspace->jump;

	search->rule = (struct frame_rule){};
	prologue_find_rule_at_call(search->walk, jump->place, (struct clues){}, &search->rule);
	return trail_leads_to(jump, &search->rule);
}

/* A call is often nearer than a return, and has one rule for all the code that leads to it. */
static bool find_exit_or_call(struct search *search)
{
	struct stack_walk *walk = search->walk;
	enum search_event event = search_follow(search);
	unsigned int guesses = 0;
	unsigned long jump = 0;
	bool is_switch = false;

	for (;;) {
		if (event == SEARCH_EXIT) {
			if (search->rule.exit != FRAME_EXIT_ROOT)
				return true;
		} else if (event == SEARCH_CALL) {
			search->cache->at_call(walk, search->trail.place, &search->rule);
			if (trail_leads_to(&search->trail, &search->rule))
				return true;
		} else if (event == SEARCH_JUMP) {
			if (!jump) {
				jump = search->at;
				is_switch = search->insn.flow == FRAME_FLOW_SWITCH;
				walk->workspace->jump = search->trail;
			}
		} else if (jump && guesses++ < JUMPS_GUESSED) {
			event = guess_target(search, &walk->workspace->jump, jump, is_switch);
			jump = 0;
			continue;
		} else {
			return guesses && find_rule_at_jump(search);
		}
		event = search_other_trail(search);
	}
}

static struct search *begin_anywhere(struct stack_walk *walk, struct frame_place place,
				     const struct frame_cache *cache)
{
	struct search *search = search_begin(walk, true, MANY_MARKS, LONGEST_RUN);

	search->cache = cache;
	search->hurry = walk->budget - UNHURRIED;
	trail_begin(&search->trail, place, false);
	return search;
}

void frame_find_rule_anywhere(struct stack_walk *walk, struct frame_place place,
			      const struct frame_cache *cache, struct frame_rule *rule)
{
	struct frame_value ra_slot;
	struct search *search;
	bool by_flags;

	*rule = (struct frame_rule){};
	if (!walk->workspace || !is_aligned(place.pc))
		return;

	search = begin_anywhere(walk, place, cache);
	by_flags = assume_real_flags(search);
	if (find_exit_or_call(search))
		*rule = search->rule;

	/* A slot that is found from another register can be the one that has yet to be written. */
	ra_slot = search->trail.saved[SAVED_RA];
	if (!rule->exit || (rule->exit == FRAME_EXIT_RETURN && rule->pc.origin == FRAME_SLOT &&
			    ra_slot.origin && rule->pc.reg != ra_slot.reg))
		prologue_find_rule_inside(walk, place, ra_slot, rule);

	if (!rule->exit && search->moves_sp) {
		search = begin_anywhere(walk, place, cache);
		if (recall_constants(search) && find_exit_or_call(search))
			*rule = search->rule;
	}
	rule->by_flags = by_flags;
}
