/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stack walker behind perf's call chains.
 *
 * One loop owns depth, progress and the tracers' fix-ups. A stepper turns a
 * frame into its caller's. It sees memory only through stack_walk_load() and
 * calls nothing else in the kernel, so that it also builds on a host for tests.
 * See Documentation/admin-guide/perf/embedded/call-chains.rst.
 */
#ifndef _LINUX_PERF_STACK_WALK_H
#define _LINUX_PERF_STACK_WALK_H

#include <linux/perf_event.h>
#include <linux/types.h>

#include <asm/stack_walk.h>

/* Instructions that the steppers may examine for one chain. */
#define STACK_WALK_BUDGET	16384
#define STACK_HINTS		2048

struct frame_workspace;

/**
 * struct stack_hint - what a search of the code before an address has found
 * @pc: the address
 * @code: the word of code that ends there
 * @witness: the word of code that settled the search
 * @distance: @pc less the address of the witness
 * @rule: the stepper's conclusion
 * @after_call: the instruction before @pc is a call
 * @fixed: instead of those, a conclusion about text that is never replaced
 *
 * Nothing invalidates a hint. In other text it holds only while both words read the same.
 */
struct stack_hint {
	unsigned long pc;
	union {
		struct {
			u32 code;
			u32 witness;
			s16 distance;
			u8 rule;
			bool after_call;
		};
		u32 fixed[3];
	};
};

/**
 * struct stack_walk - one walk, at one frame
 * @pc: where the frame's function will go on
 * @sp: no part of this frame or its callers lies below this address
 * @fp: the frame register
 * @rule: the stepper's note of how to leave the frame
 * @lr: the link register, if @interrupted
 * @interrupted: @pc can be any instruction, instead of a return address
 * @changed_stack: the last step moved to another stack, or for another reason need not raise sp
 * @has_landing_pads: the code can have parts that only an exception leads to
 * @budget: what is left of %STACK_WALK_BUDGET
 * @low: the first address that may be read
 * @limit: no word that starts here or above may be
 * @memory: this CPU's, of which stack_walk_reserve() gives out parts
 * @nesting: how many walks this one has interrupted
 * @hints: this CPU's table, or NULL in a walk that has interrupted another
 * @workspace: for searches of the code, or NULL in a walk that has interrupted two others
 * @read_hidden: reads text that a breakpoint covers, or that is not in the page tables
 * @hidden_page: a page whose text is to be read in that way
 * @text_start: start of the program's own text, in a user walk
 * @text_end: its end
 * @mmap_start: where other text can start
 * @access: for stack_walk_close_user()
 * @irq_stack: where this CPU's starts, if a kernel walk by frame rules has one
 * @graph_key: where the graph tracer has filed @pc, if that is its trampoline
 * @graph_index: progress through the graph tracer's return addresses
 * @being_traced: the return address of a function that is calling the graph tracer
 * @probe: progress through those of the return probes
 */
struct stack_walk {
	unsigned long pc;
	unsigned long sp;
	unsigned long fp;
	unsigned int rule;
	unsigned long lr;
	bool interrupted;
	bool changed_stack;
	bool has_landing_pads;
	int budget;
	unsigned long low;
	unsigned long limit;
	void *memory;
	unsigned int nesting;
	struct stack_hint *hints;
	struct frame_workspace *workspace;
	bool (*read_hidden)(struct stack_walk *walk, unsigned long addr, u32 *word);
	unsigned long hidden_page;
	unsigned long text_start;
	unsigned long text_end;
	unsigned long mmap_start;
	unsigned long access;
	unsigned long irq_stack;
	unsigned long graph_key;
	int graph_index;
	unsigned long being_traced;
	void *probe;
};

/* The first members of struct stack_walk, to be held in registers. */
struct known_frame {
	unsigned long pc;
	unsigned long sp;
	unsigned long fp;
	unsigned int rule;
};

/**
 * struct stack_stepper - an architecture's part in a walk
 * @step: moves to the caller's frame, or fails to end the chain
 * @accept: says whether the new pc is one that a caller can be at
 * @untrace: optional, replaces a tracer's trampoline in pc with the address that it
 *	stands for and returns the one to report, or returns zero
 * @store_known: optional, goes on for as long as it has met the frames before, and
 *	stores them. The others then get their turn
 */
struct stack_stepper {
	bool (*step)(struct stack_walk *walk);
	bool (*accept)(struct stack_walk *walk);
	unsigned long (*untrace)(struct stack_walk *walk);
	void (*store_known)(struct stack_walk *walk, struct perf_callchain_entry_ctx *entry);
};

