// SPDX-License-Identifier: GPL-2.0
/*
 * The rule at a call, from the prologue that made the frame. That is the only way in a
 * function that never returns. Where data lies among the code it is also the check on
 * a rule from a return, as what follows a call that never returns can be read as one.
 */
#include "search.h"

/* How far a prologue is looked for: from inside it, to check a rule, and to find one. */
#define INSIDE_BYTES		64
#define NEAR_BYTES		2048
#define FAR_BYTES		65536
/* The most that lies between two claims of one prologue. */
#define CLAIM_GAP_BYTES		48
#define ARGUMENT_BYTES		16
#define LONGEST_PROLOGUE	128
#define LONGEST_SURVEY		6000
#define CANDIDATES		16
#define FALSE_PROLOGUES		4
#define LONGEST_GAP_BYTES	1024
#define SHORT_JUMP_BYTES	2048

/**
 * struct survey - what can be reached from a prologue
 * @reached: the call, and the workspace has the trail to it
 * @passes: code beyond the call
 * @loads_beyond: a literal beyond the call
 * @jumps: a jump to a place that is not known
 * @balanced: a return that undoes the prologue, which is therefore real
 * @has_return: any return
 * @goes_back: a call or a jump that lies before the prologue
 * @continues: the code that leads up to the call uses the frame, as a landing pad does
 * @moves_sp: an alloca, or an epilogue that allows for one
 */
struct survey {
	bool reached;
	bool passes;
	bool loads_beyond;
	bool jumps;
	bool balanced;
	bool has_return;
	bool goes_back;
	bool continues;
	bool moves_sp;
};

/* The tracer takes back any stack that is claimed in the delay slot of its call. */
static bool is_for_tracer(struct stack_walk *walk, unsigned long pc, unsigned int code)
{
	struct frame_place call = { pc - 4, code };
	struct frame_insn insn;

	return FRAME_TRACER_REGS && search_fetch(walk, &call, &insn) &&
	       insn.flow == FRAME_FLOW_TRACER && call.pc > pc;
}

static bool claims_stack(struct stack_walk *walk, struct frame_place place)
{
	const unsigned long pc = place.pc;
	struct frame_insn insn;

	return search_fetch(walk, &place, &insn) && stack_change(&insn) < 0 && !insn.condition &&
	       frame_starts_insn(walk, pc) && !is_for_tracer(walk, pc, place.code);
}

/* The nearest instruction from @from on that claims stack, within @reach bytes, or zero. */
static unsigned long find_claim(struct stack_walk *walk, struct frame_place from, long reach)
{
	const unsigned int step = frame_insn_step(from.pc);
	const long direction = reach < 0 ? -4 : 4;
	unsigned long addr = from.pc & ~3UL;
	u32 word;

	for (long words = reach / direction; words > 0; words--, addr += direction) {
		walk->budget -= !(addr % BYTES_PER_BUDGET);
		if (walk->budget < 0 || !read_text(walk, addr, &word))
			break;
		if (likely(!frame_may_claim_stack(word, from.pc)))
			continue;

		/* An instruction of two halves can start in the word before. */
		for (int offset = 4 - step; offset >= (int)step - 4; offset -= step) {
			const unsigned long pc = addr + offset + (from.pc & 1);

			if ((reach < 0 ? pc <= from.pc : pc >= from.pc) &&
			    claims_stack(walk, (struct frame_place){ pc, from.code }))
				return pc;
		}
	}
	return 0;
}

/* A variadic function pushes its arguments first, and Thumb-1 its high registers last. */
static bool opens_same_prologue(struct stack_walk *walk, struct frame_place place, unsigned long pc)
{
	struct frame_insn insn;

	if (!search_fetch(walk, &place, &insn) ||
	    (stack_change(&insn) < -ARGUMENT_BYTES && !(insn.list & BIT(FRAME_RA))))
		return false;

	while (place.pc < pc) {
		if (!search_fetch(walk, &place, &insn) || insn.flow)
			return false;
	}
	return place.pc == pc;
}

