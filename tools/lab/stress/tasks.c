// SPDX-License-Identifier: GPL-2.0
/* Tasks, mappings, signals and CPUs that come and go while they are sampled. */
#include <pthread.h>

#include "stress.h"

static void *map_and_unmap_text(void *unused)
{
	const int fd = open("/proc/self/exe", O_RDONLY);
	const size_t size = 16 * getpagesize();

	for (int i = 0; i < 6; i++) {
		void *text = map(size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd);

		run_instructions(50000);
		mprotect(text, size / 2, PROT_READ);
		munmap(text, size);
	}
	close(fd);
	return NULL;
}

/* A uprobe can be put on this. */
noinline void probed(int number);
noinline void probed(int number)
{
	run_instructions(20000);
	if (number == SIGUSR1)
		raise(SIGUSR2);
	keep(number);
}

static void take_signals(void)
{
	static char stack[65536];
	const struct sigaction action = {
		.sa_handler = probed,
		.sa_flags = (one_in(2) ? SA_ONSTACK : 0) | (one_in(2) ? SA_SIGINFO : 0),
	};

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGUSR2, &action, NULL);
	for (int i = 0; i < 8; i++)
		raise(SIGUSR1);
}

static void live_and_end(void)
{
	pthread_t thread;

	sample_this_task(50021 + below(100000));
	pthread_create(&thread, NULL, map_and_unmap_text, NULL);
	take_signals();
	madvise(__executable_start, __etext - __executable_start,
		one_in(2) ? MADV_DONTNEED : MADV_PAGEOUT);
	in_child(take_signals);

	/* Each of these ends the other thread at whatever it is doing. */
	if (one_in(2))
		execl("/stress/unload", "unload", NULL);
	else if (one_in(2))
		raise(SIGKILL);
}

void come_and_go(void)
{
	in_child(live_and_end);
}

void take_a_cpu_offline(void)
{
	const char *online = "/sys/devices/system/cpu/cpu1/online";

	if (!write_text(online, "0"))
		return;
	usleep(below(30000));
	if (!write_text(online, "1"))
		err(1, "CPU1 does not come back");
	usleep(below(300000));
}
