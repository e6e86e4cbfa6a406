/* SPDX-License-Identifier: GPL-2.0 */
/* A search runs a function's code on symbols, down every branch, from event to event. */
#ifndef _KERNEL_EVENTS_FRAMES_SEARCH_H
#define _KERNEL_EVENTS_FRAMES_SEARCH_H

#include <linux/perf/frame_rule.h>

/* The registers whose saving is watched: those that are kept, the link register, the tracer's. */
#define SAVED_RA	FRAME_KEPT
#define SAVED_REGS	(SAVED_RA + 1 + !!FRAME_TRACER_REGS)

/**
 * struct trail - one way through the code, and what it has done
 * @place: the next instruction
 * @lost: a bit for each of @regs that has been overwritten with something unknown
 * @assumed: the condition that the trail has taken to be true, or zero
 * @claimed: it has claimed stack, as a prologue does, and has made no call since
 * @called: it has gone past a call
 * @unwound: it has given up stack and then jumped, perhaps to another function
 * @saved: where it has stored a register's first value
 * @regs: in terms of those at its start
 */
struct trail {
	struct frame_place place;
	u32 lost;
	u8 assumed;
	bool claimed;
	bool called;
	bool unwound;
	struct frame_value saved[SAVED_REGS];
	struct frame_value regs[FRAME_REGS];
};

enum search_event {
	SEARCH_OVER,
	SEARCH_EXIT,		/* the trail leaves the function, as @rule says */
	SEARCH_CALL,		/* it is at the return address, with the registers of the call */
	SEARCH_JUMP,		/* it is past @insn, whose target is not known */
};

/* A scan that decodes nothing is charged one instruction for this much text. */
#define BYTES_PER_BUDGET	32

#define FEW_MARKS	2048
#define MANY_MARKS	16384

/**
 * struct search - the trails from one place
 * @walk: reads the code, and has the budget
 * @cache: rules that end the search where it meets them
 * @trail: the one that is being followed
 * @insn: its last instruction
 * @at: the address of that
 * @rule: for %SEARCH_EXIT
 * @waiting: the other trails, the next one last
 * @open: their number
 * @room: how many can wait
 * @floor: the budget at which to give up
 * @marks: a bit for each branch or literal that has been met. Sharing one cuts a trail short
 * @mark_mask: their number, less one
 * @hurry: the budget below which a trail takes each branch that goes forwards
 * @last_literal: the highest address that an instruction has loaded from
 * @uses_stack: an instruction has used stack that no trail has claimed
 * @moves_sp: sp has been given a value that is not a constant distance from the old one
 */
struct search {
	struct stack_walk *walk;
	const struct frame_cache *cache;
	struct trail trail;
	struct frame_insn insn;
	unsigned long at;
	struct frame_rule rule;
	struct trail *waiting;
	unsigned int open;
	unsigned int room;
	int floor;
	u32 *marks;
	unsigned int mark_mask;
	int hurry;
	unsigned long last_literal;
	bool uses_stack;
	bool moves_sp;
};

/* Too much for a stack. A search from anywhere has one from a call running inside it. */
struct frame_workspace {
	struct search from_anywhere;
	struct search from_call;
	struct trail jump;
	struct trail body;
	struct trail reached;
	struct trail few[24];
	struct trail many[48];
	u32 marks[2][MANY_MARKS / 32];
};

/* What a search for a return has seen: a jump to a place that is not known, and the frame in use */
struct clues {
	bool jumps;
	bool uses_stack;
};

/* trail.c */
void trail_begin(struct trail *trail, struct frame_place place, bool at_call);
void trail_execute(struct search *search, const struct frame_insn *insn);
struct frame_value trail_evaluate(const struct trail *trail, struct frame_value value);
bool trail_has_undone(const struct trail *trail, struct frame_value slot);
bool trail_returns(const struct trail *trail, struct frame_value to, struct frame_rule *rule);
bool trail_leads_to(const struct trail *trail, struct frame_rule *rule);

/* search.c */
bool search_fetch(struct stack_walk *walk, struct frame_place *place, struct frame_insn *insn);
struct search *search_begin(struct stack_walk *walk, bool outer, unsigned int marks, int longest);
enum search_event search_follow(struct search *search);
enum search_event search_other_trail(struct search *search);
enum search_event search_past_call(struct search *search);
bool search_has_met(struct search *search, unsigned long pc);
void search_defer(struct search *search, const struct trail *trail, unsigned long pc);

/* literal.c */
bool literal_is_at(struct stack_walk *walk, unsigned long pc);
bool literal_follows(struct stack_walk *walk, struct frame_place place);

/* prologue.c */
bool prologue_disputes(struct stack_walk *walk, struct frame_place call, struct frame_rule rule);
void prologue_find_rule_inside(struct stack_walk *walk, struct frame_place place,
			       struct frame_value ra_slot, struct frame_rule *rule);
void prologue_find_rule_at_call(struct stack_walk *walk, struct frame_place call,
				struct clues clues, struct frame_rule *rule);

/* frame_read_word(), for a loop that does little else */
static __always_inline bool read_text(struct stack_walk *walk, unsigned long addr, u32 *word)
{
	if (likely((addr & PAGE_MASK) != walk->hidden_page) && stack_walk_read(walk, addr, word))
		return true;
	return walk->read_hidden && walk->read_hidden(walk, addr, word);
}

static __always_inline unsigned int saved_reg(unsigned int index)
{
	if (index > SAVED_RA)
		return __ffs(FRAME_TRACER_REGS);
	return index == SAVED_RA ? FRAME_RA : frame_kept_reg(index);
}

static __always_inline struct frame_value trail_reg(const struct trail *trail, unsigned int reg)
{
	return trail->lost & BIT(reg) ? (struct frame_value){} : trail->regs[reg];
}

static __always_inline bool is_from_sp(struct frame_value value)
{
	return value.origin == FRAME_REGISTER && value.reg == FRAME_SP;
}

/* By how much an instruction moves sp, if that is a constant. */
static __always_inline s32 stack_change(const struct frame_insn *insn)
{
	if (!(insn->writes & BIT(FRAME_SP)) || insn->base != FRAME_SP)
		return 0;
	return insn->op == FRAME_OP_ADD ? insn->offset : insn->step;
}

#endif /* _KERNEL_EVENTS_FRAMES_SEARCH_H */