static unsigned long first_claim(struct stack_walk *walk, struct frame_place place)
{
	while (frame_has_inline_data(place.pc)) {
		struct frame_place earlier = { place.pc - frame_insn_step(place.pc), place.code };

		earlier.pc = find_claim(walk, earlier, -CLAIM_GAP_BYTES);
		if (!earlier.pc || !opens_same_prologue(walk, earlier, place.pc) ||
		    literal_is_at(walk, earlier.pc))
			break;
		place = earlier;
	}
	return place.pc;
}

/* If this is a prologue, leave the workspace the trail from it into the function's body. */
static bool enter_body(struct stack_walk *walk, struct frame_place place)
{
	struct search *search = search_begin(walk, false, FEW_MARKS, LONGEST_PROLOGUE);
	enum search_event event;

	/* The prologue is over by the first call or switch, or else by when the search is. */
	trail_begin(&search->trail, place, false);
	for (event = search_follow(search); event == SEARCH_EXIT;)
		event = search_other_trail(search);

	walk->workspace->body = search->trail;
	return (event || walk->budget < search->floor) && is_from_sp(search->trail.saved[SAVED_RA]);
}

static unsigned long find_prologue(struct stack_walk *walk, struct frame_place call, long reach)
{
	const long step = frame_insn_step(call.pc);
	struct frame_place place = call;

	for (unsigned int tries = 0; tries < CANDIDATES; tries++) {
		unsigned long claim;

		place.pc += reach < 0 ? -step : tries ? step : 0;
		claim = find_claim(walk, place, reach - (long)(place.pc - call.pc));
		if (!claim)
			break;

		place.pc = claim;
		if (literal_is_at(walk, claim))
			continue;

		claim = first_claim(walk, place);
		if (enter_body(walk, (struct frame_place){ claim, call.code }))
			return claim;
	}
	return 0;
}

static bool undoes_prologue(const struct frame_rule *rule)
{
	return rule->exit == FRAME_EXIT_RETURN &&
	       frame_same_value(rule->pc, frame_register(FRAME_RA)) &&
	       frame_same_value(rule->sp, frame_register(FRAME_SP));
}

/*
 * An exception comes to code that follows the function's last trail. That starts to use
 * the stack or a saved register without having set it up, as no other function would.
 */
static bool continues_function(struct search *search, struct frame_place call)
{
	struct trail *trail = &search->trail;
	struct frame_place place = call;
	struct frame_insn insn;
	bool uses_frame = false;

	do {
		place.pc -= frame_insn_step(call.pc);
		if (call.pc - place.pc > LONGEST_GAP_BYTES)
			return false;
	} while (!search_has_met(search, place.pc));

	if (!search_fetch(search->walk, &place, &insn) || !insn.flow ||
	    (insn.slot && !search_fetch(search->walk, &place, &insn)))
		return false;

	trail_begin(trail, place, false);
	trail->lost = FRAME_CALL_CLOBBERS;
	while (trail->place.pc <= call.pc && !(uses_frame && trail->place.pc == call.pc)) {
		if (!search_fetch(search->walk, &trail->place, &insn) || stack_change(&insn) ||
		    insn.flow == FRAME_FLOW_RETURN)
			return false;

		uses_frame |= insn.op >= FRAME_OP_ADD &&
			      trail_reg(trail, insn.base).origin == FRAME_REGISTER;
		trail->lost |= insn.writes;
	}
	return uses_frame;
}

static struct survey survey_function(struct stack_walk *walk, unsigned long prologue,
				     struct frame_place call, int longest)
{
	struct search *search = search_begin(walk, false, MANY_MARKS, longest);
	const struct trail *trail = &search->trail;
	struct survey survey = {};
	enum search_event event;

	trail_begin(&search->trail, (struct frame_place){ prologue, call.code }, false);

