// SPDX-License-Identifier: GPL-2.0
/*
 * Every way out of a function undoes the same frame. So follow the code to any
 * return, keeping track of the few registers that matter. That holds from any
 * instruction: in a prologue, an epilogue or an early exit.
 *
 * Where no return can be reached, look back from a call to the prologue.
 */
#include <linux/minmax.h>

#include "frame_rule.h"

#define LONGEST_SEARCH	1024
#define OPEN_TRAILS	8
/* Instructions this far apart share a mark, which can only cut a trail short. */
#define MARKS		2048

enum tracked { AT, SP, FP, RA, TRACKED };

/*
 * One way through the code. @saved is where it has stored each register's first
 * value, and @made_frame says that it has been through a prologue.
 */
struct trail {
	unsigned long pc;
	bool made_frame;
	struct mips_value regs[TRACKED];
	struct mips_value saved[TRACKED];
};

struct search {
	struct stack_walk *walk;
	unsigned int code;
	int floor;
	unsigned int open;
	bool all_made_frames;
	struct trail trails[OPEN_TRAILS];
	struct trail after_call;
	u32 marks[MARKS / 32];
};

static const struct mips_value first_values[TRACKED] = {
	[AT] = { .origin = MIPS_FROM_AT },
	[SP] = { .origin = MIPS_FROM_SP },
	[FP] = { .origin = MIPS_FROM_FP },
	[RA] = { .origin = MIPS_FROM_RA },
};

static const struct mips_value unknown;

static enum tracked index_of(unsigned int reg)
{
	if (reg >= MIPS_GPR_SP)
		return SP + reg - MIPS_GPR_SP;
	return reg == MIPS_GPR_AT ? AT : TRACKED;
}

static bool fetch(struct stack_walk *walk, unsigned int code, unsigned long pc,
		  struct mips_insn *insn)
{
	u32 word;

	if (--walk->budget < 0 || !stack_walk_read(walk, pc, &word))
		return false;

	mips_decode(word, pc, code, insn);
	if (unlikely(insn->op == MIPS_OP_BREAK))
		mips_decode(mips_probed_word(pc, word), pc, code, insn);
	return true;
}

static struct mips_value value_of(const struct trail *trail, unsigned int reg, s32 offset)
{
	enum tracked index = index_of(reg);
	struct mips_value value = index == TRACKED ? unknown : trail->regs[index];

	if (offset && value.origin != MIPS_FROM_SP && value.origin != MIPS_FROM_FP)
		return unknown;
	value.offset += offset;
	return value;
}

static struct mips_value load(const struct trail *trail, struct mips_value address)
{
	if (address.origin != MIPS_FROM_SP && address.origin != MIPS_FROM_FP)
		return unknown;

	for (enum tracked index = 0; index < TRACKED; index++) {
		if (mips_same_value(trail->saved[index], address))
			return first_values[index];
	}
	/* What is below the frame has yet to be written. */
	if (address.offset < 0)
		return unknown;

	address.origin = address.origin == MIPS_FROM_SP ? MIPS_SLOT_AT_SP : MIPS_SLOT_AT_FP;
	return address;
}

static void execute(struct trail *trail, const struct mips_insn *insn)
{
	enum tracked index = index_of(insn->reg);
	struct mips_value value;

	if (likely(index == TRACKED))
		return;

	value = value_of(trail, insn->base, insn->offset);
	trail->made_frame |= index == SP && insn->op == MIPS_OP_ADD && insn->offset < 0;
	if (insn->op == MIPS_OP_ADD)
		trail->regs[index] = value;
	else if (insn->op == MIPS_OP_LOAD)
		trail->regs[index] = load(trail, value);
	else if (insn->op != MIPS_OP_STORE)
		trail->regs[index] = unknown;
	else if (mips_same_value(trail->regs[index], first_values[index]) &&
		 trail->saved[index].origin == MIPS_UNKNOWN)
		trail->saved[index] = value;
}

/*
 * Just before it calls _mcount, a function copies ra to at. That call leaves ra
 * as it was, and takes back the stack that its delay slot has claimed.
 */
static bool calls_mcount(struct search *search, unsigned long pc)
{
	struct mips_insn insn;

	for (unsigned int back = 4; back <= 8; back += 4) {
		if (fetch(search->walk, search->code, pc - back, &insn) &&
		    insn.op == MIPS_OP_ADD && insn.reg == MIPS_GPR_AT && insn.base == MIPS_GPR_RA)
			return true;
	}
	return false;
}

