// SPDX-License-Identifier: GPL-2.0
/* stress KIND SEED ROUNDS: does one kind of work. Only a wrong count makes it fail. */
#include "stress.h"

static const struct {
	const char *name;
	void (*round)(void);
} kinds[] = {
	{ "events", misuse_events },
	{ "rates", sample_too_often },
	{ "floods", flood_with_interrupts },
	{ "allocations", fail_each_allocation },
	{ "tasks", come_and_go },
	{ "waiting", end_while_samples_wait },
	{ "hotplug", take_a_cpu_offline },
	{ "stacks", spoil_stacks },
	{ "count", count_known_loop },
	{ "longest", find_longest_interrupt },
	{ "sampler", sample_everything },
};

unsigned int below(unsigned int limit)
{
	return random() % limit;
}

__u64 random_bits(void)
{
	return (__u64)random() << 42 ^ (__u64)random() << 21 ^ random();
}

int main(int argc, char **argv)
{
	for (unsigned int i = 0; argc == 4 && i < ARRAY_SIZE(kinds); i++) {
		if (strcmp(argv[1], kinds[i].name))
			continue;

		srandom(atoi(argv[2]));
		for (int left = atoi(argv[3]); left > 0; left--)
			kinds[i].round();
		return 0;
	}
	errx(2, "usage: stress KIND SEED ROUNDS");
}