	for (event = search_follow(search); event;) {
		if (event == SEARCH_EXIT)
			survey.balanced |= undoes_prologue(&search->rule);
		survey.has_return |= event == SEARCH_EXIT && search->rule.exit == FRAME_EXIT_RETURN;
		survey.goes_back |= search->at < prologue;
		survey.jumps |= event == SEARCH_JUMP;
		survey.passes |= search->at - call.pc < FAR_BYTES &&
				 (event != SEARCH_EXIT || undoes_prologue(&search->rule));

		if (event != SEARCH_EXIT && trail->place.pc == call.pc) {
			survey.reached = true;
			walk->workspace->reached = *trail;
		} else if (event == SEARCH_CALL) {
			event = search_past_call(search);
			continue;
		}
		event = search_other_trail(search);
	}
	survey.loads_beyond = search->last_literal - (call.pc & ~1UL) < FAR_BYTES;
	survey.moves_sp = search->moves_sp;
	survey.continues = walk->has_landing_pads && !survey.reached && prologue < call.pc &&
			   continues_function(search, call);
	return survey;
}

/* Where the trail has left a register's first value, in terms of @base, which is in @reg. */
static struct frame_value whereabouts(const struct trail *trail, unsigned int index,
				      unsigned int reg, struct frame_value base)
{
	const struct frame_value first = frame_register(saved_reg(index));
	const struct frame_value slot = trail->saved[index];

	if (is_from_sp(slot))
		return frame_value(FRAME_SLOT, reg, slot.offset - base.offset);
	if (frame_same_value(trail_reg(trail, first.reg), first))
		return first;
	return (struct frame_value){};
}

/* Make the rule that undoes a trail from the start of a function. */
static void reverse(const struct trail *trail, bool moves_sp, struct frame_rule *rule)
{
	unsigned int reg = frame_base_reg(trail->place.pc);
	struct frame_value base = trail_reg(trail, reg);

	if (!moves_sp || !is_from_sp(base)) {
		reg = FRAME_SP;
		base = trail_reg(trail, reg);
	}

	rule->pc = whereabouts(trail, SAVED_RA, reg, base);
	rule->ra = rule->pc;
	rule->sp = frame_value(FRAME_REGISTER, reg, -base.offset);
	for (unsigned int index = 0; index < FRAME_KEPT; index++)
		rule->kept[index] = whereabouts(trail, index, reg, base);
	rule->exit = is_from_sp(base) && rule->pc.origin ? FRAME_EXIT_RETURN : FRAME_EXIT_UNKNOWN;
}

/*
 * Halfway through a prologue, the way on can depend on a register that has been set
 * from sp already. @ra_slot is where the code ahead saves the link register, if it does.
 */
void prologue_find_rule_inside(struct stack_walk *walk, struct frame_place place,
			       struct frame_value ra_slot, struct frame_rule *rule)
{
	struct frame_place start = { place.pc - frame_insn_step(place.pc), place.code };
	struct search *search = search_begin(walk, false, FEW_MARKS, 0);
	struct trail *trail = &search->trail;
	struct frame_insn insn = {};

	start.pc = find_claim(walk, start, -INSIDE_BYTES);
	start.pc = start.pc ? first_claim(walk, start) : place.pc;

	trail_begin(trail, start, false);
	while (trail->place.pc < place.pc && search_fetch(walk, &trail->place, &insn) && !insn.flow)
		trail_execute(search, &insn);

	/* That claim was not on the way here. Only one that is still to come can be all. */
	if (trail->place.pc != place.pc || insn.flow || start.pc == place.pc) {
		if (!is_from_sp(ra_slot) || ra_slot.offset >= 0)
			return;
		trail_begin(trail, place, false);
	}
	if (ra_slot.origin || trail->saved[SAVED_RA].origin)
		reverse(trail, search->moves_sp, rule);
}

/* A prologue that comes after the function's first tests can be placed after the call too. */
static bool reverse_later_prologue(struct stack_walk *walk, struct frame_place call,
				   struct frame_rule *rule)
{
	const unsigned long prologue = find_prologue(walk, call, NEAR_BYTES);
	struct survey survey;

	if (!prologue)
		return false;

	survey = survey_function(walk, prologue, call, LONGEST_SURVEY / 4);
	if (survey.reached)
		reverse(&walk->workspace->reached, survey.moves_sp, rule);
	return survey.reached;
}

/* Does the rule fail to undo a prologue that is near? Data hardly ever agrees with code. */
bool prologue_disputes(struct stack_walk *walk, struct frame_place call, struct frame_rule rule)
{
	return find_prologue(walk, call, -NEAR_BYTES) &&
	       !(trail_leads_to(&walk->workspace->body, &rule) && undoes_prologue(&rule));
}