/* Each CPU has memory for as long as it has call chain buffers. It starts as zeros. */
size_t stack_walk_reserve(size_t bytes);

/* A walk runs with page faults off, between a successful begin and its end. */
bool stack_walk_begin_user(struct stack_walk *walk);
void stack_walk_end_user(struct stack_walk *walk);
void stack_walk_begin_kernel(struct stack_walk *walk);
void stack_walk_end_kernel(struct stack_walk *walk);

unsigned long stack_walk_untrace_user(struct stack_walk *walk);
unsigned long stack_walk_untrace_kernel(struct stack_walk *walk, unsigned long graph_key,
					unsigned long probe_key);
bool stack_walk_confine_to_text(struct stack_walk *walk, unsigned long pc);

/* Read an aligned word. Failure is normal. */
static __always_inline bool stack_walk_read(const struct stack_walk *walk,
					    unsigned long addr, u32 *word)
{
	int err = 0;

	if (unlikely(addr < walk->low || addr >= walk->limit))
		return false;

	*word = stack_walk_load(addr, walk->limit, &err);
	return !err;
}

/*
 * For a pc in text that is not in the page tables: is it the program's or, once a
 * frame has shown how the code is @built, where a library can be?
 */
static inline bool stack_walk_may_be_text(const struct stack_walk *walk, bool built)
{
	if (walk->pc > walk->text_start && walk->pc <= walk->text_end + 1)
		return true;

	return built && walk->pc > walk->mmap_start && walk->pc < walk->limit;
}

/* The first of the two places for a hint about @pc, which holds the newer. */
static __always_inline unsigned int stack_hint_index(unsigned long pc)
{
	return ((pc ^ pc >> 11) >> 1) & (STACK_HINTS - 2);
}

static __always_inline const struct stack_hint *stack_hint_find(const struct stack_hint *hints,
								unsigned long pc)
{
	const struct stack_hint *hint = &hints[stack_hint_index(pc)];

	if (unlikely(hint->pc != pc) && (++hint)->pc != pc)
		return NULL;
	return hint;
}

static inline void stack_walk_keep_hint(const struct stack_walk *walk,
					const struct stack_hint *hint)
{
	struct stack_hint *pair;

	if (!walk->hints)
		return;

	pair = &walk->hints[stack_hint_index(hint->pc)];
	if (pair[0].pc != hint->pc)
		pair[1] = pair[0];
	pair[0] = *hint;
}

/* A step and the check of its result in one, where hints settle both. It reads below @limit. */
typedef bool stack_hinted_step_t(const struct stack_hint *hints, unsigned long limit,
				 const struct known_frame *frame, struct known_frame *caller);

/* For &stack_stepper.store_known. */
static __always_inline void stack_walk_store_hinted(struct stack_walk *walk,
						    stack_hinted_step_t *step,
						    struct perf_callchain_entry_ctx *entry)
{
	struct known_frame frame = { walk->pc, walk->sp, walk->fp, walk->rule }, caller;
	u64 *first = &entry->entry->ip[entry->entry->nr], *next = first;
	const u64 *end = first + (entry->max_stack - entry->nr);
	const struct stack_hint *hints = walk->hints;
	const unsigned long limit = walk->limit;

	if (!hints)
		return;

	while (next < end && step(hints, limit, &frame, &caller) && caller.sp > frame.sp) {
		frame = caller;
		*next++ = frame.pc;
	}

	entry->entry->nr += next - first;
	entry->nr += next - first;
	walk->pc = frame.pc;
	walk->sp = frame.sp;
	walk->fp = frame.fp;
	walk->rule = frame.rule;
}

/* Store the callers of the walk's frame. A constant @stepper is inlined. */
static __always_inline void stack_walk_callers(struct stack_walk *walk,
					       const struct stack_stepper *stepper,
					       struct perf_callchain_entry_ctx *entry)
{
	for (;;) {
		/* Only an interrupted function can have no stack of its own. */
		unsigned long lowest_sp = walk->sp + !walk->interrupted, shown = 0;

		if (!stepper->step(walk))
			return;
		if (unlikely(walk->sp < lowest_sp) && !walk->changed_stack)
			return;

		if (unlikely(!stepper->accept(walk))) {
			shown = stepper->untrace ? stepper->untrace(walk) : 0;
			if (!shown || !stepper->accept(walk))
				return;
		}
		if (perf_callchain_store(entry, shown ?: walk->pc))
			return;

		if (stepper->store_known)
			stepper->store_known(walk, entry);
	}
}

#endif /* _LINUX_PERF_STACK_WALK_H */
