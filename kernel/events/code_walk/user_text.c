// SPDX-License-Identifier: GPL-2.0
/*
 * A process's text, as an interrupt can get at it. The page tables lack much that is in
 * memory: fork() copies no entries for text, and ageing clears them.
 */
#include <linux/fs.h>
#include <linux/highmem.h>
#include <linux/irq_work.h>
#include <linux/pagemap.h>
#include <linux/perf/text_id.h>

#include "internal.h"

/* The lowest bit of an id is left to the cache. */
void perf_text_renew_id(struct mm_struct *mm)
{
	static atomic64_t last_id;

	atomic64_set(&mm->perf_text_id, atomic64_add_return(2, &last_id));
}

bool code_walk_text_is_same(const struct code_walk *walk)
{
	/* The text has been read before the id is. A change to it comes before a new id. */
	smp_rmb();
	return walk->text_id == atomic64_read(&current->mm->perf_text_id);
}

struct late_unlock {
	struct irq_work work;
	struct mm_struct *mm;
};

static void unlock_late(struct irq_work *work)
{
	struct late_unlock *late = container_of(work, struct late_unlock, work);
	struct mm_struct *mm = late->mm;

	mmap_read_unlock_non_owner(mm);
	mmdrop(mm);
	WRITE_ONCE(late->mm, NULL);
}

static DEFINE_PER_CPU(struct late_unlock, late_unlock) = {
	.work = IRQ_WORK_INIT_HARD(unlock_late),
};

/*
 * To unlock can be to wake a writer, which a sample from inside the scheduler must not
 * do. With one CPU none can have come since the lock was free.
 */
static bool must_unlock_late(void)
{
	return irqs_disabled() && num_possible_cpus() > 1;
}

static struct vm_area_struct *find_mapping(struct user_walk *user, unsigned long addr)
{
	if (!user->asked_for_lock) {
		user->asked_for_lock = true;
		user->has_lock = !IS_ENABLED(CONFIG_PREEMPT_RT) && user->regions &&
				 !this_cpu_read(late_unlock.mm) && mmap_read_trylock(current->mm);
	}
	return user->has_lock ? vma_lookup(current->mm, addr) : NULL;
}

static void unmap_page(struct user_walk *user)
{
	if (!user->folio)
		return;

	kunmap_local(user->content);
	folio_put(user->folio);
	user->folio = NULL;
}

void user_text_release(struct user_walk *user)
{
	struct mm_struct *mm = current->mm;

	if (!user->has_lock)
		return;

	unmap_page(user);
	if (!must_unlock_late()) {
		mmap_read_unlock(mm);
		return;
	}

	mmgrab(mm);
	this_cpu_write(late_unlock.mm, mm);
	rwsem_release(&mm->mmap_lock.dep_map, _RET_IP_);
	irq_work_queue(this_cpu_ptr(&late_unlock.work));
}

/* Nothing tells of a write to a file, so one that is open for that is not fixed text. */
bool user_text_note_region(struct text_regions *regions, struct vm_area_struct *vma)
{
	const struct file *file = vma->vm_file;

	if (!perf_text_is_fixed(vma) ||
	    (file && ((file->f_mode & FMODE_WRITE) || inode_is_open_for_write(file_inode(file)))))
		return false;

	regions->region[regions->next++ % TEXT_REGIONS] = (struct text_region){
		atomic64_read(&vma->vm_mm->perf_text_id), vma->vm_start, vma->vm_end,
	};
	return true;
}

static void confine(struct stack_walk *walk, unsigned long start, unsigned long end)
{
	walk->low = start;
	walk->limit = end;
}

/* Let the walk read the mapping around @pc and nothing else, but for the stack. */
enum code_text code_walk_confine_to_text(struct code_walk *walk, unsigned long pc)
{
	struct user_walk *user = container_of(walk, struct user_walk, code);
	struct vm_area_struct *vma;

	user_walk_ask_for_time(user);

	/* A call can be the last instruction in a mapping. */
	pc = (pc & ~1UL) - !walk->walk.interrupted;
	if (pc >= walk->stack_limit)
		return CODE_TEXT_NONE;

	for (unsigned int i = 1; user->regions && i <= TEXT_REGIONS; i++) {
		const struct text_region *region =
			&user->regions->region[(user->regions->next - i) % TEXT_REGIONS];

		if (region->text_id == walk->text_id && pc >= region->start && pc < region->end) {
			confine(&walk->walk, region->start, region->end);
			return CODE_TEXT_FIXED;
		}
	}

	vma = find_mapping(user, pc);
	if (!user->has_lock) {
		if (IS_ENABLED(CONFIG_PREEMPT_RT))
			user_text_touch_later(pc);
		confine(&walk->walk, 0, walk->stack_limit);
		return CODE_TEXT_CHANGING;
	}
	if (!vma || (vma->vm_flags & (VM_EXEC | VM_IO)) != VM_EXEC)
		return CODE_TEXT_NONE;

	confine(&walk->walk, vma->vm_start, vma->vm_end);
	return user_text_note_region(user->regions, vma) ? CODE_TEXT_FIXED : CODE_TEXT_CHANGING;
}

static bool map_page(struct user_walk *user, unsigned long page)
{
	struct vm_area_struct *vma = find_mapping(user, page);
	struct folio *folio;
	pgoff_t index;

	if (!vma || !vma->vm_file || !perf_text_is_fixed(vma) || is_vm_hugetlb_page(vma))
		return false;

	index = linear_page_index(vma, page);
	folio = filemap_get_folio(vma->vm_file->f_mapping, index);
	if (IS_ERR(folio))
		return false;
	if (!folio_test_uptodate(folio)) {
		folio_put(folio);
		return false;
	}

	unmap_page(user);
	user->folio = folio;
	user->page = page;
	user->content = kmap_local_page(folio_file_page(folio, index));
	return true;
}

/* The file has the text as it was built, without the breakpoints of debuggers and uprobes. */
bool user_text_read_hidden(struct stack_walk *walk, unsigned long addr, u32 *word)
{
	struct user_walk *user = container_of(walk, struct user_walk, code.walk);
	const unsigned long page = addr & PAGE_MASK;

	if (addr < walk->low || addr >= walk->limit)
		return false;

	if ((user->folio && user->page == page) || map_page(user, page)) {
		walk->hidden_page = page;
		*word = user->content[offset_in_page(addr) / sizeof(*word)];
		return true;
	}
	if (walk->hidden_page == page && stack_walk_read(walk, addr, word))
		return true;

	if (!user->code.missed_text)
		user_text_touch_later(addr);
	user->code.missed_text = true;
	return false;
}
