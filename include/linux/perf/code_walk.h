/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User call chains from the frame rules, for code that has no frame pointers.
 * See Documentation/admin-guide/perf/embedded/code-walk.rst.
 */
#ifndef _LINUX_PERF_CODE_WALK_H
#define _LINUX_PERF_CODE_WALK_H

#include <linux/perf/frame_rule.h>

/* How chains have ended, and how the cache has done. */
enum code_walk_stat {
	CODE_WALK_ROOT,
	CODE_WALK_DEPTH,
	CODE_WALK_BUDGET,
	CODE_WALK_UNREADABLE,
	CODE_WALK_UNKNOWN_CODE,
	CODE_WALK_BAD_FRAME,
	CODE_WALK_FRAMES,
	CODE_WALK_SEARCHES,
	CODE_WALK_STATS,
};

#define CODE_BASE_SP	FRAME_KEPT
#define CODE_BASE_NONE	(FRAME_KEPT + 1)

/**
 * struct code_rule - a frame rule as the cache has it
 * @tag: the text that it is for, and whether the instruction is interrupted or returned to
 * @address: the instruction's, or that of its line if the rule is for several
 * @places: a bit for each place in the line that the rule is for, if it is interrupted
 * @base: the one register that all slots are found from: an index of @kept, or %CODE_BASE_SP.
 *	For any other rule, %CODE_BASE_NONE
 * @slots: with a @base, a bit for each of @kept that is in a slot. Else the
 *	&enum frame_exit
 * @pc: as in &struct frame_rule
 * @sp: likewise
 * @kept: likewise
 */
struct code_rule {
	u64 tag;
	unsigned long address;
	u16 places;
	u8 base;
	u8 slots;
	struct frame_value pc;
	struct frame_value sp;
	struct frame_value kept[FRAME_KEPT];
};

static inline enum frame_exit code_rule_exit(const struct code_rule *rule)
{
	return rule->base < CODE_BASE_NONE ? FRAME_EXIT_RETURN : rule->slots;
}

#define CODE_CACHE_BITS	10
#define CODE_CACHE_SETS	BIT(CODE_CACHE_BITS)
#define CODE_CACHE_WAYS	4

struct code_cache {
	struct code_rule sets[CODE_CACHE_SETS][CODE_CACHE_WAYS];
};

/**
 * struct code_walk - a walk that reads the code
 * @walk: the frame, but for its frame register
 * @kept: the frame's values of the registers that rules keep
 * @regs: all of its registers, if it was interrupted
 * @code: the variant of the ISA, for the decoder
 * @state: more of that, if the frame was interrupted
 * @rule: how to leave the frame
 * @cache: this CPU's, or NULL in a walk that has interrupted another
 * @text_id: changes whenever the text that can be cached does
 * @first_sp: the stack pointer that the program started with
 * @stack_limit: no word of the stack starts here or above
 * @missed_text: text was needed that could not be read
 * @end: why the chain ends. It starts as %CODE_WALK_BAD_FRAME
 * @searches: the number of rules that the cache did not have
 * @spare: a rule that is not in the cache
 * @signal_regs: room for those that a signal has interrupted, which @regs can use too
 */
struct code_walk {
	struct stack_walk walk;
	unsigned long kept[FRAME_KEPT];
	const unsigned long *regs;
	unsigned int code;
	unsigned int state;
	const struct code_rule *rule;
	struct code_cache *cache;
	u64 text_id;
	unsigned long first_sp;
	unsigned long stack_limit;
	bool missed_text;
	enum code_walk_stat end;
	unsigned int searches;
	struct code_rule spare;
	unsigned long *signal_regs;
};

enum code_text {
	CODE_TEXT_NONE,
	CODE_TEXT_FIXED,	/* for as long as the text id is the same */
	CODE_TEXT_CHANGING,	/* or not known to be fixed */
};

/* code_stepper.c */
void code_walk_callers(struct code_walk *walk, struct perf_callchain_entry_ctx *entry);

/* user_text.c */
enum code_text code_walk_confine_to_text(struct code_walk *walk, unsigned long pc);
bool code_walk_text_is_same(const struct code_walk *walk);

/*
 * The architecture's part. The first fills in pc, @regs, @code and @state, or says that the
 * registers cannot be trusted. The second fills in pc, @signal_regs and @state from the
 * signal frame at sp.
 */
bool code_walk_start(struct code_walk *walk, const struct pt_regs *regs);
bool code_walk_leave_signal(struct code_walk *walk, bool rt);

/* code_walk.c. Stores the callers of the PC in @regs, unless it is switched off. */
#ifdef CONFIG_PERF_CODE_WALK
bool code_walk_user(struct perf_callchain_entry_ctx *entry, const struct pt_regs *regs);
#else
static inline bool code_walk_user(struct perf_callchain_entry_ctx *entry,
				  const struct pt_regs *regs)
{
	return false;
}
#endif

/* Read a saved register. A failure sets *@err. */
static __always_inline unsigned long code_walk_load(const struct code_walk *walk,
						    unsigned long addr, int *err)
{
	const unsigned int size = frame_word_size(walk->code);

	if (unlikely(addr & (size - 1))) {
		*err = -EFAULT;
		return 0;
	}
#if BITS_PER_LONG == 64
	if (size == 8)
		return stack_walk_load_long(addr, walk->stack_limit, err);
#endif
	return stack_walk_load(addr, walk->stack_limit, err);
}

/* Read one of @size bytes from an aligned address. A failure gives zero. */
static __always_inline unsigned long code_walk_peek(unsigned long addr, unsigned int size,
						    unsigned long limit)
{
#ifdef stack_walk_load_or_zero
	return stack_walk_load_or_zero(addr, limit);
#else
	int err = 0;

#if BITS_PER_LONG == 64
	if (size == 8)
		return stack_walk_load_long(addr, limit, &err);
#endif
	return stack_walk_load(addr, limit, &err);
#endif
}

#endif /* _LINUX_PERF_CODE_WALK_H */
