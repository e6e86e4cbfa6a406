// SPDX-License-Identifier: GPL-2.0
/*
 * Before ARMv6, a task runs for a moment with its predecessor's page tables and
 * interrupts on. A read of user memory would show the other process's data, and
 * could leave it in a cache that is indexed by virtual address.
 */
#include <linux/perf_event.h>
#include <linux/sched.h>

#include <asm/stack_walk.h>

/* Returns the number of bytes that it did not copy. */
unsigned long arch_perf_out_copy_user(void *to, const void *from, unsigned long size)
{
	if (!current->mm || current->in_execve || !stack_walk_mm_is_loaded(current->mm))
		return size;

	pagefault_disable();
	size = __copy_from_user_inatomic(to, (const void __user __force *)from, size);
	pagefault_enable();
	return size;
}
