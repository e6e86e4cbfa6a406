// SPDX-License-Identifier: GPL-2.0
/*
 * rule_probe FILE OFFSET ADDRESS SIZE big|little: for each line "PC CODE sample|call" of
 * standard input, prints the rule in that part of the file, and how many instructions it took.
 */
#include <endian.h>
#include <err.h>
#include <stdlib.h>

#include "code_walk/rule_cache.h"
#include "rules.h"

static u32 *text;
static unsigned long base, size;

bool read_memory(unsigned long addr, u32 *word)
{
	*word = text[(addr - base) / 4];
	*word = is_big_endian ? be32toh(*word) : le32toh(*word);
	return true;
}

/* As the cache would, so that a sample is not charged for the call that it leads to. */
static void find_at_call(struct stack_walk *walk, struct frame_place place, struct frame_rule *rule)
{
	static struct frame_rule last;
	static unsigned long last_pc;
	const int budget = walk->budget;

	if (place.pc != last_pc)
		frame_find_rule_at_call(walk, place, &last);
	last_pc = place.pc;
	*rule = last;
	walk->budget = budget;
}

/* In a program, a sample gets the rule of an earlier one if the cache would give it that. */
static void find_at_sample(struct stack_walk *walk, struct frame_place place,
			   struct frame_rule *rule)
{
	static const struct frame_cache cache = { .at_call = find_at_call };
	static struct frame_rule last;
	static unsigned long line;
	static u16 places;

	if (code_line_of(place.pc) != line || !(places & code_place_of(place.pc))) {
		frame_find_rule_anywhere(walk, place, &cache, &last);
		line = code_line_of(place.pc);
		places = 0;
		/* Only ARM has conditions, and its code is all state. */
		if (walk->has_landing_pads && last.exit == FRAME_EXIT_RETURN && !last.by_flags)
			places = code_spread_rule(walk, place,
						  FRAME_HAS_CONDITIONS ? 0 : place.code, &last);
	}
	*rule = last;
}

int main(int argc, char **argv)
{
	FILE *file = argc == 6 ? fopen(argv[1], "rb") : NULL;
	struct frame_place place;
	char where[8];

	if (!file)
		errx(2, "usage: rule_probe FILE OFFSET ADDRESS SIZE big|little");
	base = strtoul(argv[3], NULL, 0);
	size = strtoul(argv[4], NULL, 0) & ~3UL;
	is_big_endian = argv[5][0] == 'b';
	text = malloc(size);
	if (fseek(file, strtoul(argv[2], NULL, 0), SEEK_SET) || !fread(text, size, 1, file))
		errx(2, "%s is too short", argv[1]);
	fclose(file);

	while (scanf("%lx %x %7s", &place.pc, &place.code, where) == 3) {
		struct stack_walk walk = walk_at(place.pc, where[0] == 's', base, size);
		struct frame_rule rule = {};

		/* Kernels are in the upper half of memory. */
		walk.has_landing_pads = !(base & BIT(31));
		if (walk.interrupted)
			find_at_sample(&walk, place, &rule);
		else if (frame_follows_call(&walk, place))
			frame_find_rule_at_call(&walk, place, &rule);
		printf("%d %s\n", STACK_WALK_BUDGET - walk.budget, describe(&rule, FRAME_KEPT));
	}
	free(text);
	return 0;
}
