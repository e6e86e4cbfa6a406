// SPDX-License-Identifier: GPL-2.0
/*
 * timed NAME COMMAND...: the command ends each stretch of its work with a byte on stderr.
 * Prints "NAMEn INSTRUCTIONS" for each stretch, and none of the command's own output.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

int main(int argc, char **argv)
{
	long long start = now();
	int marks[2], status = 0;
	char mark;

	if (argc < 3 || pipe(marks))
		errx(2, "usage: timed NAME COMMAND...");
	if (!fork()) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		dup2(marks[1], STDERR_FILENO);
		execvp(argv[2], argv + 2);
		return 1;
	}
	close(marks[1]);
	/* So that a mark is read at once */
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
	for (int stretch = 1; read(marks[0], &mark, 1) == 1; stretch++) {
		printf("%s%d %lld\n", argv[1], stretch, now() - start);
		start = now();
	}
	wait(&status);
	return !!status;
}
