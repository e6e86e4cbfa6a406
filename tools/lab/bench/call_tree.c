// SPDX-License-Identifier: GPL-2.0
/*
 * call_tree COPIES CHAINS: makes so many chains of calls, 16 deep, through functions that are
 * picked at random. All of the program's text is hot. Unless COPIES is 0, the program starts so
 * many copies of itself, which each do that work and take turns as the processes of a server do.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "call_tree.h"

#define DEPTH			16
#define CHAINS_IN_A_TURN	50

static void make_chains(unsigned int chains)
{
	const struct tree tree = { __start_node_table, __stop_node_table - __start_node_table };

	for (unsigned int chain = 0; chain < chains; chain++) {
		tree.nodes[0](&tree, DEPTH - 1, chain);
		if (!(chain % CHAINS_IN_A_TURN))
			sched_yield();
	}
}

/* A copy reads its input to the end before it works, and that comes once all have started. */
static int run_copies(int copies, const char *program, const char *chains)
{
	int start[2], status, failed = 0;

	if (pipe2(start, O_CLOEXEC))
		err(1, "pipe");
	while (copies--) {
		const pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (!child) {
			dup2(start[0], STDIN_FILENO);
			execl(program, program, "0", chains, NULL);
			err(1, "%s", program);
		}
	}
	close(start[1]);
	while (wait(&status) > 0)
		failed |= !!status;
	return failed;
}

int main(int argc, char **argv)
{
	char byte;

	if (argc != 3)
		errx(2, "usage: %s COPIES CHAINS", argv[0]);
	if (atoi(argv[1]))
		return run_copies(atoi(argv[1]), argv[0], argv[2]);

	while (read(STDIN_FILENO, &byte, 1) > 0)
		;
	make_chains(atoi(argv[2]));
	return 0;
}
