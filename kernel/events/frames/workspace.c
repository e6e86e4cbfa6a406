// SPDX-License-Identifier: GPL-2.0
#include <linux/init.h>

#include "search.h"

/* One for a walk, and one for a walk that interrupts it. */
#define WORKSPACES	2

static size_t workspace_offset __ro_after_init;

/* Between the begin and the end of a walk, let it search for rules. */
void frame_give_workspace(struct stack_walk *walk)
{
	walk->hidden_page = -1UL;
	if (walk->memory && walk->nesting < WORKSPACES) {
		walk->workspace = walk->memory + workspace_offset;
		walk->workspace += walk->nesting;
	}
}

static int __init frame_workspace_init(void)
{
	workspace_offset = stack_walk_reserve(WORKSPACES * sizeof(struct frame_workspace));
	return 0;
}
early_initcall(frame_workspace_init);
