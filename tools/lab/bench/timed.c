// SPDX-License-Identifier: GPL-2.0
/* Runs a command, and prints on stderr how many instructions have passed meanwhile. */
#include <err.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

int main(int argc, char **argv)
{
	const long long start = now();
	int status = 0;

	if (!fork()) {
		execvp(argv[1], argv + 1);
		err(1, "%s", argv[1]);
	}
	wait(&status);
	fprintf(stderr, "%lld\n", now() - start);
	return !!status;
}
