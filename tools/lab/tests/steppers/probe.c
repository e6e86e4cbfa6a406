// SPDX-License-Identifier: GPL-2.0
/*
 * probe IMAGE BASE: for each address on standard input, say where the stepper
 * finds the return address and the caller's frame register if that instruction
 * is interrupted, and which record it assumes when a call returns there.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "frame_pointer.c"

#define STACK		0xb0000000
#define FP		(STACK + 0x1000)
#define LR		0x50000000
#define MOVED		0x100000

static u32 image[1 << 20];
static unsigned long base, words;
static bool thumb;

/* A word on the stack points a fixed way up, so a result shows where it came from. */
bool read_memory(unsigned long addr, u32 *word)
{
	if (addr >= STACK)
		*word = (addr + MOVED) | thumb;
	else if ((addr - base) / 4 < words)
		*word = image[(addr - base) / 4];
	else
		return false;
	return true;
}

unsigned long stack_walk_untrace_user(struct stack_walk *walk)
{
	return 0;
}

static void print_step(unsigned long pc, bool interrupted)
{
	static struct stack_hint hints[STACK_HINTS];
	struct arm_user_walk user = {
		.walk = {
			.pc = pc, .sp = STACK, .fp = FP, .lr = LR | thumb,
			.interrupted = interrupted, .budget = STACK_WALK_BUDGET,
			.limit = 0xbf000000, .hints = hints,
		},
		.ip = STACK + 64,
	};
	struct stack_walk *walk = &user.walk;

	if ((!interrupted && !accept(walk)) || !step(walk))
		printf(" stop");
	else if (walk->pc >= STACK && walk->fp == FP)
		printf(" slot");
	else if (walk->pc >= STACK)
		printf(" fp%+ld", (long)(walk->pc & ~1UL) - MOVED - FP);
	else if (!walk->fp)
		printf(" lr-only");
	else
		printf(" %s", walk->fp == FP ? "lr" : "lr-leaf");
}

int main(int argc, char **argv)
{
	FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
	unsigned long pc;

	if (!file)
		errx(2, "usage: probe IMAGE BASE");
	words = fread(image, 4, sizeof(image) / 4, file);
	fclose(file);
	base = strtoul(argv[2], NULL, 0);

	while (scanf("%lx", &pc) == 1) {
		thumb = pc & 1;
		printf("%lx", pc);
		print_step(pc, true);
		print_step(pc, false);
		printf("\n");
	}
	return 0;
}
