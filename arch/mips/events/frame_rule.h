/* SPDX-License-Identifier: GPL-2.0 */
/* How to leave a frame, found by reading the code. It needs no symbols and no tables. */
#ifndef __MIPS_EVENTS_FRAME_RULE_H
#define __MIPS_EVENTS_FRAME_RULE_H

#include <linux/perf/stack_walk.h>

#include "insn.h"

/* The registers are those of the frame that is being left. */
enum mips_origin {
	MIPS_UNKNOWN,
	MIPS_FROM_SP,		/* that register, plus the offset */
	MIPS_FROM_FP,
	MIPS_FROM_RA,
	MIPS_FROM_AT,
	MIPS_SLOT_AT_SP,	/* the stack's content there */
	MIPS_SLOT_AT_FP,
};

struct mips_value {
	signed int offset : 28;
	unsigned int origin : 4;
};

/**
 * struct mips_rule - the registers that a function returns with
 * @pc: where it returns to
 * @sp: the stack pointer
 * @fp: the frame register
 * @ra: the same as @pc, except after _mcount, which gives its caller the old one back
 * @from_exception: the code returns from an exception, and nothing else is set
 */
struct mips_rule {
	struct mips_value pc;
	struct mips_value sp;
	struct mips_value fp;
	struct mips_value ra;
	bool from_exception;
};

static inline bool mips_same_value(struct mips_value a, struct mips_value b)
{
	return a.origin == b.origin && a.offset == b.offset;
}

bool mips_find_rule(struct stack_walk *walk, unsigned int code, struct mips_rule *rule);
bool mips_follows_call(struct stack_walk *walk, unsigned int code);

/* The user of the above supplies this: the instruction under a break, or else the break. */
u32 mips_probed_word(unsigned long pc, u32 word);

#endif /* __MIPS_EVENTS_FRAME_RULE_H */
