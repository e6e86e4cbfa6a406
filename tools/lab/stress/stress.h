/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STRESS_H
#define STRESS_H

#include <err.h>

/* The selftests' helpers, without their harness */
#define __KSELFTEST_HARNESS_H
#include "../kselftest.h"
#include "pmu_helpers.h"

#define any_of(array)	(*({ __auto_type __all = &(array); *__all + below(ARRAY_SIZE(*__all)); }))

/* From the linker */
extern char __executable_start[], __etext[];

/* main.c */
unsigned int below(unsigned int limit);
__u64 random_bits(void);

/* Each does one round of its kind of work. */
void misuse_events(void);
void sample_too_often(void);
void flood_with_interrupts(void);
void fail_each_allocation(void);
void come_and_go(void);
void end_while_samples_wait(void);
void take_a_cpu_offline(void);
void spoil_stacks(void);
void count_known_loop(void);
void find_longest_interrupt(void);

/* sampler.c */
void sample_everything(void);
int sample_this_task(__u64 period);

static inline bool one_in(unsigned int times)
{
	return !below(times);
}

static inline void *map(size_t size, int protection, int flags, int fd)
{
	void *memory = mmap(NULL, size, protection, flags | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

/* Run @work in a child, which may crash. */
static inline void in_child(void (*work)(void))
{
	const unsigned int seed = random();
	const pid_t child = fork();

	if (!child) {
		srandom(seed);
		work();
		_exit(0);
	}
	while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
		continue;
}

#endif
