// SPDX-License-Identifier: GPL-2.0
/*
 * mips_probe TEXT BASE CODE big|little: for each instruction that can be interrupted and each
 * return address, prints where the rule has the caller's sp, pc and s8.
 */
#include <endian.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "frame_rule.h"

static u32 text[1 << 22];
static unsigned long base, words;
static unsigned int code;

bool read_memory(unsigned long addr, u32 *word)
{
	*word = text[(addr - base) / 4];
	return true;
}

u32 mips_probed_word(unsigned long pc, u32 word)
{
	return word;
}

static void print_rule(unsigned long pc, bool interrupted)
{
	static const char *const origins[] = { "?", "sp", "fp", "ra", "at", "*sp", "*fp" };
	struct stack_walk walk = {
		.pc = pc, .interrupted = interrupted, .budget = STACK_WALK_BUDGET,
		.low = base, .limit = base + 4 * words,
	};
	struct mips_rule rule;

	printf("%lx %s", pc, interrupted ? "sample" : "call");
	if (mips_find_rule(&walk, code, &rule) && !rule.from_exception)
		printf(" %s %d %s %d %s %d", origins[rule.sp.origin], rule.sp.offset,
		       origins[rule.pc.origin], rule.pc.offset,
		       origins[rule.fp.origin], rule.fp.offset);
	printf("\n");
}

int main(int argc, char **argv)
{
	FILE *file = argc == 5 ? fopen(argv[1], "rb") : NULL;

	if (!file)
		errx(2, "usage: mips_probe TEXT BASE CODE big|little");
	words = fread(text, 4, sizeof(text) / 4 - 1, file);
	fclose(file);
	base = strtoul(argv[2], NULL, 0);
	code = atoi(argv[3]);
	for (unsigned long i = 0; i < words; i++)
		text[i] = argv[4][0] == 'b' ? be32toh(text[i]) : le32toh(text[i]);

	for (unsigned long i = 2; i < words; i++) {
		struct mips_insn insn, slot, before[2];
		unsigned long pc = base + 4 * i;
		bool mcount = false;

		mips_decode(text[i], pc, code, &insn);
		mips_decode(text[i + 1], pc + 4, code, &slot);
		for (int back = 0; back < 2; back++) {
			mips_decode(text[i - 1 - back], 0, code, &before[back]);
			mcount |= before[back].reg == MIPS_GPR_AT &&
				  before[back].base == MIPS_GPR_RA;
		}

		/*
		 * Nops are padding. CFI can run ahead of a delay slot that changes the
		 * frame, and can claim a frame at a bare return after an asm goto.
		 */
		if (text[i] && !(insn.slot && slot.reg >= MIPS_GPR_SP) &&
		    !(insn.op == MIPS_OP_JUMP_REGISTER && insn.base == MIPS_GPR_RA && !text[i + 1]))
			print_rule(pc, true);
		i += !!insn.slot;
		if (insn.op == MIPS_OP_CALL && !mcount)
			print_rule(base + 4 * i + 4, false);
	}
	return 0;
}
