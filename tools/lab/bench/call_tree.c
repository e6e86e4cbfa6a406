// SPDX-License-Identifier: GPL-2.0
/*
 * call_tree HOW COPIES CHAINS: makes so many chains of calls, 16 deep, through functions that are
 * picked at random. All of that text is hot. HOW says where the functions are:
 *
 *	program		in this program. COPIES does not count
 *	processes	in so many copies of it, which each do that work and take turns
 *	libraries	a few in each of so many mapped files
 *	anonymous	in anonymous memory, as a JIT's are. COPIES does not count
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "call_tree.h"

#define DEPTH			16
#define CHAINS_IN_A_TURN	50
#define NODES_IN_A_LIBRARY	8

static void make_chains(struct tree tree, unsigned int chains)
{
	for (unsigned int chain = 0; chain < chains; chain++) {
		tree.nodes[0](&tree, DEPTH - 1, chain);
		if (!(chain % CHAINS_IN_A_TURN))
			sched_yield();
	}
}

/*
 * A copy reads a byte before it works, and that comes once all have started. To close the pipe
 * would wake them all at once, with interrupts off for far longer than any sample has them.
 */
static int run_copies(int copies, const char *program, const char *chains)
{
	int start[2], status, failed = 0;

	if (pipe2(start, O_CLOEXEC))
		err(1, "pipe");
	for (int copy = 0; copy < copies; copy++) {
		const pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (!child) {
			dup2(start[0], STDIN_FILENO);
			execl(program, program, "program", "0", chains, NULL);
			err(1, "%s", program);
		}
	}
	for (int copy = 0; copy < copies; copy++) {
		if (write(start[1], "", 1) < 0)
			err(1, "pipe");
	}
	while (wait(&status) > 0)
		failed |= !!status;
	return failed;
}

/* The file stays, so that the next run finds the same one. */
static char *map_library(int number, size_t size)
{
	char name[32];
	int file;

	snprintf(name, sizeof(name), "library-%d", number);
	file = open(name, O_WRONLY | O_CREAT | O_EXCL, 0755);
	if (file >= 0 && (write(file, __start_node_text, size) < 0 || close(file)))
		err(1, "%s", name);

	return mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, open(name, O_RDONLY), 0);
}

static char *map_anonymous(size_t size)
{
	char *text = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (text == MAP_FAILED)
		return text;

	memcpy(text, __start_node_text, size);
	__builtin___clear_cache(text, text + size);
	return mprotect(text, size, PROT_READ | PROT_EXEC) ? MAP_FAILED : text;
}

/* Returns a tree of the first @each functions in each of so many copies of the text. */
static struct tree copy_nodes(bool to_files, unsigned int copies, unsigned int each)
{
	const size_t size = __stop_node_text - __start_node_text;
	node_t **nodes = calloc(copies * each, sizeof(*nodes));

	for (unsigned int copy = 0; copy < copies; copy++) {
		char *text = to_files ? map_library(copy, size) : map_anonymous(size);

		if (!nodes || text == MAP_FAILED)
			err(1, "a copy of the text");
		for (unsigned int i = 0; i < each; i++) {
			const long offset = (char *)__start_node_table[i] - __start_node_text;

			nodes[copy * each + i] = (node_t *)(text + offset);
		}
	}
	return (struct tree){ nodes, copies * each };
}

int main(int argc, char **argv)
{
	struct tree tree = { __start_node_table, __stop_node_table - __start_node_table };
	char byte;

	if (argc != 4)
		errx(2, "usage: %s HOW COPIES CHAINS", argv[0]);
	if (!strcmp(argv[1], "processes"))
		return run_copies(atoi(argv[2]), argv[0], argv[3]);

	if (!strcmp(argv[1], "libraries"))
		tree = copy_nodes(true, atoi(argv[2]), NODES_IN_A_LIBRARY);
	else if (!strcmp(argv[1], "anonymous"))
		tree = copy_nodes(false, 1, tree.count);
	if (read(STDIN_FILENO, &byte, 1) < 0)
		err(1, "standard input");
	make_chains(tree, atoi(argv[3]));
	return 0;
}
