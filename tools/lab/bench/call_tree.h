/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_CALL_TREE_H
#define BENCH_CALL_TREE_H

/* The linker gathers the pointers to the functions of all objects in this section. */
#define IN_NODE_TABLE	__attribute__((used, section("node_table")))
#define IN_NODE_TEXT	__attribute__((section("node_text")))

struct tree;
typedef unsigned int node_t(const struct tree *tree, int depth, unsigned int value);

extern node_t *const __start_node_table[], *const __stop_node_table[];
/* This text refers to nothing outside itself, so a copy of it runs anywhere. */
extern const char __start_node_text[], __stop_node_text[];

struct tree {
	node_t *const *nodes;
	unsigned int count;
};

/*
 * The body of each function: some arithmetic, and a call to another that the result picks.
 * Nothing here may need a helper, such as memset() or one for a 64-bit product.
 */
static inline __attribute__((always_inline)) unsigned int
visit(const struct tree *tree, int depth, unsigned int value, unsigned int salt, int *local)
{
	*local = 0;
	/* This keeps the array in the frame. */
	asm volatile("" : : "r" (local) : "memory");

	for (int round = 0; round < 8; round++) {
		value = value * 69069 + salt;
		value ^= value >> 15;
		if (value & 0x100)
			*local += value;
		value = (value + *local) * 40503 + round;
		value ^= value >> 11;
	}
	if (depth) {
		node_t *next = tree->nodes[(value >> 16) * tree->count >> 16];

		value += next(tree, depth - 1, value);
	}
	return value + *local;
}

#endif
