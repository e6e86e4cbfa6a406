// SPDX-License-Identifier: GPL-2.0
/* The flow of control: where a trail goes next, and which others it leaves to be followed. */
#include <linux/minmax.h>
#include <linux/string.h>

#include "search.h"

/* Besides the events of enum search_event. */
#define GO_ON		(-1)
#define DEAD_END	SEARCH_OVER

bool frame_read_word(struct stack_walk *walk, unsigned long addr, u32 *word)
{
	return read_text(walk, addr, word);
}

bool frame_read_half(struct stack_walk *walk, unsigned long addr, u32 *half)
{
	if (!read_text(walk, addr & ~3UL, half))
		return false;

	*half = (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? ~addr : addr) & 2 ? *half >> 16 : (u16)*half;
	return true;
}

static bool fetch_under_break(struct stack_walk *walk, struct frame_place *place,
			      struct frame_insn *insn)
{
	const unsigned long hidden_page = walk->hidden_page;
	bool decoded;

	*insn = (struct frame_insn){};
	walk->hidden_page = place->pc & PAGE_MASK;
	decoded = frame_decode(walk, place, insn);
	walk->hidden_page = hidden_page;
	return decoded;
}

bool search_fetch(struct stack_walk *walk, struct frame_place *place, struct frame_insn *insn)
{
	const struct frame_place start = *place;

	*insn = (struct frame_insn){};
	if (--walk->budget < 0 || !frame_decode(walk, place, insn))
		return false;
	if (likely(insn->flow != FRAME_FLOW_BREAK))
		return true;

	*place = start;
	return fetch_under_break(walk, place, insn);
}

/* The caller begins the trail. A search that is not the @outer one ends the last such. */
struct search *search_begin(struct stack_walk *walk, bool outer, unsigned int marks, int longest)
{
	struct frame_workspace *space = walk->workspace;
	struct search *search = outer ? &space->from_anywhere : &space->from_call;

	search->walk = walk;
	search->cache = &frame_no_cache;
	search->waiting = outer ? space->few : space->many;
	search->room = outer ? ARRAY_SIZE(space->few) : ARRAY_SIZE(space->many);
	search->open = 0;
	search->floor = walk->budget - longest;
	search->marks = space->marks[outer];
	search->mark_mask = marks - 1;
	search->hurry = search->floor - 1;
	search->last_literal = 0;
	search->uses_stack = false;
	search->moves_sp = false;
	memset(search->marks, 0, marks / 8);
	return search;
}

static __always_inline u32 *marks_of(struct search *search, unsigned long pc, u32 *mark)
{
	const unsigned int index = pc / frame_insn_step(pc) & search->mark_mask;

	*mark = BIT(index % 32);
	return &search->marks[index / 32];
}

static bool mark_if_new(struct search *search, unsigned long pc)
{
	u32 mark, *marks = marks_of(search, pc, &mark);
	const u32 before = *marks;

	*marks |= mark;
	return *marks != before;
}

/* So that no trail runs into it, past a call that never returns. */
static void note_data(struct search *search, unsigned long addr)
{
	search->last_literal = max(search->last_literal, addr);
	mark_if_new(search, addr | (search->at & 1));
}

/* When there is no room the newest gives way: a function's first tests guard its exits. */
void search_defer(struct search *search, const struct trail *trail, unsigned long pc)
{
	if (search->open < search->room)
		search->open++;
	search->waiting[search->open - 1] = *trail;
	search->waiting[search->open - 1].place.pc = pc;
}

static int exit_by(struct search *search, enum frame_exit exit)
{
	search->rule.exit = exit;
	return SEARCH_EXIT;
}

static int return_to(struct search *search, struct frame_value to)
{
	if (!trail_returns(&search->trail, to, &search->rule))
		return DEAD_END;

	/* The tracer returns through its own register, or reloads ra in the delay slot. */
	if (FRAME_TRACER_REGS && (BIT(search->insn.index) & (FRAME_TRACER_REGS | BIT(FRAME_RA))))
		search->rule.ra = trail_reg(&search->trail, FRAME_RA);
	return SEARCH_EXIT;
}

