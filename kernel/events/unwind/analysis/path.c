// SPDX-License-Identifier: GPL-2.0
/*
 * Symbolic execution: the registers and the stack along a path, in terms of the registers
 * at its start. For example:
 *
 *	add	sp, sp, #16		sp = sp0 + 16
 *	pop	{r4, lr}		lr = the slot at sp0 + 20, sp = sp0 + 24
 *	bx	lr
 *
 * The values at the return are the rule for the first instruction.
 */
#include "internal.h"

static const struct frame_value unknown;

/*
 * At a return address the walker knows only sp and the registers of &frame_rule.saved. So
 * a path that starts @after_call must not build a rule from any other.
 */
void path_begin(struct path *path, struct frame_pos pos, bool after_call)
{
	path->pos = pos;
	path->clobbered = after_call ? ~(u32)(BIT(FRAME_SP) | FRAME_SAVED_MASK) : 0;
	path->condition = 0;
	path->allocated = false;
	path->called = after_call;
	path->left_frame = false;
	for (unsigned int i = 0; i < NR_SPILLS; i++)
		path->spills[i] = unknown;
	for (unsigned int reg = 0; reg < FRAME_REGS; reg++)
		path->regs[reg] = frame_register(reg);
}

/* A sum is unknown if it does not fit, or if it is that of a slot's content. */
struct frame_value value_add(struct frame_value value, s32 offset)
{
	const u32 sum = (u32)value.offset + offset;

	if (!offset)
		return value;
	if ((value.kind != FRAME_CONSTANT && value.kind != FRAME_REGISTER) ||
	    (sum + BIT(FRAME_OFFSET_BITS - 1)) & -(u32)BIT(FRAME_OFFSET_BITS))
		return unknown;

	value.offset = sum;
	return value;
}

static struct frame_value constant(s32 number)
{
	return value_add(frame_value(FRAME_CONSTANT, 0, 0), number);
}

static struct frame_value load(const struct path *path, struct frame_value address)
{
	if (address.kind != FRAME_REGISTER)
		return unknown;

	for (unsigned int i = 0; i < NR_SPILLS; i++) {
		if (frame_same_value(path->spills[i], address))
			return frame_register(spill_reg(i));
	}
	/* Memory below the starting sp had not been written when the sample was taken. */
	if (address.reg == FRAME_SP && address.offset < 0)
		return unknown;

	address.kind = FRAME_SLOT;
	return address;
}

/* Only a register's first spill is the prologue's. Later ones are copies that may not last. */
static void store(struct path *path, struct frame_value address, struct frame_value value)
{
	for (unsigned int i = 0; i < NR_SPILLS; i++) {
		if (frame_same_value(value, frame_register(spill_reg(i))) && !path->spills[i].kind)
			path->spills[i] = address;
	}
}

static __always_inline void set_reg(struct path *path, unsigned int reg, struct frame_value value)
{
	path->regs[reg] = value;
	path->clobbered &= ~BIT(reg);
}

/*
 * Forget a spill once the register has been reloaded from it. After a tail call the next
 * function spills the register again, and can put another one in the old slot:
 *
 *	push	{r7, lr}
 *	pop	{r7, lr}
 *	b	next
 * next:
 *	push	{r7, r11, lr}
 */
static void reload_reg(struct path *path, unsigned int reg, struct frame_value value)
{
	set_reg(path, reg, value);
	for (unsigned int i = 0; i < FRAME_NR_SAVED; i++) {
		if (reg == frame_saved_reg(i) && frame_same_value(value, frame_register(reg)))
			path->spills[i] = unknown;
	}
}

static void load_or_store(struct path *path, const struct frame_insn *insn, struct frame_value base)
{
	const unsigned int size = frame_word_size(path->pos.mode);
	s32 offset = insn->offset;

	if (insn->step)
		set_reg(path, insn->base, value_add(base, insn->step));

	for (u32 list = insn->list; list; list &= list - 1, offset += size) {
		const unsigned int reg = __ffs(list);

		if (insn->op == FRAME_OP_LOAD)
			reload_reg(path, reg, load(path, value_add(base, offset)));
		else if (is_frame_base(base.reg))
			store(path, value_add(base, offset), path_reg(path, reg));
	}
}

static struct frame_value literal(struct frame_text *text, unsigned long addr)
{
	u32 word;

	return !(addr & 3) && frame_read_word(text, addr, &word) ? constant(word) : unknown;
}

/*
 * Constants are followed because the size of a large frame does not fit in an instruction:
 *
 *	lui	t0, 0x1
 *	ori	t0, t0, 0x2340
 *	addu	sp, sp, t0
 */
