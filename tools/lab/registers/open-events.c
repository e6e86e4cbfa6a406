// SPDX-License-Identifier: GPL-2.0
/*
 * For each line "CPU TYPE CONFIG MODE PERIOD" of its input, puts that event on every
 * counter that will take it, and prints "ok" or the name of the error.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COPIES	8

int main(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .pinned = 1 };
	unsigned long long config, period;
	unsigned int cpu;
	char mode;

	while (scanf("%u %u %llu %c %llu", &cpu, &attr.type, &config, &mode, &period) == 5) {
		int fds[COPIES];
		cpu_set_t set;

		CPU_ZERO(&set);
		CPU_SET(cpu, &set);
		if (sched_setaffinity(0, sizeof(set), &set))
			err(1, "CPU%u", cpu);

		attr.config = config;
		attr.sample_period = period;
		attr.exclude_kernel = mode == 'u';
		attr.exclude_user = mode == 'k';
		attr.exclude_hv = mode != 'a';
		for (int i = 0; i < COPIES; i++)
			fds[i] = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
		puts(fds[0] < 0 ? strerrorname_np(errno) : "ok");
		for (int i = 0; i < COPIES; i++)
			close(fds[i]);
	}
	return 0;
}
