// SPDX-License-Identifier: GPL-2.0
/*
 * Reading text for the analysis, in a task. User memory is that of current->mm, and no lock is
 * held while it is read, because the read can fault.
 */
#include <linux/cleanup.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/perf/code_walk_arch.h>
#include <linux/uaccess.h>

#include <asm/sections.h>

#include "learn.h"

/* Give the analysis the piece of text that has @addr. The last piece of a range can be short. */
static bool read_piece(struct code_learner *learner, unsigned long addr)
{
	struct frame_text *text = &learner->analysis.text;
	const unsigned int index = addr / PIECE_BYTES % NR_PIECES;
	const unsigned long start = max(ALIGN_DOWN(addr, PIECE_BYTES), text->start);
	const unsigned long size = min(ALIGN(addr + 1, PIECE_BYTES), text->end) - start;
	u32 *piece = learner->pieces[index];

	if (learner->piece_start[index] != start) {
		learner->piece_start[index] = 1;
		if (code_learner_reads_kernel(learner) ?
		    copy_from_kernel_nofault(piece, (void *)start, size) :
		    copy_from_user(piece, (void __user *)start, size))
			return false;
		learner->piece_start[index] = start;
	}

	text->window = piece;
	text->window_start = start;
	text->window_size = size;
	return true;
}

void __weak arch_code_walk_undo_kprobes(unsigned long addr, u32 *word)
{
	const unsigned int size = frame_insn_align(addr);

	for (unsigned int offset = 0; offset < sizeof(*word); offset += size) {
		const struct kprobe *probe = get_kprobe((void *)addr + offset);

		if (probe)
			memcpy((void *)word + offset, &probe->opcode, size);
	}
}

/*
 * Read the original word at @addr from the mapped file. A debugger or a uprobe changes only the
 * process's copy of the page. *@word is left alone on failure.
 */
static void undo_user_breakpoint(unsigned long addr, u32 *word)
{
	struct vm_area_struct *vma;
	struct file *file = NULL;
	u32 original;
	loff_t pos;

	if (mmap_read_lock_killable(current->mm))
		return;

	vma = vma_lookup(current->mm, addr);
	if (vma && vma->vm_file && vma->anon_vma && S_ISREG(file_inode(vma->vm_file)->i_mode) &&
	    vma->vm_file->f_op->read_iter && !vma->vm_file->f_op->read) {
		file = get_file(vma->vm_file);
		pos = ((loff_t)vma->vm_pgoff << PAGE_SHIFT) + addr - vma->vm_start;
	}
	mmap_read_unlock(current->mm);
	if (!file)
		return;

	if (__kernel_read(file, &original, sizeof(original), &pos) == sizeof(original))
		*word = original;
	fput(file);
}

/* The &frame_text.move_window of a learner */
bool code_learner_read_text(struct frame_text *text, unsigned long addr)
{
	struct code_learner *learner = container_of(text, struct code_learner, analysis.text);

	if (code_learner_reads_kernel(learner) && text->start == (unsigned long)_stext) {
		/* vmlinux cannot go away, and so needs no copy. */
		text->window = (const u32 *)text->start;
		text->window_start = text->start;
		text->window_size = text->end - text->start;
	} else if (!read_piece(learner, addr)) {
		return false;
	}

	if (!text->under_breakpoint)
		return true;

	learner->original = text->window[(addr - text->window_start) / sizeof(u32)];
	if (code_learner_reads_kernel(learner)) {
		guard(preempt)();
		arch_code_walk_undo_kprobes(addr, &learner->original);
	} else {
		undo_user_breakpoint(addr, &learner->original);
	}
	text->window = &learner->original;
	text->window_start = addr;
	text->window_size = sizeof(u32);
	return true;
}
