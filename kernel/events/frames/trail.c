// SPDX-License-Identifier: GPL-2.0
/* The registers and the stack along a trail, in terms of those at its start. */
#include "search.h"

static const struct frame_value unknown;

static bool is_frame_reg(unsigned int reg)
{
	return BIT(reg) & (BIT(FRAME_SP) | FRAME_KEPT_REGS);
}

/* At a return address, a walk knows no other registers than sp and those that it keeps. */
void trail_begin(struct trail *trail, struct frame_place place, bool at_call)
{
	trail->place = place;
	trail->lost = at_call ? ~(u32)(BIT(FRAME_SP) | FRAME_KEPT_REGS) : 0;
	trail->assumed = 0;
	trail->claimed = false;
	trail->called = at_call;
	trail->unwound = false;
	for (unsigned int index = 0; index < SAVED_REGS; index++)
		trail->saved[index] = unknown;
	for (unsigned int reg = 0; reg < FRAME_REGS; reg++)
		trail->regs[reg] = frame_register(reg);
}

static struct frame_value plus(struct frame_value value, s32 offset)
{
	const u32 sum = (u32)value.offset + offset;

	if (!offset)
		return value;
	if ((value.origin != FRAME_CONSTANT && value.origin != FRAME_REGISTER) ||
	    (sum + BIT(FRAME_OFFSET_BITS - 1)) & -(u32)BIT(FRAME_OFFSET_BITS))
		return unknown;

	value.offset = sum;
	return value;
}

static struct frame_value constant(s32 number)
{
	return plus(frame_value(FRAME_CONSTANT, 0, 0), number);
}

static struct frame_value load(const struct trail *trail, struct frame_value address)
{
	if (address.origin != FRAME_REGISTER)
		return unknown;

	for (unsigned int index = 0; index < SAVED_REGS; index++) {
		if (frame_same_value(trail->saved[index], address))
			return frame_register(saved_reg(index));
	}
	/* What is below the frame has yet to be written. */
	if (address.reg == FRAME_SP && address.offset < 0)
		return unknown;

	address.origin = FRAME_SLOT;
	return address;
}

static void store(struct trail *trail, struct frame_value address, struct frame_value value)
{
	for (unsigned int index = 0; index < SAVED_REGS; index++) {
		if (frame_same_value(value, frame_register(saved_reg(index))) &&
		    !trail->saved[index].origin)
			trail->saved[index] = address;
	}
}

static __always_inline void set(struct trail *trail, unsigned int reg, struct frame_value value)
{
	trail->regs[reg] = value;
	trail->lost &= ~BIT(reg);
}

/* After a tail call the register is saved anew, and its old slot can be another's. */
static void restore(struct trail *trail, unsigned int reg, struct frame_value value)
{
	set(trail, reg, value);
	for (unsigned int index = 0; index < FRAME_KEPT; index++) {
		if (reg == frame_kept_reg(index) && frame_same_value(value, frame_register(reg)))
			trail->saved[index] = unknown;
	}
}

static void transfer(struct trail *trail, const struct frame_insn *insn, struct frame_value base)
{
	const unsigned int size = frame_word_size(trail->place.code);
	s32 offset = insn->offset;

	if (insn->step)
		set(trail, insn->base, plus(base, insn->step));

	for (u32 list = insn->list; list; list &= list - 1, offset += size) {
		const unsigned int reg = __ffs(list);

		if (insn->op == FRAME_OP_LOAD)
			restore(trail, reg, load(trail, plus(base, offset)));
		else if (is_frame_reg(base.reg))
			store(trail, plus(base, offset), trail_reg(trail, reg));
	}
}

static struct frame_value literal(struct search *search, unsigned long addr)
{
	u32 word;

	return !(addr & 3) && frame_read_word(search->walk, addr, &word) ? constant(word) : unknown;
}

static struct frame_value compute(struct search *search, const struct frame_insn *insn,
				  struct frame_value base)
{
	const struct frame_value index = trail_reg(&search->trail, insn->index);

	switch (insn->op) {
	case FRAME_OP_ADD:
		return plus(base, insn->offset);
	case FRAME_OP_CONSTANT:
		return constant(insn->offset);
	case FRAME_OP_LITERAL:
		return literal(search, insn->target);
	case FRAME_OP_SUM:
		if (base.origin == FRAME_CONSTANT)
			return plus(index, base.offset);
		return index.origin == FRAME_CONSTANT ? plus(base, index.offset) : unknown;
	case FRAME_OP_DIFFERENCE:
		return index.origin == FRAME_CONSTANT ? plus(base, -index.offset) : unknown;
	}

