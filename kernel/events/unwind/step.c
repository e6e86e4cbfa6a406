// SPDX-License-Identifier: GPL-2.0
/* The stepper that applies cached rules, for user and kernel code alike. */
#include <linux/container_of.h>

#include "step.h"

/*
 * A sample may keep interrupts off for 40,000 instructions. A frame on the fast path takes some
 * 50, so those frames are not counted. Every other frame is charged what it can cost, in
 * instructions, against INTERRUPT_BUDGET. A walk that uses up the budget leaves the rest to a
 * task.
 */
#define INTERRUPT_BUDGET	16000
#define FRAME_COST		350
#define CHECKSUM_COST		200
/*
 * An interrupted frame costs more: its registers are read from a signal frame, and its checksum
 * covers a whole line.
 */
#define INTERRUPTED_COST	900

/* A walk replays at most this many frames, however often it needs another register. */
#define MAX_REPLAYED		256

/* A program's entry code allocates no more stack than this before it calls. */
#define ENTRY_FRAME_BYTES	40

const struct cached_rule code_walk_bare_rules[] = {
	[FRAME_TYPE_UNKNOWN] = { .base = RULE_BASE_NONE, .rule.type = FRAME_TYPE_UNKNOWN },
	[FRAME_TYPE_EXCEPTION] = { .base = RULE_BASE_NONE, .rule.type = FRAME_TYPE_EXCEPTION },
	[FRAME_TYPE_INVALID] = { .base = RULE_BASE_NONE, .rule.type = FRAME_TYPE_INVALID },
};

static struct code_walk *code_walk_of(struct stack_walk *walk)
{
	return container_of(walk, struct code_walk, frame.walk);
}

static bool stop(struct code_walk *walk, enum code_stop reason, unsigned long needed)
{
	walk->stop = reason;
	walk->needed = needed;
	return false;
}

static bool read_text(void *walk, unsigned long addr, u32 *word)
{
	int err = 0;

	*word = stack_walk_load(addr, ((struct code_walk *)walk)->limit, &err);
	return !err;
}

/* Return the cached rule for @pc, or NULL if there is none or its checksum no longer matches. */
static const struct cached_rule *look_up(struct code_walk *walk, unsigned long pc, bool interrupted)
{
	const struct rule_cache *cache = walk->cache;
	const struct code_range *text = &walk->text;
	const unsigned int extra_reg = walk->frame.extra_reg;
	struct line_entry entry __uninitialized;
	u32 checksum = 0;

	if (!interrupted && (text->flags & RANGE_FIXED) && !extra_reg) {
		const struct cached_rule *rule = rule_cache_find_call(cache, pc + text->bias);

		if (rule)
			return rule;
	}

	if (!rule_cache_find_line(cache, code_line_key(text, pc, interrupted, extra_reg),
				  line_insn(pc), &entry))
		return NULL;
	if ((text->flags & RANGE_CHECKED) &&
	    !code_checksum(&checksum, text, pc, interrupted, entry.evidence, read_text, walk))
		return NULL;
	return checksum == entry.checksum ? &cache->rules[entry.rule] : NULL;
}

/* Set &code_walk.rule for @pc. On failure, record in &code_walk.stop what is missing. */
static bool find_rule(struct code_walk *walk, unsigned long pc, bool interrupted)
{
	const unsigned long addr = code_text_address(pc, interrupted);

	if (unlikely(pc == walk->given_pc && walk->frame.walk.sp == walk->given_sp)) {
		walk->rule = walk->given;
		return true;
	}

	if (addr - walk->text.start >= walk->text.size) {
		const struct code_range *range = code_ranges_find(walk->ranges, addr);

		if (!range)
			return stop(walk, STOP_NEEDS_RANGE, addr);
		/*
		 * The race is harmless: only the flags can change, and a stale range is not
		 * text.
		 */
		walk->text = data_race(*range);
	}
	/* A misaligned address would match the line entry of the instruction below it. */
	if (!(walk->text.flags & RANGE_TEXT) || !frame_is_aligned(pc))
		return stop(walk, STOP_BAD_FRAME, addr);

	walk->budget -= FRAME_COST + (walk->text.flags & RANGE_CHECKED ? CHECKSUM_COST : 0) +
			(interrupted ? INTERRUPTED_COST : 0);
	if (unlikely(walk->budget < 0))
		return stop(walk, STOP_NEEDS_TIME, addr);

	walk->rule = look_up(walk, pc, interrupted);
	return walk->rule || stop(walk, STOP_NEEDS_RULE, addr);
}