/* A function can claim stack and yet not trouble to save its return address. */
static bool has_other_claim(struct stack_walk *walk, unsigned long prologue,
			    struct frame_place call)
{
	const unsigned long claim = find_claim(walk, call, -LONGEST_GAP_BYTES);

	return claim > prologue + INSIDE_BYTES && !literal_is_at(walk, claim);
}

/* Thumb-1 jumps far by a call, which unlike a real one stays under the same prologue. */
static bool is_long_jump(struct stack_walk *walk, unsigned long prologue, struct frame_place call)
{
	struct frame_place place = { call.pc - 4, call.code };
	struct frame_insn insn;

	if (!frame_has_inline_data(call.pc) || !search_fetch(walk, &place, &insn) ||
	    insn.flow != FRAME_FLOW_CALL || !(insn.target & 1) ||
	    insn.target - call.pc + SHORT_JUMP_BYTES < 2 * SHORT_JUMP_BYTES)
		return false;

	place.pc = insn.target;
	if (place.pc < call.pc)
		return place.pc > prologue;
	return place.pc - prologue < FAR_BYTES &&
	       find_prologue(walk, place, -FAR_BYTES) == prologue;
}

static struct survey reverse_prologue(struct stack_walk *walk, unsigned long prologue,
				      struct frame_place call, struct frame_rule *rule)
{
	const struct survey survey = survey_function(walk, prologue, call, LONGEST_SURVEY);
	const struct frame_workspace *space = walk->workspace;

	reverse(survey.reached ? &space->reached : &space->body, survey.moves_sp, rule);
	return survey;
}

/* An entry of a jump table can pass for a prologue. */
static bool is_doubtful(struct survey survey)
{
	return (survey.has_return || survey.goes_back) && !survey.balanced;
}

/* The real one is then further back, and its function goes on past the call. */
static bool reverse_earlier_prologue(struct stack_walk *walk, unsigned long prologue,
				     struct frame_place call, struct frame_rule *rule)
{
	struct frame_place from = { prologue, call.code };

	for (unsigned int tries = 0; tries < FALSE_PROLOGUES; tries++) {
		struct frame_rule found = {};
		struct survey survey;

		from.pc = find_prologue(walk, from, -FAR_BYTES);
		if (!from.pc)
			break;

		survey = reverse_prologue(walk, from.pc, call, &found);
		if (!is_doubtful(survey)) {
			if (survey.passes)
				*rule = found;
			return survey.passes;
		}
	}
	return false;
}

/* Supply the rule that the search for a return has not, or replace one that is disputed. */
void prologue_find_rule_at_call(struct stack_walk *walk, struct frame_place call,
				struct clues clues, struct frame_rule *rule)
{
	const unsigned long prologue = find_prologue(walk, call, -FAR_BYTES);
	struct frame_rule found = {};
	struct survey survey = {};

	if (prologue)
		survey = reverse_prologue(walk, prologue, call, &found);
	/* An APCS epilogue reloads sp. Its prologue gives the same value without a load. */
	survey.balanced |= survey.reached && found.exit && rule->sp.origin == FRAME_SLOT;
	if (rule->exit && !survey.balanced)
		return;
	if (frame_has_inline_data(call.pc) && is_doubtful(survey) &&
	    (reverse_earlier_prologue(walk, prologue, call, rule) || survey.goes_back))
		return;

	survey.passes |= survey.loads_beyond;
	if (survey.reached || survey.continues || (rule->exit && survey.passes)) {
		*rule = found;
		return;
	}
	if (rule->exit || reverse_later_prologue(walk, call, rule))
		return;

	/*
	 * No trail leads to the cases of a switch. But a call that is not reached can also be
	 * in a function of its own that never returns, and so has no use for a prologue.
	 */
	if (survey.passes || (survey.jumps && clues.jumps) ||
	    (walk->has_landing_pads && clues.uses_stack &&
	     !has_other_claim(walk, prologue, call)) ||
	    (prologue && is_long_jump(walk, prologue, call)))
		*rule = found;
}
