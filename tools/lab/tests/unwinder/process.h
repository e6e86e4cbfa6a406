/* SPDX-License-Identifier: GPL-2.0 */
/* A made-up process with one text and one stack, for tests of whole walks. */
#ifndef PROCESS_H
#define PROCESS_H

#include "unwind/learn.h"

#define TEXT		0x100000UL
#define STACK		0x7e000000UL
#define STACK_BYTES	4096
#define TRAMPOLINE	0x7e100000UL

struct pt_regs {
	unsigned long pc;
	unsigned long regs[FRAME_REGS];
	unsigned int mode;
	unsigned int interrupted_mode;
};

/**
 * struct process - what a test can set, and what it learns of the last walk
 * @first_sp: the stack pointer that the program has started with
 * @probed_return: the return address that TRAMPOLINE stands for
 * @cannot_wait: the walks are like BPF's, and learn ahead
 * @frames_at_once: how many frames the walk has found before it needed a task
 * @searches: how many rules it has needed
 * @stop: why it has stopped in the end
 */
struct process {
	unsigned long first_sp;
	unsigned long probed_return;
	bool cannot_wait;
	unsigned int frames_at_once;
	unsigned int searches;
	enum code_stop stop;
};

extern struct process process;

/* Other text is now mapped at TEXT. @flags is RANGE_FIXED or RANGE_CHECKED. */
void process_map_text(unsigned long size, u32 flags);
/* Walk as an interrupt does, and then go on as the task would. */
void process_walk(struct pt_regs *regs, struct perf_callchain_entry_ctx *entry);

#endif