/* A frame is accepted once it has a rule, even one that says that it cannot be left. */
static bool accept(struct stack_walk *frame)
{
	struct code_walk *walk = code_walk_of(frame);

	/* Some C libraries start a thread with a return address of zero. */
	if (!frame->pc)
		return stop(walk, STOP_ROOT, 0);
	if (frame->interrupted)
		walk->origin = *frame;

	walk->rule = walk->ops->known_rule(frame->pc, frame->interrupted);
	if (likely(!walk->rule) && !find_rule(walk, frame->pc, frame->interrupted))
		return false;
	return walk->rule->rule.type != FRAME_TYPE_INVALID || stop(walk, STOP_BAD_FRAME, frame->pc);
}

/*
 * Make the stack that contains @addr the one that the walk reads. An address found on a stack
 * can be garbage and point into a device mapping, so only known stacks and ordinary memory
 * qualify.
 */
bool code_walk_choose_stack(struct code_walk *walk, unsigned long addr)
{
	struct code_frame *frame = &walk->frame;
	const struct code_range *range;

	if (walk->has_copy || walk->mm == &init_mm) {
		for (unsigned int i = 0; i < ARRAY_SIZE(frame->stacks); i++) {
			if (addr - frame->stacks[i].start < frame->stacks[i].size) {
				frame->stack = frame->stacks[i];
				return true;
			}
		}
		return stop(walk, walk->has_copy ? STOP_UNREADABLE : STOP_BAD_FRAME, addr);
	}

	if (addr >= walk->limit)
		return stop(walk, STOP_BAD_FRAME, addr);
	range = code_ranges_find(walk->ranges, addr);
	if (!range)
		return stop(walk, STOP_NEEDS_RANGE, addr);
	if (!(READ_ONCE(range->flags) & RANGE_STACK))
		return stop(walk, STOP_BAD_FRAME, addr);

	frame->stack = (struct code_stack){ range->start, range->size, range->start };
	/*
	 * A program's entry code has no prologue, and can wrongly get the rule of the function
	 * next to it. End the stack at the initial sp, so that such a rule cannot find a return
	 * address among the arguments and the auxiliary vector.
	 */
	if (walk->first_sp - range->start < range->size)
		frame->stack.size = walk->first_sp - range->start;
	return true;
}

/* Return the value of @reg in this frame, or zero if the walk does not know it. */
static unsigned long register_value(const struct code_frame *frame, unsigned int reg)
{
	if (reg == FRAME_SP)
		return frame->walk.sp;

	for (unsigned int i = 0; i < FRAME_NR_SAVED; i++) {
		if (reg == frame_saved_reg(i))
			return frame->saved[i];
	}
	if (reg == FRAME_LOADED_SP)
		return frame->loaded_sp;
	if (frame->walk.interrupted)
		return frame->regs[reg];
	return reg == frame->extra_reg ? frame->extra : 0;
}

/* Compute one value of a rule from the frame's registers. Zero means that it is not known. */
static unsigned long evaluate(struct code_frame *frame, struct frame_value value)
{
	unsigned long sum;

	if (value.kind < FRAME_REGISTER)
		return 0;

	sum = register_value(frame, value.reg) + value.offset;
	return value.kind == FRAME_SLOT ? code_read_stack(frame, sum) : sum;
}

