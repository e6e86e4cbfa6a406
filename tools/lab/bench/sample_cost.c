// SPDX-License-Identifier: GPL-2.0
/*
 * For each run that the arguments name, prints its name, the instructions, frames and bytes of
 * one sample, the number of samples, and that of those before them which have filled the caches.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"

/*
 * Short, so that a tick more or less is lost among many samples. The long period is for runs
 * that are long anyway, or whose samples can be slow.
 */
#define PERIOD		25013
#define LONG_PERIOD	100003
#define PASSES		15000000
#define LOOKUPS		16000
#define HOT_CALLS	4000000
#define RING_BYTES	(4 << 20)
#define MODULE		"/sys/module/deep_calls/parameters/"

struct run {
	const char *name;
	void (*work)(void);
	void (*caller)(void);
	unsigned int period;
	unsigned int max_stack;
	bool in_kernel;
};

static const struct run *run;
static long long elapsed;
/* A run does this part of its work. */
static unsigned int divisor;
static int event = -1;

static void spin(void)
{
	for (int i = PASSES / divisor; i; i--)
		asm volatile("" : "+r" (i));
}

static void look_up_paths(void)
{
	for (int i = LOOKUPS / divisor; i; i--)
		syscall(__NR_faccessat, AT_FDCWD, "/sys/kernel/../devices/system", R_OK);
}

static void spin_in_module(const char *parameter)
{
	const int file = open(parameter, O_WRONLY);

	if (dprintf(file, "%u", PASSES / divisor) < 0)
		err(1, "%s", parameter);
	close(file);
}

static void module_shallow(void)
{
	spin_in_module(MODULE "shallow");
}

static void module_deep(void)
{
	spin_in_module(MODULE "deep");
}

static __attribute__((noinline)) unsigned int mix(unsigned int value)
{
	return value ^ value >> 7;
}

#include "hot.h"

static void call_hot(unsigned int functions)
{
	unsigned int value = 0;

	for (unsigned int left = HOT_CALLS / functions / divisor; left; left--) {
		for (unsigned int i = 0; i < functions; i++)
			value = hot[i](value);
	}
}

static void call_ten(void)
{
	call_hot(10);
}

static void call_hundred(void)
{
	call_hot(100);
}

static __attribute__((noinline)) void level0(void)
{
	long long start;

	/* Let the kernel finish its own work, such as freeing the last ring buffer. */
	sleep(1);
	ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
	start = now();
	run->work();
	elapsed = now() - start;
	ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
}

#include "levels.h"

/* With no max_stack, a sample has no call chain. */
static const struct run runs[] = {
	{ "flat", spin, level0, PERIOD },
	{ "shallow", spin, level0, PERIOD, PERF_MAX_STACK_DEPTH },
	{ "deep", spin, level32, PERIOD, PERF_MAX_STACK_DEPTH },
	{ "deepest", spin, level120, PERIOD, PERF_MAX_STACK_DEPTH },
	{ "narrow", call_ten, level16, LONG_PERIOD, PERF_MAX_STACK_DEPTH },
	{ "wide", call_hundred, level16, LONG_PERIOD, PERF_MAX_STACK_DEPTH },
	{ "kernel-flat", look_up_paths, level0, PERIOD, 0, true },
	{ "kernel-short", look_up_paths, level0, PERIOD, 2, true },
	{ "kernel", look_up_paths, level0, PERIOD, PERF_MAX_STACK_DEPTH, true },
	{ "module-shallow", module_shallow, level0, LONG_PERIOD, PERF_MAX_STACK_DEPTH, true },
	{ "module-deep", module_deep, level0, LONG_PERIOD, PERF_MAX_STACK_DEPTH, true },
};

static void open_event(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = run->period,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       (run->max_stack ? PERF_SAMPLE_CALLCHAIN : 0),
		.sample_max_stack = run->max_stack,
		.disabled = 1,
		.exclude_callchain_user = run->in_kernel,
		.exclude_callchain_kernel = !run->in_kernel,
	};

#ifdef __x86_64__
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_CPU_CLOCK;
#endif
	event = syscall(__NR_perf_event_open, &attr, 0, -1, -1, 0);
}

static void measure(void)
{
	unsigned long samples = 0, early = 0, frames = 0;
	struct perf_event_mmap_page *ring;
	long long plain;
	size_t warm;

	divisor = 1;
	event = -1;
	run->caller();
	plain = elapsed;

	open_event();
	ring = mmap(NULL, getpagesize() + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
	if (ring == MAP_FAILED)
		errx(1, "cannot sample cycles");
	divisor = 2;
	run->caller();
	warm = ring->data_head;
	divisor = 1;
	run->caller();

	for (size_t at = 0; at < ring->data_head;) {
		const struct perf_event_header *header = (void *)ring + getpagesize() + at;

		if (header->type != PERF_RECORD_SAMPLE)
			errx(1, "sampling was throttled or lost");
		at += header->size;
		if (at <= warm) {
			early++;
			continue;
		}
		samples++;
		/* The chain's length follows the three other fields, and includes a marker. */
		if (run->max_stack && ((const __u64 *)(header + 1))[3])
			frames += ((const __u64 *)(header + 1))[3] - 1;
	}
	printf("%s %.1f %.2f %.1f %lu %lu\n", run->name, (double)(elapsed - plain) / samples,
	       (double)frames / samples, (double)(ring->data_head - warm) / samples, samples,
	       early);
	munmap(ring, getpagesize() + RING_BYTES);
	close(event);
}

int main(int argc, char **argv)
{
	while (*++argv) {
		for (run = runs; run < runs + sizeof(runs) / sizeof(*runs); run++) {
			if (!strcmp(run->name, *argv))
				measure();
		}
	}
	return 0;
}
