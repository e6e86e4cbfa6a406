// SPDX-License-Identifier: GPL-2.0
/*
 * Samples the chains that keep interrupts off for longest, while QEMU measures that. The text is
 * made writable, so that each use of a rule has to check its code.
 */
#include <setjmp.h>
#include <signal.h>

#include "stress.h"

#define SAMPLES		200
#define PERIOD		100003

static sigjmp_buf way_out;
static int event;
static int (*self)(int depth);

static noinline int be_sampled(void)
{
	ioctl(event, PERF_EVENT_IOC_RESET, 0);
	for (start_event(event); read_count(event) < SAMPLES * PERIOD;)
		access("/proc/self/../sys/kernel/ostype", R_OK);
	stop_event(event);
	siglongjmp(way_out, 1);
}

static noinline int go_deeper(int depth)
{
	return depth ? self(depth - 1) : be_sampled();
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

static int signal_depth;

static void on_signal(int number)
{
	go_deeper(signal_depth);
}

static noinline int signals(int depth)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_NODEFER },
		  NULL);
	signal_depth = depth;
	return kill(getpid(), SIGUSR1);
}

void find_longest_interrupt(void)
{
	static int (*const shapes[])(int depth) = {
		branches, calls, stack_claims, no_return, signals,
	};
	static unsigned int round;

	if (mprotect(__executable_start, __etext - __executable_start,
		     PROT_READ | PROT_WRITE | PROT_EXEC))
		err(1, "mprotect");

	event = sample_this_task(PERIOD);
	if (event < 0)
		errx(1, "cannot sample cycles");
	stop_event(event);

	for (round = 0; round < 2 * ARRAY_SIZE(shapes); round++) {
		/* The interrupt has to copy the stack of a real-time task. */
		if (round == ARRAY_SIZE(shapes) &&
		    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
			err(1, "sched_setscheduler");

		self = shapes[round % ARRAY_SIZE(shapes)];
		if (!sigsetjmp(way_out, true))
			self(PERF_MAX_STACK_DEPTH);
		usleep(100000);
	}
}