/*
 * Check a frame whose rule has %FRAME_RULE_IN_DUMP. In a dump of ARM's registers, the return
 * address lies between the saved sp and PC. The C++ exception unwinder initializes those two to
 * the values that they will have after it returns, and changes at least one of them whenever it
 * overwrites the return address. If they do not match, the real return address is lost.
 */
static bool dump_is_intact(struct code_frame *frame, struct frame_value slot, unsigned long pc,
			   unsigned long sp)
{
	const unsigned long addr = register_value(frame, slot.reg) + slot.offset;

	return frame->walk.interrupted ||
	       (code_read_stack(frame, addr - 4) == sp && code_read_stack(frame, addr + 4) == pc);
}

/* Move @frame to its caller. On failure, its PC, sp and saved registers are unchanged. */
static bool apply_rule(struct code_frame *frame, const struct frame_rule *rule)
{
	const bool is_tracer = FRAME_TRACER_REGS && !frame->extra_reg &&
			       !frame_same_value(rule->extra, rule->pc);
	unsigned long pc, sp, extra = 0, saved[FRAME_NR_SAVED];

	if (unlikely(rule->base.kind))
		frame->loaded_sp = evaluate(frame, rule->base);
	pc = evaluate(frame, rule->pc);
	sp = evaluate(frame, rule->sp);
	for (unsigned int i = 0; i < FRAME_NR_SAVED; i++)
		saved[i] = evaluate(frame, rule->saved[i]);
	if (unlikely(is_tracer || frame->extra_reg))
		extra = evaluate(frame, rule->extra);
	if (unlikely(rule->flags & FRAME_RULE_IN_DUMP) && !dump_is_intact(frame, rule->pc, pc, sp))
		return false;
	if (frame->failed_read)
		return false;

	frame->pc_slot = rule->pc.kind == FRAME_SLOT ?
			 register_value(frame, rule->pc.reg) + rule->pc.offset : 0;
	frame->walk.pc = pc;
	frame->walk.sp = sp;
	frame->extra = extra;
	memcpy(frame->saved, saved, sizeof(saved));

	/*
	 * A tracer is called while the traced function's return address is still in the link
	 * register. So treat that function as an interrupted frame.
	 */
	frame->walk.interrupted = is_tracer;
	if (is_tracer) {
		memset(frame->own_regs, 0, sizeof(frame->own_regs));
		frame->own_regs[FRAME_RA] = extra;
		frame->own_regs[FRAME_SP] = sp;
		frame->regs = frame->own_regs;
		frame->interrupted_mode = 0;
	}
	return true;
}

/*
 * A stack read has failed. If the address is on another stack, switch to that and return true,
 * so that the step is retried. Otherwise record why the walk stops.
 */
static bool change_stack(struct code_walk *walk)
{
	struct code_frame *frame = &walk->frame;
	const unsigned long addr = frame->failed_read;

	if (!IS_ALIGNED(addr, frame_word_size(frame->mode)))
		return stop(walk, STOP_BAD_FRAME, addr);
	if (addr - frame->stack.start < frame->stack.size)
		return stop(walk, walk->has_copy || walk->mm == &init_mm ? STOP_UNREADABLE :
									   STOP_NEEDS_PAGE, addr);

	/*
	 * In the kernel, the function that switches to the interrupt stack has its frame on the
	 * task's stack, so sp need not rise.
	 */
	frame->walk.changed_stack = walk->mm == &init_mm;
	return code_walk_choose_stack(walk, addr);
}

/*
 * Return the register that @rule needs and that the walk has not been tracking, or zero. An
 * interrupted frame has all its registers.
 */
static unsigned int missing_register(const struct code_frame *frame, const struct frame_rule *rule)
{
	const u32 regs = (BIT(rule->pc.reg) | BIT(rule->sp.reg)) & EXTRA_REGS;

	return !frame->walk.interrupted && (regs & ~BIT(frame->extra_reg)) ? __ffs(regs) : 0;
}

/*
 * Assembly can keep its old sp or its return address in any callee-saved register:
 *
 *	mov	r9, sp
 *	bl	rounds
 *	mov	sp, r9
 *
 * Its callees may have saved that register anywhere. So restart from the last interrupted
 * frame, where all registers are known, and replay the steps with rules that track @reg too.
 */
