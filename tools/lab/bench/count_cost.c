// SPDX-License-Identifier: GPL-2.0
/* Prints what four events add to a switch out of a task and back, and what it costs to read one. */
#define _GNU_SOURCE
#include <err.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"

#define PASSES	5000

static int open_event(__u64 config)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .config = config };

	return syscall(__NR_perf_event_open, &attr, 0, -1, -1, 0);
}

/* The child echoes each byte, so a pass is exactly two switches. */
static double time_switches(int there, int back)
{
	const long long start = now();
	char byte = 0;

	for (int pass = 0; pass < PASSES; pass++) {
		if (write(there, &byte, 1) != 1 || read(back, &byte, 1) != 1)
			err(1, "pipe");
	}
	return (double)(now() - start) / PASSES;
}

static double time_reads(int event)
{
	const long long start = now();
	__u64 count;

	for (int pass = 0; pass < PASSES; pass++) {
		if (read(event, &count, sizeof(count)) != sizeof(count))
			err(1, "read");
	}
	return (double)(now() - start) / PASSES;
}

int main(void)
{
	const struct sched_param priority = { .sched_priority = 1 };
	int there[2], back[2], cycles;
	double plain;
	pid_t child;
	char byte;

	/* Neither task preempts the other. */
	if (sched_setscheduler(0, SCHED_FIFO, &priority) || pipe(there) || pipe(back))
		err(1, "setup");
	child = fork();
	while (!child) {
		if (read(there[0], &byte, 1) != 1 || write(back[1], &byte, 1) != 1)
			return 1;
	}

	plain = time_switches(there[1], back[0]);
	cycles = open_event(PERF_COUNT_HW_CPU_CYCLES);
	if (cycles >= 0) {
		printf("read %.1f\n", time_reads(cycles));
		if (open_event(PERF_COUNT_HW_INSTRUCTIONS) < 0 ||
		    open_event(PERF_COUNT_HW_BRANCH_INSTRUCTIONS) < 0 ||
		    open_event(PERF_COUNT_HW_BRANCH_MISSES) < 0)
			err(1, "cannot open four events");
		printf("switch %.1f\n", time_switches(there[1], back[0]) - plain);
	}
	return kill(child, SIGKILL);
}
