// SPDX-License-Identifier: GPL-2.0
/*
 * For libFuzzer: one walk over registers, a stack and code that are all taken from the input.
 * ODD_PC and VARIANTS pick an ISA of the architecture. Any access that is not through the
 * reader is to an address that the host has not mapped, or that its sanitizers guard.
 */
#include <stdlib.h>

#include "code_walk/rule_cache.h"
#include "rules.h"

#ifdef RECORDS
#include "frame_pointer.h"
#endif

#define TEXT		0x100000UL
#define STACK		0x7e000000UL
#define LIMIT		0x7f000000UL
#define FAR_TEXT_BYTES	0x20000
#define DEPTH		6
/* A step of a scan reads eight words, and a candidate in it is decoded three times. */
#define READS_PER_BUDGET	24
#define READS_PER_FRAME		200

struct input {
	u8 walker : 2;
	u8 changing_text : 1;
	u8 big_endian : 1;
	u8 variant : 4;
	u8 budget;
	u8 state;
	u8 pc;
	u8 regs[3];
	u8 stack[24];
	u8 text[];
};

static const struct input *input;
static size_t text_bytes, mapped_bytes;
static unsigned long reads;

/* Most words are to lead somewhere. */
static unsigned long word_for(u8 byte)
{
	static const unsigned long edges[] = { 0, 1, 4096, LIMIT - 4, LIMIT, -4UL, -1U, STACK - 2 };

	if (byte < 192)
		return TEXT + 2 * byte % text_bytes + (ODD_PC ^ (byte % 32 == 31));
	return byte < 248 ? STACK + 4 * (byte - 192) : edges[byte - 248];
}

bool read_memory(unsigned long addr, u32 *word)
{
	if ((addr & 3) || addr >= LIMIT)
		abort();

	reads++;
	if (addr - TEXT < mapped_bytes)
		memcpy(word, input->text + (addr - TEXT) % text_bytes, sizeof(*word));
	else if (addr - STACK >= 4096)
		return false;
	else if (WIDE_SLOTS && (addr & 4))
		*word = 0;
	else
		*word = word_for(input->stack[(addr - STACK) / 4 % sizeof(input->stack)]);
	return true;
}

enum code_text code_walk_confine_to_text(struct code_walk *walk, unsigned long pc)
{
	walk->walk.low = TEXT;
	walk->walk.limit = TEXT + mapped_bytes;
	if (pc - TEXT >= mapped_bytes)
		return CODE_TEXT_NONE;
	return input->changing_text ? CODE_TEXT_CHANGING : CODE_TEXT_FIXED;
}

bool code_walk_text_is_same(const struct code_walk *walk)
{
	return true;
}

bool code_walk_leave_signal(struct code_walk *walk, bool rt)
{
	int err = 0;

	for (unsigned int reg = 0; reg < FRAME_REGS; reg++)
		walk->signal_regs[reg] = code_walk_load(walk, walk->walk.sp + 8 * reg, &err);
	walk->walk.pc = walk->signal_regs[0];
	return !err;
}

unsigned long stack_walk_untrace_user(struct stack_walk *walk)
{
	return 0;
}

static void walk_by_code(struct stack_walk start, struct perf_callchain_entry_ctx *entry)
{
	unsigned long regs[FRAME_REGS], signal_regs[FRAME_REGS];
	static struct code_cache cache;
	static u64 text_id;
	struct code_walk walk = {
		.walk = start, .regs = regs, .signal_regs = signal_regs, .cache = &cache,
		.text_id = text_id += 4, .stack_limit = LIMIT, .first_sp = STACK + 192,
		.code = input->variant & VARIANTS,
		.state = FRAME_HAS_CONDITIONS && ODD_PC ? input->state : 0,
	};

	for (unsigned int reg = 0; reg < FRAME_REGS; reg++)
		regs[reg] = reg == FRAME_SP ? start.sp : reg == FRAME_RA ? start.lr : start.fp;
	walk.code |= ISA_CODE;
	code_walk_callers(&walk, entry);
}

static void walk_by_records(struct stack_walk start, struct perf_callchain_entry_ctx *entry)
{
#ifdef RECORDS
	static struct stack_hint hints[STACK_HINTS];
	struct USER_WALK user = { .walk = start };

	/* They stay from one input to the next, as they do from one process to the next. */
	user.walk.hints = hints;
	RECORDS(&user, entry);
#endif
}

/* As the kernel's own chains do it */
static void find_one_rule(struct stack_walk start)
{
	struct frame_rule rule;

	start.interrupted = input->changing_text;
	frame_find_rule(&start, ISA_CODE | (input->variant & VARIANTS), &rule);
}

/* For what is slow. The fuzzer cannot steer for this, or it would do little else. */
__attribute__((no_sanitize("coverage", "address")))
static bool is_rare(const u8 *data, size_t size)
{
	u32 hash = 0;

	while (size--)
		hash = hash * 31 + *data++;
	return hash % 1021 == 1;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct perf_callchain_entry chain;
	struct perf_callchain_entry_ctx entry = { .entry = &chain, .max_stack = DEPTH };
	struct stack_walk start;
	int budget;

	if (size < sizeof(*input) + sizeof(u32))
		return -1;

	input = (const void *)data;
	is_big_endian = HAS_BIG_ENDIAN && input->big_endian;
	text_bytes = (size - sizeof(*input)) & ~3;
	budget = is_rare(data, size) ? STACK_WALK_BUDGET : input->budget % 128;
	/* The text can repeat for longer than any scan. */
	mapped_bytes = input->state % 16 == 15 ? FAR_TEXT_BYTES : text_bytes;

	start = walk_at(word_for(input->pc), true, 0, LIMIT);
	start.budget = budget;
	start.sp = word_for(input->regs[0] | 192);
	start.fp = word_for(input->regs[1]);
	start.lr = word_for(input->regs[2]);
	chain.nr = 0;
	reads = 0;

	if (input->walker == 0)
		walk_by_records(start, &entry);
	else if (input->walker == 1)
		find_one_rule(start);
	else
		walk_by_code(start, &entry);

	if (entry.nr > DEPTH || entry.nr != chain.nr ||
	    reads > READS_PER_BUDGET * budget + READS_PER_FRAME * (entry.nr + 1))
		abort();
	for (unsigned int frame = 0; frame < chain.nr; frame++) {
		if (chain.ip[frame] >= LIMIT && input->walker == 0)
			abort();
	}
	return 0;
}
