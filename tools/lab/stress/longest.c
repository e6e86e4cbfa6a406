// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the longest interrupt, in instructions, for code that is made to use up a walk's
 * budget in the dearest ways. The text is made writable, so that no rule is kept.
 */
#include <setjmp.h>
#include <time.h>

#include "stress.h"

#define SAMPLES		12
#define PERIOD		100003

static jmp_buf way_out;
static int event;
static int (*self)(int depth);

static long long nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long long longest;
static unsigned int shape;

/* Under QEMU a nanosecond is an instruction, so the longest gap is the longest interrupt. */
static noinline int watch_clock(void)
{
	long long last;

	/* Or the kernel would still be resting from the last shape's searches. */
	sleep(1);
	last = nanoseconds();
	for (start_event(event); read_count(event) < SAMPLES * PERIOD;) {
		const long long now = nanoseconds();

		longest = now - last > longest ? now - last : longest;
		last = now;
	}
	stop_event(event);
	longjmp(way_out, 1);
}

static noinline int go_deeper(int depth)
{
	return depth ? self(depth - 1) : watch_clock();
}

static noinline int small(int value)
{
	keep(value);
	return value;
}

static noinline int branches(int depth)
{
	int value = go_deeper(depth);

#pragma GCC unroll 1024
	for (int i = 0; i < 1024; i++) {
		keep(value);
		if (value)
			keep(depth);
	}
	return value;
}

static noinline int calls(int depth)
{
	int value = go_deeper(depth);

#pragma GCC unroll 1024
	for (int i = 0; i < 1024; i++)
		value = small(value);
	return value + 1;
}

static noinline int stack_claims(int depth)
{
	int value = go_deeper(depth);

#pragma GCC unroll 256
	for (int i = 0; i < 256; i++) {
		keep(value);
		if (value)
			value = small((long)alloca(value));
	}
	return value;
}

static noinline int no_return(int depth)
{
	int value = depth;

#pragma GCC unroll 1024
	for (int i = 0; i < 1024; i++) {
		keep(value);
		if (value < 0)
			value = small(value);
	}
	for (;;)
		go_deeper(depth);
	return 0;
}

void find_longest_interrupt(void)
{
	static int (*const shapes[])(int depth) = { branches, calls, stack_claims, no_return };

	if (mprotect(__executable_start, __etext - __executable_start,
		     PROT_READ | PROT_WRITE | PROT_EXEC))
		err(1, "mprotect");

	event = sample_this_task(PERIOD);
	if (event < 0)
		errx(1, "cannot sample cycles");
	for (shape = 0; shape < ARRAY_SIZE(shapes); shape++) {
		stop_event(event);
		ioctl(event, PERF_EVENT_IOC_RESET, 0);
		self = shapes[shape];
		longest = 0;
		if (!setjmp(way_out))
			self(PERF_MAX_STACK_DEPTH);
		printf("longest %lld\n", longest);
	}
}