static int system_call(struct search *search, struct frame_value number)
{
	if (number.origin != FRAME_CONSTANT)
		return GO_ON;

	switch (frame_syscall_kind(number.offset)) {
	case FRAME_SYSCALL_EXIT:
		return exit_by(search, FRAME_EXIT_ROOT);
	case FRAME_SYSCALL_SIGRETURN:
		return exit_by(search, FRAME_EXIT_SIGNAL);
	case FRAME_SYSCALL_RT_SIGRETURN:
		return exit_by(search, FRAME_EXIT_RT_SIGNAL);
	default:
		return GO_ON;
	}
}

/* As far as can be told by a trail that has started after the link register was reloaded. */
static bool is_past_epilogue(const struct trail *trail)
{
	const struct frame_value sp = trail_reg(trail, FRAME_SP);

	return frame_same_value(trail_reg(trail, FRAME_RA), frame_register(FRAME_RA)) &&
	       is_from_sp(sp) && sp.offset > 0;
}

/* The jump was a tail call if it leads to a prologue, and not to the rest of an epilogue. */
static bool has_made_tail_call(const struct trail *trail, const struct frame_insn *next)
{
	return unlikely(trail->unwound) && stack_change(next) < 0 && is_past_epilogue(trail);
}

/* No compiler saves anything above the return address. The tracer keeps its own there. */
static int jump_indirect(struct search *search, struct frame_value to)
{
	const struct trail *trail = &search->trail;
	const struct frame_value ra = trail_reg(trail, FRAME_RA);
	const bool ra_is_back = trail_has_undone(trail, ra);

	if (frame_same_value(to, frame_register(FRAME_RA)) ||
	    (trail_has_undone(trail, to) &&
	     (!ra_is_back || (ra.origin == FRAME_SLOT && to.offset > ra.offset))))
		return return_to(search, to);
	if (ra_is_back || is_past_epilogue(trail))
		return return_to(search, ra);
	return SEARCH_JUMP;
}

static int change_flow(struct search *search, const struct frame_insn *insn)
{
	struct trail *trail = &search->trail;
	const struct frame_value to = trail_reg(trail, insn->index);
	struct frame_insn slot = {};

	if (insn->slot && (!search_fetch(search->walk, &trail->place, &slot) || slot.flow))
		return DEAD_END;
	if (has_made_tail_call(trail, &slot))
		return return_to(search, frame_register(FRAME_RA));

	if (unlikely(insn->slot == FRAME_SLOT_IF_TAKEN && insn->flow == FRAME_FLOW_BRANCH)) {
		search_defer(search, trail, trail->place.pc);
		trail_execute(search, &slot);
		trail->place.pc = insn->target;
		swap(*trail, search->waiting[search->open - 1]);
		return GO_ON;
	}
	if (insn->slot)
		trail_execute(search, &slot);

	switch (insn->flow) {
	case FRAME_FLOW_BRANCH:
		search_defer(search, trail, insn->target);
		if (search->walk->budget < search->hurry && insn->target > trail->place.pc)
			swap(trail->place.pc, search->waiting[search->open - 1].place.pc);
		return GO_ON;
	case FRAME_FLOW_CALL:
		return SEARCH_CALL;
	case FRAME_FLOW_TRACER:
		return GO_ON;
	case FRAME_FLOW_SYSCALL:
		return system_call(search, to);
	case FRAME_FLOW_JUMP:
		if (!trail_has_undone(trail, trail_reg(trail, FRAME_RA))) {
			trail->unwound |= is_past_epilogue(trail);
			trail->place.pc = insn->target;
			return GO_ON;
		}
		fallthrough;
	case FRAME_FLOW_TAIL_CALL:
		return return_to(search, trail_reg(trail, FRAME_RA));
	case FRAME_FLOW_RETURN:
		return return_to(search, to);
	case FRAME_FLOW_SWITCH:
		if (frame_same_value(to, frame_register(FRAME_RA)))
			return return_to(search, to);
		return SEARCH_JUMP;
	case FRAME_FLOW_INDIRECT:
		return jump_indirect(search, to);
	case FRAME_FLOW_EXCEPTION_RETURN:
		return exit_by(search, FRAME_EXIT_EXCEPTION);
	default:
		return DEAD_END;
	}
}

/*
 * A run of instructions with one condition is taken or left as a whole. Of the others,
 * it is enough to know that what they write is no longer certain.
 */