	if (base.origin != FRAME_CONSTANT)
		return unknown;
	return constant(insn->op == FRAME_OP_OR ? base.offset | insn->offset :
						  (u32)base.offset << insn->offset);
}

void trail_execute(struct search *search, const struct frame_insn *insn)
{
	struct trail *trail = &search->trail;
	const struct frame_value base = trail_reg(trail, insn->base);

	if (insn->op >= FRAME_OP_LOAD && base.origin == FRAME_REGISTER)
		transfer(trail, insn, base);
	else if (insn->op && insn->op < FRAME_OP_LOAD)
		set(trail, insn->reg, compute(search, insn, base));
	else
		trail->lost |= insn->writes;

	if (!(insn->writes & BIT(FRAME_SP))) {
		search->uses_stack |= insn->base == FRAME_SP && !trail->claimed;
	} else {
		trail->claimed |= stack_change(insn) < 0;
		search->moves_sp |= insn->base != FRAME_SP || !trail_reg(trail, FRAME_SP).origin;
	}
}

/* Restate a value that is in terms of the trail's present registers. */
struct frame_value trail_evaluate(const struct trail *trail, struct frame_value value)
{
	struct frame_value sum;

	if (value.origin < FRAME_REGISTER)
		return value;

	sum = plus(trail_reg(trail, value.reg), value.offset);
	return value.origin == FRAME_SLOT ? load(trail, sum) : sum;
}

/* Has the value come from a part of the stack that has since been given up? */
bool trail_has_undone(const struct trail *trail, struct frame_value value)
{
	const struct frame_value sp = trail_reg(trail, FRAME_SP);

	if (frame_same_value(value, frame_register(FRAME_RA)))
		value = trail->saved[SAVED_RA];
	else if (value.origin != FRAME_SLOT)
		return false;

	return value.origin && sp.origin == FRAME_REGISTER && sp.reg == value.reg &&
	       sp.offset > value.offset;
}

static bool is_plausible(const struct frame_rule *rule)
{
	const struct frame_value pc = rule->pc, sp = rule->sp;

	if (sp.origin == FRAME_SLOT)
		return pc.origin >= FRAME_REGISTER;
	if (sp.origin != FRAME_REGISTER || (sp.reg == FRAME_SP && sp.offset < 0) || sp.offset % 4)
		return false;
	if (pc.origin == FRAME_SLOT)
		return pc.reg != sp.reg ? is_frame_reg(pc.reg) && is_frame_reg(sp.reg) :
					  pc.offset < sp.offset;
	return pc.origin == FRAME_REGISTER && !pc.offset;
}

/*
 * Make the rule of a trail that returns @to. One that has run past a call that never
 * returns fails here: whatever it returns through has been overwritten by that call.
 */
bool trail_returns(const struct trail *trail, struct frame_value to, struct frame_rule *rule)
{
	rule->exit = FRAME_EXIT_RETURN;
	rule->pc = to;
	rule->ra = to;
	rule->sp = trail_reg(trail, FRAME_SP);
	for (unsigned int index = 0; index < FRAME_KEPT; index++)
		rule->kept[index] = trail_reg(trail, frame_kept_reg(index));

	/* The APCS saves sp beside the return address. So does setjmp(), but not in the frame. */
	return is_plausible(rule) && (rule->sp.origin != FRAME_SLOT || is_frame_reg(rule->sp.reg));
}

/* Turn the rule for the place where the trail is into the rule for its start. */
bool trail_leads_to(const struct trail *trail, struct frame_rule *rule)
{
	if (rule->exit != FRAME_EXIT_RETURN)
		return rule->exit != FRAME_EXIT_UNKNOWN;

	rule->pc = trail_evaluate(trail, rule->pc);
	rule->ra = trail_evaluate(trail, rule->ra);
	rule->sp = trail_evaluate(trail, rule->sp);
	for (unsigned int index = 0; index < FRAME_KEPT; index++)
		rule->kept[index] = trail_evaluate(trail, rule->kept[index]);
	return is_plausible(rule);
}
