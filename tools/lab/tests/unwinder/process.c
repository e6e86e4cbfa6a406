// SPDX-License-Identifier: GPL-2.0
/* Stands in for the parts of the unwinder that need a real process, or a real CPU. */
#include "process.h"
#include "rules.h"
#include "unwind/user.h"

struct process process;
struct mm_struct init_mm;
struct rule_cache *code_walk_cache;

static struct mm_struct mm = { .start_code = TEXT, .brk = STACK };
struct task_struct *current = &(struct task_struct){ &mm };

static struct code_ranges table;
static struct code_range text;

void process_map_text(unsigned long size, u32 flags)
{
	static u32 next_key;

	if (!code_walk_cache || rule_cache_is_full(code_walk_cache) || next_key > INT32_MAX) {
		free(code_walk_cache);
		code_walk_cache = rule_cache_alloc();
		next_key = TEXT;
	}

	/* Checked text keeps its keys, whatever is put there. */
	text = (struct code_range){ TEXT, size, flags == RANGE_FIXED ? next_key - TEXT : 0, flags };
	next_key += (size | (PAGE_SIZE - 1)) + 1 + PAGE_SIZE;
	table.generation = code_walk_cache->generation;
	mm.end_code = TEXT + size;
	mm.perf_code_ranges = &table;
}

const struct code_range *code_ranges_find(const struct code_ranges *ranges, unsigned long addr)
{
	static const struct code_range stack = { STACK, STACK_BYTES, .flags = RANGE_STACK };
	static struct code_range gap;

	gap = (struct code_range){ addr, 1 };
	return addr - TEXT < text.size ? &text : addr - STACK < stack.size ? &stack : &gap;
}

/* Every range is known from the start. */
bool code_ranges_add(struct mm_struct *mm, struct code_owner owner, unsigned long addr)
{
	abort();
}

/* That waits for the next text. */
void code_ranges_renew_full_cache(void)
{
}

bool code_learner_read_text(struct frame_text *text, unsigned long addr)
{
	return move_window(text, addr);
}

bool stack_walk_can_read_user(void)
{
	return true;
}

unsigned long stack_walk_begin_user(void)
{
	return 0;
}

void stack_walk_end_user(unsigned long access)
{
}

bool stack_walk_untrace_user(struct stack_walk *walk)
{
	if (walk->pc != TRAMPOLINE)
		return false;

	walk->pc = process.probed_return;
	return true;
}

bool arch_code_walk_start_user(struct code_frame *frame, struct pt_regs *regs)
{
	frame->mode = regs->mode;
	frame->interrupted_mode = regs->interrupted_mode;
	code_enter_interrupted(frame, regs->pc, regs->regs);
	return true;
}

/* The registers are at sp, and the first stands for the PC. */
bool arch_code_walk_leave_signal(struct code_frame *frame, bool rt)
{
	for (unsigned int reg = 0; reg < FRAME_REGS; reg++)
		frame->own_regs[reg] = code_read_stack(frame, frame->walk.sp + 8 * reg);
	if (frame->failed_read)
		return false;

	code_enter_interrupted(frame, frame->own_regs[0], frame->own_regs);
	return true;
}

void process_walk(struct pt_regs *regs, struct perf_callchain_entry_ctx *entry)
{
	struct code_learner *learner = code_learner_get();
	struct code_walk walk, later;

	mm.start_stack = process.first_sp;
	user_walk_begin(&walk, regs);
	table.owner = walk.owner;
	code_walk_run(&walk, entry);
	process.frames_at_once = entry->nr;

	code_walk_copy(&later, &walk);
	learner->learns_ahead = process.cannot_wait;
	if (code_walk_needs_task(&later))
		code_learner_finish(learner, &later, entry);
	process.searches = learner->searches;
	process.stop = later.stop;
	code_learner_put(learner);
}
