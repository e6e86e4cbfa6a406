// SPDX-License-Identifier: GPL-2.0
/*
 * lateness NAME SCRIPT: a real-time thread sleeps again and again while a shell runs the script.
 * Prints NAME and the most nanoseconds by which the thread has overslept.
 */
#define _GNU_SOURCE
#include <err.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

/*
 * A stall is seen only from the moment that the sleep was to end, so this is short. It is a
 * prime, so that the thread does not keep step with the tick or with the samples.
 */
#define NAP_NS	97003

static long long oversleep(void)
{
	const long long alarm = now() + NAP_NS;
	const struct timespec until = { alarm / 1000000000, alarm % 1000000000 };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
	return now() - alarm;
}

int main(int argc, char **argv)
{
	const struct sched_param priority = { .sched_priority = 90 };
	long long latest = 0;
	int status = 1;
	pid_t shell;

	if (argc != 3)
		errx(2, "usage: lateness NAME SCRIPT");
	if (posix_spawnp(&shell, "sh", NULL, NULL, (char *[]){ "sh", "-ec", argv[2], NULL },
			 environ))
		errx(1, "cannot start the shell");
	if (sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "sched_setscheduler");

	/* The first sleep takes page faults. */
	oversleep();
	while (!waitpid(shell, &status, WNOHANG)) {
		const long long late = oversleep();

		if (late > latest)
			latest = late;
	}
	printf("%s %lld\n", argv[1], latest);
	return !!status;
}
