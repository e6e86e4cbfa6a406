/* SPDX-License-Identifier: GPL-2.0 */
/* What an instruction does to a frame and to the flow of control. */
#ifndef _LINUX_PERF_FRAME_INSN_H
#define _LINUX_PERF_FRAME_INSN_H

#include <linux/bitops.h>
#include <linux/perf/stack_walk.h>

enum frame_op {
	FRAME_OP_OTHER,
	FRAME_OP_CONSTANT,	/* @reg = @offset */
	FRAME_OP_LITERAL,	/* @reg = the word of text at @target */
	FRAME_OP_ADD,		/* @reg = @base + @offset */
	FRAME_OP_OR,		/* @reg = @base | @offset */
	FRAME_OP_SHIFT,		/* @reg = @base << @offset */
	FRAME_OP_SUM,		/* @reg = @base + @index */
	FRAME_OP_DIFFERENCE,	/* @reg = @base - @index */
	FRAME_OP_LOAD,		/* @list, upwards from @base + @offset; then @base += @step */
	FRAME_OP_STORE,
};

enum frame_flow {
	FRAME_FLOW_NEXT,
	FRAME_FLOW_BRANCH,	/* perhaps to @target */
	FRAME_FLOW_CALL,	/* with an odd @target if it could be a long jump */
	FRAME_FLOW_TRACER,	/* a call that leaves the registers as they were */
	FRAME_FLOW_SYSCALL,	/* whose number is in @index */
	FRAME_FLOW_JUMP,	/* to @target, perhaps in another function */
	FRAME_FLOW_RETURN,	/* to @index */
	FRAME_FLOW_TAIL_CALL,
	FRAME_FLOW_SWITCH,	/* to some other place in the function */
	FRAME_FLOW_INDIRECT,	/* to @index, which could be any of those three */
	FRAME_FLOW_BREAK,
	FRAME_FLOW_EXCEPTION_RETURN,
};

enum frame_slot {
	FRAME_SLOT_NONE,
	FRAME_SLOT_ALWAYS,	/* the next instruction runs before control moves */
	FRAME_SLOT_IF_TAKEN,
};

enum frame_syscall {
	FRAME_SYSCALL_OTHER,
	FRAME_SYSCALL_EXIT,
	FRAME_SYSCALL_SIGRETURN,
	FRAME_SYSCALL_RT_SIGRETURN,
};

/*
 * @writes has a bit for each register that can change. A @condition other than zero
 * makes the whole instruction conditional, and its lowest bit inverts it.
 */
struct frame_insn {
	u8 op;
	u8 flow;
	u8 slot;
	u8 condition;
	u8 reg;
	u8 base;
	u8 index;
	u32 writes;
	u32 list;
	s32 offset;
	s32 step;
	unsigned long target;
};

/* Bit 0 of @pc chooses the instruction set. @code is the decoder's own note of all else. */
struct frame_place {
	unsigned long pc;
	unsigned int code;
};

#include <asm/frame_insn.h>

/* The architecture's part. Fills a zeroed @insn, and moves @place past it. */
bool frame_decode(struct stack_walk *walk, struct frame_place *place, struct frame_insn *insn);

/* The rest is for decoders. */
bool frame_read_word(struct stack_walk *walk, unsigned long addr, u32 *word);
bool frame_read_half(struct stack_walk *walk, unsigned long addr, u32 *half);

static __always_inline void frame_insn_writes(struct frame_insn *insn, unsigned int reg)
{
	insn->writes |= BIT(reg);
}

/* @operand is a register for a sum or a difference, and else a constant. */
static __always_inline void frame_insn_computes(struct frame_insn *insn, enum frame_op op,
						unsigned int reg, unsigned int base, s32 operand)
{
	insn->op = op;
	insn->reg = reg;
	insn->base = base;
	if (op == FRAME_OP_SUM || op == FRAME_OP_DIFFERENCE)
		insn->index = operand;
	else
		insn->offset = operand;
	frame_insn_writes(insn, reg);
}

static __always_inline void frame_insn_literal(struct frame_insn *insn, unsigned int reg,
					       unsigned long addr)
{
	frame_insn_computes(insn, FRAME_OP_LITERAL, reg, 0, 0);
	insn->target = addr;
}

static __always_inline void frame_insn_transfers(struct frame_insn *insn, bool load, u32 list,
						 unsigned int base, s32 offset, s32 step)
{
	insn->op = load ? FRAME_OP_LOAD : FRAME_OP_STORE;
	insn->list = list;
	insn->base = base;
	insn->offset = offset;
	insn->step = step;
	insn->writes = (load ? list : 0) | (step ? BIT(base) : 0);
}

static __always_inline void frame_insn_goes(struct frame_insn *insn, enum frame_flow flow,
					    unsigned long target)
{
	insn->flow = flow;
	insn->target = target;
}

static __always_inline void frame_insn_goes_through(struct frame_insn *insn, enum frame_flow flow,
						    unsigned int reg)
{
	insn->flow = flow;
	insn->index = reg;
}

#endif /* _LINUX_PERF_FRAME_INSN_H */