static bool begin_replay(struct code_walk *walk, unsigned int reg)
{
	struct code_frame *frame = &walk->frame;

	if (frame->extra_reg)
		return stop(walk, STOP_UNKNOWN_CODE, 0);

	walk->replay_pc = frame->walk.pc;
	walk->replay_sp = frame->walk.sp;
	walk->given_pc = 0;
	walk->stalled_sp = 0;
	frame->walk = walk->origin;
	code_enter_interrupted(frame, walk->origin.pc, frame->regs);
	frame->extra_reg = reg;
	return stop(walk, STOP_NEEDS_REPLAY, 0);
}

/*
 * Allow a step that has not raised sp. A caller needs no stack of its own if it keeps its
 * return address elsewhere, as MIPS16e's floating-point stubs do in s2. Reject two such steps
 * in a row, so that the walk cannot loop. Also reject a rule based on a frame pointer that
 * happens to give the same sp.
 */
static void allow_stall(struct code_walk *walk, const struct frame_rule *rule, unsigned long old_sp)
{
	if (walk->frame.walk.sp == old_sp && walk->stalled_sp != old_sp &&
	    rule->sp.kind == FRAME_REGISTER && rule->sp.reg == FRAME_SP) {
		walk->stalled_sp = old_sp;
		walk->frame.walk.changed_stack = true;
	}
}

/* A failure leaves the frame as it was, unless that begins a replay. */
static bool step(struct stack_walk *frame)
{
	struct code_walk *walk = code_walk_of(frame);
	const struct frame_rule *rule = &walk->rule->rule;
	const unsigned long old_sp = frame->interrupted ? 0 : frame->sp;
	const unsigned int reg = missing_register(&walk->frame, rule);

	walk->is_stored = true;
	frame->changed_stack = false;
	/*
	 * Nothing above the initial sp is read (see code_walk_choose_stack()), so stop now
	 * rather than fail twice.
	 */
	if (unlikely(frame->sp == walk->first_sp) && !frame->interrupted)
		return stop(walk, STOP_ROOT, 0);
	if (unlikely(reg))
		return begin_replay(walk, reg);

	/* If the first try fails to read another stack, the second is made with that stack. */
	for (unsigned int tries = 0; tries < 2; tries++) {
		walk->stop = STOP_BAD_FRAME;
		walk->frame.failed_read = 0;
		if (rule->type == FRAME_TYPE_CALL ? apply_rule(&walk->frame, rule) :
						    walk->ops->leave(walk, rule->type)) {
			allow_stall(walk, rule, old_sp);
			walk->is_stored = walk->replay_pc;
			if (!walk->replay_pc)
				walk->frame.extra_reg = 0;
			return true;
		}
		if (!walk->frame.failed_read || !change_stack(walk))
			return false;
	}
	return stop(walk, STOP_BAD_FRAME, 0);
}

static bool untrace(struct stack_walk *frame)
{
	struct code_walk *walk = code_walk_of(frame);

	return !frame->interrupted && walk->ops->untrace(walk);
}

/* A slot that cannot be read gives zero, which is in no range of text. */
static __always_inline unsigned long load_or_zero(unsigned long addr, unsigned int size,
						  unsigned long limit)
{
#ifdef stack_walk_load_or_zero
	return stack_walk_load_or_zero(addr, limit);
#else
	int err = 0;

	return code_load(addr, size, limit, &err);
#endif
}

/**
 * struct simple_run - the registers during a run of simple rules
 * @bases: the base registers, indexed by &cached_rule.base: the saved registers, then sp, then a
 *	misaligned value for %RULE_BASE_NONE, which ends the run
 * @rule: how to leave the frame that the run has reached
 * @end: the end of the room in the chain
 * @slot: the address that the last PC has been loaded from
 */
struct simple_run {
	unsigned long bases[RULE_BASE_NONE + 1];
	const struct cached_rule *rule;
	const u64 *end;
	unsigned long slot;
};

