// SPDX-License-Identifier: GPL-2.0
/* Rules for the kernel's own text, which can be kept, and which probes can disguise. */
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/perf/frame_kernel.h>

static bool read_under_probe(struct stack_walk *walk, unsigned long addr, u32 *word)
{
	const unsigned int step = frame_insn_step(addr);

	if (!stack_walk_read(walk, addr, word))
		return false;

	for (unsigned int offset = 0; offset < sizeof(*word); offset += step) {
		const struct kprobe *probe = get_kprobe((void *)addr + offset);

		if (probe)
			memcpy((void *)word + offset, &probe->opcode, step);
	}
	return true;
}

/* In place of stack_walk_begin_kernel(). An interrupt stack is as large as a task's. */
void frame_begin_kernel_walk(struct stack_walk *walk, unsigned long irq_stack)
{
	stack_walk_begin_kernel(walk);
	frame_give_workspace(walk);
	walk->read_hidden = read_under_probe;
	walk->irq_stack = irq_stack;
}

/* What a hint keeps of a rule. With no @pc, the code returns from an exception. */
struct kept_rule {
	struct frame_value pc, sp, fp;
};

static_assert(sizeof(struct kept_rule) == sizeof_field(struct stack_hint, fixed));

/* An instruction has one rule when it is returned to, and another when it is interrupted. */
static __always_inline const struct kept_rule *find_kept(const struct stack_walk *walk,
							 unsigned long pc, bool interrupted)
{
	const struct stack_hint *hint;

	if (!walk->hints || !pc || (pc & (frame_insn_step(0) - 1)))
		return NULL;

	hint = stack_hint_find(walk->hints, pc | interrupted);
	return hint ? (const void *)hint->fixed : NULL;
}

bool frame_has_kernel_rule(const struct stack_walk *walk)
{
	return find_kept(walk, walk->pc, walk->interrupted);
}

static bool expand(const struct kept_rule *kept, struct frame_rule *rule)
{
	if (!kept)
		return false;

	rule->exit = kept->pc.origin ? FRAME_EXIT_RETURN : FRAME_EXIT_EXCEPTION;
	rule->pc = kept->pc;
	rule->ra = kept->pc;
	rule->sp = kept->sp;
	for (unsigned int index = 0; index < FRAME_KEPT; index++)
		rule->kept[index] = index ? (struct frame_value){} : kept->fp;
	return true;
}

static void keep(const struct stack_walk *walk, unsigned long pc, bool interrupted,
		 const struct frame_rule *rule)
{
	struct stack_hint hint = { .pc = pc | interrupted };
	struct kept_rule *kept = (void *)hint.fixed;

	/* Probes and tracers change no rule, but one module can take another's place. */
	if (!is_kernel_text(pc) || walk->budget < 0)
		return;

	if (rule->exit == FRAME_EXIT_RETURN && frame_same_value(rule->ra, rule->pc))
		*kept = (struct kept_rule){ rule->pc, rule->sp, rule->kept[0] };
	else if (rule->exit == FRAME_EXIT_EXCEPTION)
		*kept = (struct kept_rule){};
	else
		return;
	stack_walk_keep_hint(walk, &hint);
}

static void find_at_call(struct stack_walk *walk, struct frame_place place, struct frame_rule *rule)
{
	if (!expand(find_kept(walk, place.pc, false), rule)) {
		frame_find_rule_at_call(walk, place, rule);
		keep(walk, place.pc, false, rule);
	}
}

static bool recall_interrupted(struct stack_walk *walk, unsigned long pc, struct frame_rule *rule)
{
	return expand(find_kept(walk, pc, true), rule) && rule->exit == FRAME_EXIT_RETURN;
}

void frame_find_kernel_rule(struct stack_walk *walk, unsigned int code, struct frame_rule *rule)
{
	static const struct frame_cache cache = { find_at_call, recall_interrupted };
	const struct frame_place place = { walk->pc, code };

	if (expand(find_kept(walk, place.pc, walk->interrupted), rule))
		return;

	if (!stack_walk_confine_to_text(walk, place.pc)) {
		rule->exit = FRAME_EXIT_UNKNOWN;
	} else if (walk->interrupted) {
		frame_find_rule_anywhere(walk, place, &cache, rule);
		keep(walk, place.pc, true, rule);
	} else {
		find_at_call(walk, place, rule);
	}
}

static __always_inline bool is_slot_off_sp(struct frame_value value)
{
	return value.origin == FRAME_SLOT && value.reg == FRAME_SP;
}

/* For &stack_stepper.store_known. No trampoline has a rule, so this stops short of one. */
void frame_store_known_kernel(struct stack_walk *walk, struct perf_callchain_entry_ctx *entry)
{
	const struct kept_rule *rule = walk->interrupted ? NULL : find_kept(walk, walk->pc, false);

	while (rule && is_slot_off_sp(rule->pc) && rule->sp.reg == FRAME_SP) {
		const unsigned long pc = frame_read_stack(walk, walk->sp + rule->pc.offset);
		const struct kept_rule *caller = find_kept(walk, pc, false);

		if (!caller || rule->sp.origin != FRAME_REGISTER || rule->sp.offset <= 0 ||
		    perf_callchain_store(entry, pc))
			return;

		walk->fp = frame_resolve(walk, rule->fp, frame_read_stack);
		walk->sp += rule->sp.offset;
		walk->pc = pc;
		rule = caller;
	}
}
