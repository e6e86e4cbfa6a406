/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_CODE_WALK_INTERNAL_H
#define _KERNEL_EVENTS_CODE_WALK_INTERNAL_H

#include <linux/perf/code_walk.h>

#define TEXT_REGIONS	32

/* Mappings of fixed text that walks on this CPU have looked up. */
struct text_regions {
	unsigned int next;
	struct text_region {
		u64 text_id;
		unsigned long start;
		unsigned long end;
	} region[TEXT_REGIONS];
};

/**
 * struct user_walk - a walk in the kernel, with what it holds
 * @code: the stepper's part
 * @regions: this CPU's, or NULL in a walk that has interrupted another
 * @searching_since: when its first search began, or zero
 * @asked_for_lock: it has tried to get the mmap lock
 * @has_lock: it has got it
 * @folio: the part of the page cache that it has mapped, or NULL
 * @page: the user address that this has the content of
 * @content: where that is mapped
 */
struct user_walk {
	struct code_walk code;
	struct text_regions *regions;
	unsigned long searching_since;
	bool asked_for_lock;
	bool has_lock;
	struct folio *folio;
	unsigned long page;
	const u32 *content;
};

/* code_walk.c */
struct text_regions *code_walk_regions(const struct stack_walk *walk);

/* pace.c */
void user_walk_ask_for_time(struct user_walk *user);
void user_walk_charge_time(const struct user_walk *user);

/* user_text.c */
bool user_text_read_hidden(struct stack_walk *walk, unsigned long addr, u32 *word);
void user_text_release(struct user_walk *user);
bool user_text_note_region(struct text_regions *regions, struct vm_area_struct *vma);

/* touch.c */
void user_text_touch_later(unsigned long addr);

#endif /* _KERNEL_EVENTS_CODE_WALK_INTERNAL_H */
