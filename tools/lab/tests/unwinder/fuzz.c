// SPDX-License-Identifier: GPL-2.0
/*
 * For libFuzzer: one walk over registers, a stack and code that are all taken from the input.
 * ODD_PC and VARIANTS pick an ISA of the architecture. Any access that is not through the
 * reader is to an address that the host has not mapped, or that its sanitizers guard.
 */
#include "process.h"

#define FAR_TEXT_BYTES	0x20000
#define DEPTH		6
/* Whatever the code, this is all that a frame may cost with interrupts off. */
#define READS_PER_FRAME	120

enum walker { BY_RECORDS, BY_RULES_AND_AHEAD };

struct input {
	u8 walker : 2;
	u8 checked_text : 1;
	u8 big_endian : 1;
	u8 variant : 4;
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
	static const unsigned long edges[] = {
		0, 1, TRAMPOLINE, TASK_SIZE - 4, TASK_SIZE, -4UL, -1U, STACK - 2,
	};

	if (byte < 192)
		return TEXT + 2 * byte % text_bytes + (ODD_PC ^ (byte % 32 == 31));
	return byte < 248 ? STACK + 4 * (byte - 192) : edges[byte - 248];
}

bool read_memory(unsigned long addr, u32 *word)
{
	if ((addr & 3) || addr >= TASK_SIZE)
		abort();

	reads++;
	if (addr - TEXT < mapped_bytes)
		memcpy(word, input->text + (addr - TEXT) % text_bytes, sizeof(*word));
	else if (addr - STACK >= STACK_BYTES)
		return false;
	else if (frame_word_size(ISA_MODE) == 8 && (addr & 4))
		*word = 0;
	else
		*word = word_for(input->stack[(addr - STACK) / 4 % sizeof(input->stack)]);
	return true;
}

static void walk(const struct pt_regs *start, struct perf_callchain_entry *chain)
{
	struct perf_callchain_entry_ctx entry = { .entry = chain, .max_stack = DEPTH };
	struct pt_regs regs = *start;

	chain->nr = 0;
	reads = 0;
	if (input->walker == BY_RECORDS)
		stack_walk_frame_pointers(&(struct frame_pointer_regs){
			regs.pc, regs.regs[FRAME_SP], regs.regs[FRAME_RA],
			{ regs.regs[0], regs.regs[0] } }, &entry);
	else
		process_walk(&regs, &entry);

	if (entry.nr > DEPTH || entry.nr != chain->nr)
		abort();
}

/* For what is slow. The fuzzer cannot steer for this, or it would do little else. */
__attribute__((no_sanitize("coverage", "address")))
static bool is_rare(const u8 *data, size_t size)
{
	u32 hash = 0;

	while (size--)
		hash = hash * 31 + *data++;
	return hash % 61 == 1;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct perf_callchain_entry first, second;
	struct pt_regs regs;

	if (size < sizeof(*input) + sizeof(u32))
		return -1;

	input = (const void *)data;
	is_big_endian = HAS_BIG_ENDIAN && input->big_endian;
	text_bytes = (size - sizeof(*input)) & ~3;
	/* The text can repeat for longer than any scan. */
	mapped_bytes = input->state % 16 == 15 && is_rare(data, size) ? FAR_TEXT_BYTES : text_bytes;
	process_map_text(mapped_bytes, input->checked_text ? RANGE_CHECKED : RANGE_FIXED);
	process = (struct process){
		.first_sp = STACK + 192,
		.probed_return = word_for(input->stack[0]),
		.cannot_wait = input->walker == BY_RULES_AND_AHEAD,
	};

	for (unsigned int reg = 0; reg < FRAME_REGS; reg++)
		regs.regs[reg] = word_for(input->regs[1]);
	regs.regs[FRAME_SP] = word_for(input->regs[0] | 192);
	regs.regs[FRAME_RA] = word_for(input->regs[2]);
	regs.pc = word_for(input->pc);
	regs.mode = ISA_MODE | (input->variant & VARIANTS);
	regs.interrupted_mode = FRAME_HAS_CONDITIONS && ODD_PC ? input->state : 0;

	/* The second walk has the rules that the first has left in the cache. */
	walk(&regs, &first);
	walk(&regs, &second);
	if (!process.searches && reads > READS_PER_FRAME * (second.nr + 1))
		abort();
	return 0;
}