static int settle_condition(struct search *search, struct frame_insn *insn)
{
	struct trail *trail = &search->trail;

	if (trail->assumed == insn->condition || insn->flow == FRAME_FLOW_CALL)
		return GO_ON;

	if (insn->flow == FRAME_FLOW_JUMP) {
		insn->flow = FRAME_FLOW_BRANCH;
	} else if (insn->flow || (insn->writes & BIT(FRAME_SP))) {
		if (!insn->flow && !mark_if_new(search, search->at))
			return DEAD_END;
		trail->assumed = insn->condition ^ 1;
		search_defer(search, trail, trail->place.pc);
		trail->assumed = insn->condition;
	} else {
		insn->op = FRAME_OP_OTHER;
	}
	return GO_ON;
}

/* Saving a link register that a call has overwritten is the next function's doing. */
static bool enters_other_function(const struct trail *trail, const struct frame_insn *insn)
{
	return trail->called && trail->claimed && insn->op == FRAME_OP_STORE &&
	       (insn->list & BIT(FRAME_RA));
}

/*
 * Code that the compiler knows to be unreachable can lead into any function. So a
 * trail goes on beyond a prologue only when there is no other.
 */
static void prefer_same_frame(struct search *search)
{
	for (unsigned int i = search->open; i--;) {
		if (!search->waiting[i].claimed) {
			swap(search->trail, search->waiting[i]);
			return;
		}
	}
}

/* In a large loop the nearest way out is by an instruction that an earlier sample has hit. */
static bool meets_known_rule(struct search *search)
{
	return search->cache->recall && !search->trail.assumed &&
	       search->cache->recall(search->walk, search->at, &search->rule) &&
	       trail_leads_to(&search->trail, &search->rule);
}

static __always_inline int advance(struct search *search)
{
	struct frame_insn *insn = &search->insn;
	struct trail *trail = &search->trail;

	search->at = trail->place.pc;
	if (meets_known_rule(search))
		return SEARCH_EXIT;
	if (!search_fetch(search->walk, &trail->place, insn))
		return DEAD_END;
	if (FRAME_HAS_CONDITIONS && trail->assumed == (insn->condition ^ 1))
		return GO_ON;
	if (insn->flow && !mark_if_new(search, search->at))
		return DEAD_END;
	if (frame_has_inline_data(search->at) && insn->op == FRAME_OP_LITERAL)
		note_data(search, insn->target);

	if (FRAME_HAS_CONDITIONS) {
		if (!insn->condition)
			trail->assumed = 0;
		else if (settle_condition(search, insn) == DEAD_END)
			return DEAD_END;
	}

	if (insn->op || (insn->writes & BIT(FRAME_SP))) {
		if (has_made_tail_call(trail, insn))
			return return_to(search, frame_register(FRAME_RA));

		trail_execute(search, insn);
		if (enters_other_function(trail, insn))
			return DEAD_END;
		if (unlikely(stack_change(insn) < 0))
			prefer_same_frame(search);
	} else {
		trail->lost |= insn->writes;
	}
	return insn->flow ? change_flow(search, insn) : GO_ON;
}

/* Go on to the next event, on this trail or, if it is lost, on another. */
enum search_event search_follow(struct search *search)
{
	while (search->walk->budget >= search->floor) {
		const int event = advance(search);

		if (event > DEAD_END)
			return event;
		if (event == DEAD_END) {
			if (!search->open)
				break;
			search->trail = search->waiting[--search->open];
		}
	}
	return SEARCH_OVER;
}

enum search_event search_other_trail(struct search *search)
{
	if (!search->open)
		return SEARCH_OVER;

	search->trail = search->waiting[--search->open];
	return search_follow(search);
}

/* Has a trail met a change of flow at @pc, or a load from there? */
bool search_has_met(struct search *search, unsigned long pc)
{
	u32 mark;

	return *marks_of(search, pc, &mark) & mark;
}

/* Data is aligned to a word, so one instruction of padding can come first. */
static bool runs_into_data(struct search *search)
{
	struct frame_place place = search->trail.place;
	struct frame_insn insn;

	return frame_has_inline_data(place.pc) &&
	       search_has_met(search, place.pc + (place.pc & 2)) &&
	       (!(place.pc & 2) || (search_fetch(search->walk, &place, &insn) && !insn.flow));
}

enum search_event search_past_call(struct search *search)
{
	if (runs_into_data(search))
		return search_other_trail(search);

	search->trail.lost |= FRAME_CALL_CLOBBERS;
	search->trail.called = true;
	search->trail.claimed = false;
	return search_follow(search);
}