static struct frame_value compute(const struct path *path, struct frame_text *text,
				  const struct frame_insn *insn, struct frame_value base)
{
	const struct frame_value index = path_reg(path, insn->index);

	switch (insn->op) {
	case FRAME_OP_ADD:
		return value_add(base, insn->offset);
	case FRAME_OP_CONSTANT:
		return constant(insn->offset);
	case FRAME_OP_LITERAL:
		return literal(text, insn->target);
	case FRAME_OP_SUM:
		if (base.kind == FRAME_CONSTANT)
			return value_add(index, base.offset);
		return index.kind == FRAME_CONSTANT ? value_add(base, index.offset) : unknown;
	case FRAME_OP_DIFFERENCE:
		return index.kind == FRAME_CONSTANT ? value_add(base, -index.offset) : unknown;
	}

	if (base.kind != FRAME_CONSTANT)
		return unknown;
	return constant(insn->op == FRAME_OP_OR ? base.offset | insn->offset :
						  (u32)base.offset << insn->offset);
}

/* Apply an instruction's effect on registers and stack. Its flow is the caller's business. */
void path_execute(struct path *path, struct frame_text *text, const struct frame_insn *insn)
{
	const struct frame_value base = path_reg(path, insn->base);

	if (insn->op >= FRAME_OP_LOAD && base.kind == FRAME_REGISTER)
		load_or_store(path, insn, base);
	else if (insn->op && insn->op < FRAME_OP_LOAD)
		set_reg(path, insn->reg, compute(path, text, insn, base));
	else
		path->clobbered |= insn->writes;
}

/* Has @value been loaded from a part of the stack that the path has freed since? */
bool path_has_popped(const struct path *path, struct frame_value value)
{
	const struct frame_value sp = path_reg(path, FRAME_SP);

	if (frame_same_value(value, frame_register(FRAME_RA)))
		value = path->spills[SPILL_RA];
	else if (value.kind != FRAME_SLOT)
		return false;

	return value.kind && sp.kind == FRAME_REGISTER && sp.reg == value.reg &&
	       sp.offset > value.offset;
}

/* The caller's stack is aligned and not below ours, and the return address lies between them. */
bool rule_is_plausible(const struct frame_rule *rule)
{
	const struct frame_value pc = rule->pc, sp = rule->sp;

	if (sp.kind == FRAME_SLOT)
		return pc.kind >= FRAME_REGISTER;
	if (sp.kind != FRAME_REGISTER || (sp.reg == FRAME_SP && sp.offset < 0) || sp.offset % 4)
		return false;
	if (pc.kind == FRAME_SLOT)
		return pc.reg != sp.reg ? is_frame_base(pc.reg) && is_frame_base(sp.reg) :
					  pc.offset < sp.offset;
	return pc.kind == FRAME_REGISTER && !pc.offset;
}

/*
 * Make the rule for the start of a path that now returns @to an address.
 *
 * A path that has run past a call that never returns, and so into the next function, fails
 * here. The link register that the next function returns through was clobbered by that call:
 *
 *	bl	abort
 * next:
 *	mov	r0, #0
 *	bx	lr
 */
bool path_return_rule(const struct path *path, struct frame_value to, struct frame_rule *rule)
{
	rule->type = FRAME_TYPE_CALL;
	rule->pc = to;
	rule->ra = to;
	rule->sp = path_reg(path, FRAME_SP);
	for (unsigned int i = 0; i < FRAME_NR_SAVED; i++)
		rule->saved[i] = path_reg(path, frame_saved_reg(i));

	/*
	 * An APCS frame holds sp beside the return address: "ldm sp, {fp, sp, pc}". So does
	 * the buffer of longjmp(), but that is no return, and is found from another register.
	 */
	return rule_is_plausible(rule) &&
	       (rule->sp.kind != FRAME_SLOT || is_frame_base(rule->sp.reg));
}

static struct frame_value value_at_start(const struct path *path, struct frame_value value)
{
	struct frame_value sum;

	if (value.kind < FRAME_REGISTER)
		return value;

	sum = value_add(path_reg(path, value.reg), value.offset);
	return value.kind == FRAME_SLOT ? load(path, sum) : sum;
}

/* Turn the rule for the instruction that the path has reached into the rule for its start. */
bool path_rule_at_start(const struct path *path, struct frame_rule *rule)
{
	if (rule->type != FRAME_TYPE_CALL)
		return rule->type != FRAME_TYPE_UNKNOWN && rule->type != FRAME_TYPE_INVALID;

	rule->pc = value_at_start(path, rule->pc);
	rule->ra = value_at_start(path, rule->ra);
	rule->sp = value_at_start(path, rule->sp);
	for (unsigned int i = 0; i < FRAME_NR_SAVED; i++)
		rule->saved[i] = value_at_start(path, rule->saved[i]);
	return rule_is_plausible(rule);
}
