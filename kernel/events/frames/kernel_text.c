// SPDX-License-Identifier: GPL-2.0
/* Rules for the kernel's own text, which can be kept, and which probes can disguise. */
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/perf/frame_rule.h>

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

/* In place of stack_walk_begin_kernel(). */
void frame_begin_kernel_walk(struct stack_walk *walk)
{
	stack_walk_begin_kernel(walk);
	frame_give_workspace(walk);
	walk->read_hidden = read_under_probe;
}

/* What a hint keeps of a rule. With no @pc, the code returns from an exception. */
struct kept_rule {
	struct frame_value pc, sp, fp;
};

static_assert(sizeof(struct kept_rule) == sizeof_field(struct stack_hint, fixed));

/* An instruction has one rule when it is returned to, and another when it is interrupted. */
static unsigned long hint_key(const struct stack_walk *walk)
{
	return walk->pc | walk->interrupted;
}

static const struct stack_hint *find_hint(const struct stack_walk *walk)
{
	if (!walk->hints || !walk->pc || (walk->pc & (frame_insn_step(0) - 1)))
		return NULL;
	return stack_hint_find(walk->hints, hint_key(walk));
}

bool frame_has_kernel_rule(const struct stack_walk *walk)
{
	return find_hint(walk);
}

void frame_find_kernel_rule(struct stack_walk *walk, unsigned int code, struct frame_rule *rule)
{
	const struct stack_hint *known = find_hint(walk);
	struct stack_hint hint = { .pc = hint_key(walk) };
	struct kept_rule kept = {};

	if (known) {
		memcpy(&kept, known->fixed, sizeof(kept));
		rule->exit = kept.pc.origin ? FRAME_EXIT_RETURN : FRAME_EXIT_EXCEPTION;
		rule->pc = kept.pc;
		rule->ra = kept.pc;
		rule->sp = kept.sp;
		rule->kept[0] = kept.fp;
		return;
	}

	rule->exit = FRAME_EXIT_UNKNOWN;
	if (stack_walk_confine_to_text(walk, walk->pc))
		frame_find_rule(walk, code, rule);

	/* Probes and tracers change no rule, but one module can take another's place. */
	if (!is_kernel_text(walk->pc) || walk->budget < 0)
		return;
	if (rule->exit == FRAME_EXIT_RETURN && frame_same_value(rule->ra, rule->pc))
		kept = (struct kept_rule){ rule->pc, rule->sp, rule->kept[0] };
	else if (rule->exit != FRAME_EXIT_EXCEPTION)
		return;

	memcpy(hint.fixed, &kept, sizeof(kept));
	stack_walk_keep_hint(walk, &hint);
}
