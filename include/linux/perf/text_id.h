/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Address spaces with the same text id have the same fixed text at the same addresses.
 * A child starts with its parent's id, and no id is given out twice.
 */
#ifndef _LINUX_PERF_TEXT_ID_H
#define _LINUX_PERF_TEXT_ID_H

#include <linux/mm.h>

#ifdef CONFIG_PERF_CODE_WALK

void perf_text_renew_id(struct mm_struct *mm);

/* Text that the process cannot store to without the kernel knowing. */
static inline bool perf_text_is_fixed(struct vm_area_struct *vma)
{
	return (vma->vm_flags & (VM_EXEC | VM_WRITE | VM_MAYSHARE | VM_IO)) == VM_EXEC &&
	       !vma_is_anonymous(vma);
}

/* In @mm, what @vma maps has come, is going or has been written to. */
static inline void perf_text_changes(struct mm_struct *mm, struct vm_area_struct *vma)
{
	if (perf_text_is_fixed(vma))
		perf_text_renew_id(mm);
}

static inline void perf_text_inherit(struct mm_struct *mm, struct mm_struct *parent)
{
	atomic64_set(&mm->perf_text_id, atomic64_read(&parent->perf_text_id));
}

#else

static inline void perf_text_changes(struct mm_struct *mm, struct vm_area_struct *vma)
{
}

static inline void perf_text_inherit(struct mm_struct *mm, struct mm_struct *parent)
{
}

#endif
#endif /* _LINUX_PERF_TEXT_ID_H */