/* The return address has come from a part of the stack that has since been given up. */
static bool frame_is_undone(const struct trail *trail, struct mips_value pc)
{
	struct mips_value sp = trail->regs[SP], saved = trail->saved[RA];

	if (pc.origin == MIPS_FROM_RA)
		return sp.origin == MIPS_FROM_SP &&
		       (sp.offset > 0 || (saved.origin == sp.origin && sp.offset > saved.offset));

	return ((pc.origin == MIPS_SLOT_AT_SP && sp.origin == MIPS_FROM_SP) ||
		(pc.origin == MIPS_SLOT_AT_FP && sp.origin == MIPS_FROM_FP)) &&
	       sp.offset > pc.offset;
}

/*
 * A trail that has run past a call that never returns fails here: whatever it
 * returns through has been overwritten by that call.
 */
static bool conclude(const struct trail *trail, struct mips_value pc, struct mips_rule *rule)
{
	struct mips_value sp = trail->regs[SP];

	*rule = (struct mips_rule){ pc, sp, trail->regs[FP], trail->regs[RA] };
	if (pc.origin != MIPS_FROM_RA)
		return frame_is_undone(trail, pc);

	return (sp.origin == MIPS_FROM_SP || sp.origin == MIPS_FROM_FP) && sp.offset >= 0;
}

static u32 *marks_of(struct search *search, unsigned long pc)
{
	return &search->marks[pc / 4 % MARKS / 32];
}

static u32 mark_of(unsigned long pc)
{
	return 1U << (pc / 4 % 32);
}

static void defer(struct search *search, const struct trail *trail, unsigned long pc)
{
	if (*marks_of(search, pc) & mark_of(pc))
		return;

	/* When there is no room the newest gives way: a function's first tests guard its exits. */
	if (search->open < OPEN_TRAILS)
		search->open++;
	search->trails[search->open - 1] = *trail;
	search->trails[search->open - 1].pc = pc;
}

enum outcome { GO_ON, DEAD_END, FOUND };

static enum outcome jump_register(const struct trail *trail, unsigned int reg, struct mips_value to,
				  struct mips_rule *rule)
{
	struct mips_value ra = trail->regs[RA];

	/* The R3000 has no eret. */
	rule->from_exception = reg == MIPS_GPR_K0;
	if (rule->from_exception)
		return FOUND;
	if (reg == MIPS_GPR_RA)
		return conclude(trail, to, rule) ? FOUND : DEAD_END;

	/* A tail call goes through t9, and a switch as a rule does not. */
	if (reg != MIPS_GPR_T9 && !frame_is_undone(trail, ra))
		return DEAD_END;
	return conclude(trail, ra, rule) ? FOUND : DEAD_END;
}

/* @trail is just past @insn. */
static enum outcome transfer(struct search *search, struct trail *trail,
			     const struct mips_insn *insn, struct mips_rule *rule)
{
	const unsigned long next = trail->pc + (insn->slot ? 4 : 0);
	const struct mips_value to = value_of(trail, insn->base, 0);
	const struct trail before_slot = *trail;
	struct mips_insn slot;

	if (insn->op == MIPS_OP_CALL && calls_mcount(search, trail->pc - 4)) {
		trail->pc = next;
		return GO_ON;
	}

	if (insn->slot) {
		if (!fetch(search->walk, search->code, trail->pc, &slot) ||
		    slot.op >= MIPS_OP_FIRST_TRANSFER)
			return DEAD_END;
		execute(trail, &slot);
	}

	switch (insn->op) {
	case MIPS_OP_CALL:
		trail->pc = next;
		trail->regs[RA] = unknown;
		trail->regs[AT] = unknown;
		if (!search->after_call.pc)
			search->after_call = *trail;
		return GO_ON;
	case MIPS_OP_BRANCH:
		defer(search, trail, insn->target);
		if (insn->slot == MIPS_SLOT_IF_TAKEN)
			*trail = before_slot;
		trail->pc = next;
		return GO_ON;
	case MIPS_OP_JUMP:
		if (frame_is_undone(trail, trail->regs[RA]) &&
		    conclude(trail, trail->regs[RA], rule))
			return FOUND;
		fallthrough;
	case MIPS_OP_BRANCH_ALWAYS:
		trail->pc = insn->target;
		return GO_ON;
	case MIPS_OP_JUMP_REGISTER:
		return jump_register(trail, insn->base, to, rule);
	case MIPS_OP_EXCEPTION_RETURN:
		rule->from_exception = true;
		return FOUND;
	default:
		return DEAD_END;
	}
}

/*
 * Code that the compiler knows to be unreachable can lead into any function. So
 * a trail goes on beyond a prologue only when there is no other.
 */
