/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_UNWIND_USER_H
#define _KERNEL_EVENTS_UNWIND_USER_H

#include "step.h"

bool user_walk_begin(struct code_walk *walk, struct pt_regs *regs);
void user_walk_copy_stack(struct code_walk *walk, void *buffer, size_t size);

#endif /* _KERNEL_EVENTS_UNWIND_USER_H */
