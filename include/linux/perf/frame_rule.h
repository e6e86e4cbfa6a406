/* SPDX-License-Identifier: GPL-2.0 */
/* How to leave a frame, found by reading the code. It needs no symbols and no tables. */
#ifndef _LINUX_PERF_FRAME_RULE_H
#define _LINUX_PERF_FRAME_RULE_H

#include <linux/perf/frame_insn.h>

enum frame_origin {
	FRAME_UNKNOWN,
	FRAME_CONSTANT,
	FRAME_REGISTER,		/* @reg of the frame that is being left, plus @offset */
	FRAME_SLOT,		/* the stack's content there */
};

#define FRAME_OFFSET_BITS	25

struct frame_value {
	union {
		struct {
			unsigned int origin : 2;
			unsigned int reg : 5;
			signed int offset : FRAME_OFFSET_BITS;
		};
		u32 bits;
	};
};

enum frame_exit {
	FRAME_EXIT_UNKNOWN,
	FRAME_EXIT_RETURN,
	FRAME_EXIT_ROOT,	/* the thread ends: there is no caller */
	FRAME_EXIT_EXCEPTION,
	FRAME_EXIT_SIGNAL,
	FRAME_EXIT_RT_SIGNAL,
};

/**
 * struct frame_rule - how a function is left and, for a return, with which registers
 * @exit: an &enum frame_exit
 * @by_flags: the rule holds only for the condition flags that it was found with
 * @pc: where it returns to
 * @sp: the stack pointer
 * @kept: the registers that a caller's rule can need. The first is the usual frame register
 * @ra: the same as @pc, except after the tracer, which gives its caller the old one back
 */
struct frame_rule {
	u8 exit;
	bool by_flags;
	struct frame_value pc;
	struct frame_value sp;
	struct frame_value kept[FRAME_KEPT];
	struct frame_value ra;
};

/**
 * struct frame_cache - rules that a search can build on
 * @at_call: gives the rule at a return address, as frame_find_rule_at_call() would
 * @recall: gives the rule for an interrupted instruction if it has one. Optional
 */
struct frame_cache {
	void (*at_call)(struct stack_walk *walk, struct frame_place place, struct frame_rule *rule);
	bool (*recall)(struct stack_walk *walk, unsigned long pc, struct frame_rule *rule);
};

extern const struct frame_cache frame_no_cache;

/* rule.c */
void frame_find_rule_at_call(struct stack_walk *walk, struct frame_place place,
			     struct frame_rule *rule);
void frame_find_rule_anywhere(struct stack_walk *walk, struct frame_place place,
			      const struct frame_cache *cache, struct frame_rule *rule);
void frame_find_rule_at_handler_return(struct stack_walk *walk, struct frame_place place,
				       struct frame_rule *rule);
bool frame_follows_call(struct stack_walk *walk, struct frame_place place);

/* workspace.c */
void frame_give_workspace(struct stack_walk *walk);

/* Find the rule for the walk's frame, with no cache. */
static inline void frame_find_rule(struct stack_walk *walk, unsigned int code,
				   struct frame_rule *rule)
{
	const struct frame_place place = { walk->pc, code };

	if (walk->interrupted)
		frame_find_rule_anywhere(walk, place, &frame_no_cache, rule);
	else
		frame_find_rule_at_call(walk, place, rule);
}

static __always_inline struct frame_value frame_value(enum frame_origin origin, unsigned int reg,
						      s32 offset)
{
	return (struct frame_value){ .origin = origin, .reg = reg, .offset = offset };
}

static __always_inline struct frame_value frame_register(unsigned int reg)
{
	return frame_value(FRAME_REGISTER, reg, 0);
}

static __always_inline bool frame_same_value(struct frame_value a, struct frame_value b)
{
	return a.bits == b.bits;
}

/*
 * The rest is for a stepper that keeps only the registers of struct stack_walk. Zero
 * stands for a value that is not known.
 */
typedef unsigned long frame_reader_t(const struct stack_walk *walk, unsigned long addr);

static inline unsigned long frame_address_of(const struct stack_walk *walk,
					     struct frame_value value)
{
	if (value.reg == FRAME_SP)
		return walk->sp + value.offset;
	if (value.reg == frame_kept_reg(0))
		return walk->fp + value.offset;
	return value.reg == FRAME_RA ? walk->lr : 0;
}

static inline unsigned long frame_resolve(const struct stack_walk *walk, struct frame_value value,
					  frame_reader_t *read)
{
	if (value.origin == FRAME_SLOT)
		return read(walk, frame_address_of(walk, value));
	return value.origin == FRAME_REGISTER ? frame_address_of(walk, value) : 0;
}

/* Move the walk to the caller's frame. */
static __always_inline void frame_apply_rule(struct stack_walk *walk, const struct frame_rule *rule,
					     frame_reader_t *read)
{
	const unsigned long pc = frame_resolve(walk, rule->pc, read);
	const unsigned long sp = frame_resolve(walk, rule->sp, read);
	const unsigned long fp = frame_resolve(walk, rule->kept[0], read);

	/* Like an interrupt, the tracer can come between any function and its return address. */
	walk->interrupted = !frame_same_value(rule->ra, rule->pc);
	walk->lr = walk->interrupted ? frame_resolve(walk, rule->ra, read) : 0;
	if (walk->interrupted)
		walk->being_traced = walk->lr;
	walk->pc = pc;
	walk->sp = sp;
	walk->fp = fp;
}

#endif /* _LINUX_PERF_FRAME_RULE_H */
