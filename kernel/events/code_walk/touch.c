// SPDX-License-Identifier: GPL-2.0
/* Text that a sample could not read is brought in by its task, on the way back to user mode. */
#include <linux/pagemap.h>
#include <linux/perf/text_id.h>
#include <linux/task_work.h>

#include "internal.h"

/* When all are waiting for tasks that sleep, a later sample asks again. */
static struct touch {
	struct callback_head work;
	struct task_struct *task;
	unsigned long addr;
} touches[16];

/* Under PREEMPT_RT a sample cannot take the mmap lock, so the region is noted here too. */
static bool note_text(struct mm_struct *mm, unsigned long addr)
{
	struct vm_area_struct *vma;
	struct stack_walk walk = {};
	bool is_text;

	if (mmap_read_lock_killable(mm))
		return false;

	vma = vma_lookup(mm, addr);
	is_text = vma && perf_text_is_fixed(vma);
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && is_text) {
		stack_walk_begin_kernel(&walk);
		if (code_walk_regions(&walk))
			user_text_note_region(code_walk_regions(&walk), vma);
		stack_walk_end_kernel(&walk);
	}
	mmap_read_unlock(mm);
	return is_text;
}

static void touch_text(struct callback_head *work)
{
	struct touch *touch = container_of(work, struct touch, work);
	const unsigned long addr = touch->addr;

	/* From here on the entry can be another task's. */
	smp_store_release(&touch->task, NULL);
	if (current->mm && note_text(current->mm, addr))
		fault_in_readable((const char __user *)addr, 1);
}

void user_text_touch_later(unsigned long addr)
{
	struct touch *touch;

	for (touch = touches; touch < touches + ARRAY_SIZE(touches); touch++) {
		if (READ_ONCE(touch->task) == current)
			return;
	}
	for (touch = touches; touch < touches + ARRAY_SIZE(touches); touch++) {
		if (!cmpxchg(&touch->task, NULL, current)) {
			touch->addr = addr;
			init_task_work(&touch->work, touch_text);
			if (task_work_add(current, &touch->work, TWA_RESUME))
				WRITE_ONCE(touch->task, NULL);
			return;
		}
	}
}