static __always_inline void load_saved(struct simple_run *run, const struct cached_rule *rule,
				       unsigned long base, unsigned int size, unsigned long limit)
{
	const unsigned int slots = rule->slots;

#pragma GCC unroll 4
	for (unsigned int i = 0; i < FRAME_NR_SAVED; i++) {
		if (slots & BIT(i))
			run->bases[i] = load_or_zero(base + rule->rule.saved[i].offset, size,
						     limit);
	}
	if (RULES_LOAD_SP && (slots & BIT(RULE_BASE_SP)))
		run->bases[RULE_BASE_SP] = load_or_zero(base + rule->rule.sp.offset, size, limit);
}

/*
 * The fast path. Nearly every frame has a simple rule, and a caller in the same text whose rule
 * is cached. This loop handles only that case, and leaves any other frame to step(). It is
 * inlined into run_simple(), which is kept out of line so that the compiler has nothing else to
 * keep in registers.
 */
static __always_inline u64 *run_simple_rules(struct simple_run *run, const struct code_walk *walk,
					     u64 *next, const unsigned int size)
{
	const unsigned long limit = walk->frame.stack.start + walk->frame.stack.size;
	const struct rule_cache *cache = walk->cache;
	const u32 (*calls)[CALL_WAYS] = cache->calls, set_mask = cache->set_mask;
	const struct code_range text = walk->text;
	const struct cached_rule *rule = run->rule, *rules = cache->rules;
	unsigned long last_slot = run->slot;

	/* Without this, the compiler adds the offsets of these arrays to @cache for each frame. */
	OPTIMIZER_HIDE_VAR(calls);
	OPTIMIZER_HIDE_VAR(rules);
	do {
		const unsigned long base = run->bases[rule->base];
		const unsigned long slot = base + rule->rule.pc.offset;
		unsigned long pc;
		u32 key, caller;

		/*
		 * Rising slots keep the walk moving upwards, and above the start of the stack.
		 * The loads check its end.
		 */
		if (unlikely(slot <= last_slot) || unlikely(base & (size - 1)))
			break;

		pc = load_or_zero(slot, size, limit);
		if (unlikely(pc - text.start >= text.size))
			break;

		key = pc + text.bias;
		if (unlikely(!call_set_find(calls[call_set(set_mask, key)], key, &caller)))
			break;

		*next++ = pc;
		last_slot = slot;
		run->bases[RULE_BASE_SP] = base + rule->rule.sp.offset;
		if (rule->slots)
			load_saved(run, rule, base, size, limit);
		rule = &rules[caller];
	} while (next != run->end);

	run->rule = rule;
	run->slot = last_slot;
	return next;
}

static noinline u64 *run_simple(struct simple_run *run, const struct code_walk *walk, u64 *next)
{
	if (frame_word_size(walk->frame.mode) < sizeof(long))
		return run_simple_rules(run, walk, next, sizeof(u32));
	return run_simple_rules(run, walk, next, sizeof(long));
}

/* The &stack_stepper.store_run callback: set up the fast path, and take over its result. */
static u64 *store_run(struct stack_walk *frame, u64 *first, const u64 *end)
{
	struct code_walk *walk = code_walk_of(frame);
	const struct code_stack *stack = &walk->frame.stack;
	struct simple_run run __uninitialized;
	u64 *next;

	if (walk->rule->base == RULE_BASE_NONE || !(walk->text.flags & RANGE_FIXED) ||
	    walk->has_copy || frame->sp - stack->start >= stack->size)
		return first;

	memcpy(run.bases, walk->frame.saved, sizeof(walk->frame.saved));
	run.bases[RULE_BASE_SP] = frame->sp;
	run.bases[RULE_BASE_NONE] = 1;
	run.rule = walk->rule;
	run.end = end;
	run.slot = max(frame->sp - 1, stack->start + SIMPLE_RULE_REACH);
	next = run_simple(&run, walk, first);
	if (next == first)
		return first;

	memcpy(walk->frame.saved, run.bases, sizeof(walk->frame.saved));
	walk->frame.pc_slot = run.slot;
	walk->rule = run.rule;
	frame->pc = next[-1];
	frame->sp = run.bases[RULE_BASE_SP];
	frame->interrupted = false;
	return next;
}