static void prefer_same_frame(struct search *search, struct trail *trail)
{
	for (unsigned int i = search->open; i--;) {
		if (!search->trails[i].made_frame) {
			swap(*trail, search->trails[i]);
			return;
		}
	}
	search->all_made_frames = true;
}

static bool follow(struct search *search, struct trail *trail, struct mips_rule *rule)
{
	enum outcome outcome = GO_ON;

	while (outcome == GO_ON) {
		struct mips_insn insn;
		u32 *marks;

		if (unlikely(trail->made_frame) && !search->all_made_frames)
			prefer_same_frame(search, trail);

		marks = marks_of(search, trail->pc);
		if ((*marks & mark_of(trail->pc)) || search->walk->budget < search->floor ||
		    !fetch(search->walk, search->code, trail->pc, &insn))
			return false;

		*marks |= mark_of(trail->pc);
		trail->pc += 4;
		if (insn.op < MIPS_OP_FIRST_TRANSFER)
			execute(trail, &insn);
		else
			outcome = transfer(search, trail, &insn, rule);
	}
	return outcome == FOUND;
}

static bool ends_block(const struct mips_insn *insn)
{
	return insn->op > MIPS_OP_BRANCH && insn->op != MIPS_OP_CALL;
}

/*
 * At a call the frame is in place, and the nearest prologue before it made that
 * frame, unless that is another function's. So any stretch that cannot be fallen
 * into must be reached or passed by a branch from before it.
 */
static bool undo_prologue(struct search *search, struct trail *trail, struct mips_rule *rule)
{
	struct mips_insn insn, restore_fp = {}, restore_ra = {};
	unsigned long pc = trail->pc, gap = 0;

	for (;;) {
		pc -= 4;
		if (!fetch(search->walk, search->code, pc, &insn))
			return false;

		if (insn.op == MIPS_OP_BRANCH || insn.op == MIPS_OP_BRANCH_ALWAYS) {
			if (insn.target >= gap)
				gap = 0;
		}
		if (!gap && ends_block(&insn) &&
		    (insn.op != MIPS_OP_BRANCH_ALWAYS || insn.target < pc))
			gap = pc + (insn.slot ? 8 : 4);

		if (insn.op == MIPS_OP_STORE) {
			if (insn.base == MIPS_GPR_SP && insn.reg >= MIPS_GPR_FP)
				*(insn.reg == MIPS_GPR_FP ? &restore_fp : &restore_ra) = insn;
		} else if (insn.reg == MIPS_GPR_SP) {
			if (insn.op != MIPS_OP_ADD || insn.base != MIPS_GPR_SP)
				return false;
			if (insn.offset < 0 && !calls_mcount(search, pc - 4))
				break;
		}
	}
	if (gap || !restore_ra.reg)
		return false;

	restore_fp.op = MIPS_OP_LOAD;
	restore_ra.op = MIPS_OP_LOAD;
	insn.offset = -insn.offset;
	execute(trail, &restore_fp);
	execute(trail, &restore_ra);
	execute(trail, &insn);
	return conclude(trail, trail->regs[RA], rule);
}

/* Find the rule for the walk's frame. */
bool mips_find_rule(struct stack_walk *walk, unsigned int code, struct mips_rule *rule)
{
	struct search search = {
		.walk = walk,
		.code = code,
		.floor = walk->budget - LONGEST_SEARCH,
	};
	struct trail trail = { .pc = walk->pc };
	bool lost_one = false;

	if (walk->pc & 3)
		return false;

	for (enum tracked index = 0; index < TRACKED; index++)
		trail.regs[index] = first_values[index];
	if (!walk->interrupted) {
		trail.regs[RA] = unknown;
		search.after_call = trail;
	}

	/* Once a trail has been lost, a whole frame that another finds may not be this one. */
	for (;; trail = search.trails[--search.open]) {
		if (!follow(&search, &trail, rule))
			lost_one |= !trail.made_frame;
		else if (!lost_one || !trail.made_frame || rule->from_exception ||
			 rule->pc.origin != MIPS_FROM_RA)
			return true;

		if (!search.open)
			break;
	}
	return search.after_call.pc && !(lost_one && search.after_call.made_frame) &&
	       undo_prologue(&search, &search.after_call, rule);
}

bool mips_follows_call(struct stack_walk *walk, unsigned int code)
{
	struct mips_insn insn;

	if (walk->pc & 3)
		return false;

	for (unsigned int back = 8; back; back -= 4) {
		if (fetch(walk, code, walk->pc - back, &insn) && insn.op == MIPS_OP_CALL &&
		    back == (insn.slot ? 8 : 4))
			return true;
	}
	return false;
}
