// SPDX-License-Identifier: GPL-2.0
/*
 * For libFuzzer: the x86-64 walker on three stacks whose words and links come from the input.
 * It reads them directly, so the sanitizer is the judge of where it reads.
 */
#define STACKS		3
#define WORDS		48
#define TRAMPOLINE	0x1234

/* These words need not be aligned. */
#undef READ_ONCE_NOCHECK
#define READ_ONCE_NOCHECK(x)		({ typeof(x) __word; memcpy(&__word, &(x), 8); __word; })
#define SEGMENT_RPL_MASK		3
#define CONFIG_RETHOOK			1
#define task_pt_regs(task)		((void *)(task) ?: stacks[STACK_TYPE_TASK] + WORDS - 4)
#define is_rethook_trampoline(pc)	((pc) == TRAMPOLINE)
#define is_kernel_text(pc)		((pc) > 8)
#define __kernel_text_address(pc)	((pc) == 8)
#define unwind_recover_ret_addr(state, pc, slot)	((void)(state), *(char *)(slot) + (pc))

enum { STACK_TYPE_TASK };

struct pt_regs {
	unsigned long bp, ip, csx, sp;
};

struct stack_info {
	int type;
	unsigned long *begin, *end, *next_sp;
};

struct unwind_state {
	struct stack_info stack_info;
	unsigned long stack_mask;
	void *task;
};

struct task_struct *current;
static unsigned long *stacks[STACKS];

static bool on_stack(const struct stack_info *info, void *addr, size_t size)
{
	return addr >= (void *)info->begin && addr < (void *)info->end &&
	       addr + size <= (void *)info->end;
}

static int get_stack_info(unsigned long *sp, void *task, struct stack_info *info, void *unused)
{
	for (info->type = 0; info->type < STACKS; info->type++) {
		info->begin = stacks[info->type];
		info->end = info->begin + WORDS;
		info->next_sp = info->type ? (unsigned long *)info->end[-1] : NULL;
		if (on_stack(info, sp, 1))
			return 0;
	}
	return -EINVAL;
}

#include "frame_pointer.c"

static unsigned long word_for(u8 byte)
{
	static const unsigned long edges[] = { 0, 1, 3, 8, TRAMPOLINE, -1UL, -8UL, -16UL };
	const unsigned int place = byte / 2;

	if (byte >= 248)
		return edges[byte - 248];
	return (unsigned long)(stacks[place % STACKS] + 8 + place / STACKS) + byte % 2;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct perf_callchain_entry chain = {};
	struct perf_callchain_entry_ctx entry = { .entry = &chain, .max_stack = MAX_FRAMES };
	struct pt_regs regs;

	if (size < 3)
		return -1;

	for (unsigned int stack = 0; stack < STACKS; stack++)
		stacks[stack] = stacks[stack] ?: malloc(WORDS * sizeof(long));
	for (unsigned int word = 0; word < STACKS * WORDS; word++)
		stacks[word / WORDS][word % WORDS] = word_for(data[(word + 2) % size]);

	regs = (struct pt_regs){ .sp = word_for(data[0]), .bp = word_for(data[1]) };
	x86_walk_kernel_frames(&entry, &regs, true);

	/* No word is part of two frames. */
	if (chain.nr > 1 + STACKS * WORDS / 2)
		abort();
	return 0;
}