static const struct stack_stepper rule_stepper = {
	.step = step,
	.accept = accept,
	.untrace = untrace,
	.store_run = store_run,
};

/*
 * Initialize a walk. The caller then has the architecture set the first frame, and stores that
 * frame's PC in the chain itself.
 */
void code_walk_init(struct code_walk *walk, const struct code_walk_ops *ops, struct mm_struct *mm)
{
	walk->frame.walk.graph_index = 0;
	walk->frame.walk.probe = NULL;
	walk->frame.mode = 0;
	walk->frame.interrupted_mode = 0;
	walk->frame.pc_slot = 0;
	walk->ops = ops;
	walk->mm = mm;
	walk->limit = mm == &init_mm ? ULONG_MAX : TASK_SIZE;
	walk->first_sp = mm->start_stack;
	walk->budget = INTERRUPT_BUDGET;
	walk->is_stored = true;
	walk->has_copy = false;
	walk->given_pc = 0;
	walk->stalled_sp = 0;
	walk->replay_pc = 0;
	walk->replayed = 0;
}

/*
 * Step again over the frames that are already in the chain: see begin_replay(). Return true
 * once the walk is back at the frame that has started the replay.
 */
static bool replay(struct code_walk *walk)
{
	struct stack_walk *frame = &walk->frame.walk;

	while (frame->pc != walk->replay_pc || frame->sp != walk->replay_sp) {
		if (++walk->replayed > MAX_REPLAYED)
			return stop(walk, STOP_UNKNOWN_CODE, 0);
		if (!step(frame) || !stack_walk_accept(frame, &rule_stepper))
			return false;
	}
	walk->replay_pc = 0;
	return true;
}

/* Store callers until the walk stops. Call stack_walk_begin_user() first. */
void code_walk_run(struct code_walk *walk, struct perf_callchain_entry_ctx *entry)
{
	struct stack_walk *frame = &walk->frame.walk;
	const unsigned int before = entry->nr;

	guard(rcu)();
	walk->stop = STOP_UNREADABLE;
	walk->cache = rcu_dereference(code_walk_cache);
	if (!walk->cache)
		return;

	walk->ranges = code_ranges_of(walk->mm, walk->owner, walk->cache);
	walk->text.size = 0;
	walk->frame.stack.size = 0;
	code_walk_choose_stack(walk, frame->sp);

	do {
		if (!stack_walk_accept(frame, &rule_stepper) ||
		    (unlikely(walk->replay_pc) && !replay(walk)))
			return;

		walk->stop = STOP_BAD_FRAME;
		if (walk->is_stored || !perf_callchain_store(entry, frame->pc))
			stack_walk_callers(frame, &rule_stepper, entry);
		if (entry->nr != before)
			walk->last_pc = entry->entry->ip[entry->entry->nr - 1];
	} while (unlikely(walk->stop == STOP_NEEDS_REPLAY));

	if (entry->nr >= entry->max_stack || entry->contexts_maxed)
		walk->stop = STOP_MAX_STACK;
	else if (!code_walk_needs_task(walk) &&
		 frame->sp + ENTRY_FRAME_BYTES - walk->first_sp <= 2 * ENTRY_FRAME_BYTES)
		walk->stop = STOP_ROOT;
}

/*
 * Copy a stopped walk, with the registers that it points to, so that it can continue after the
 * sample's pt_regs have gone.
 */
void code_walk_copy(struct code_walk *to, const struct code_walk *from)
{
	*to = *from;
	to->frame.regs = to->frame.own_regs;
	if (from->frame.walk.interrupted || from->mm != &init_mm)
		memcpy(to->frame.own_regs, from->frame.regs, sizeof(to->frame.own_regs));
}
