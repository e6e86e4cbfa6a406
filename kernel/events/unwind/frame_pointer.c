// SPDX-License-Identifier: GPL-2.0
/*
 * User call chains by frame pointers.
 *
 * Compilers disagree on where a frame record lies around the frame pointer, and nothing
 * says which has built a function, or whether it has a record at all. So each of the
 * architecture's layouts is tried, and one counts only if its return address follows a call.
 *
 * A function that has not made its record yet, or never does, is missed together with
 * its place in the chain: the next frame that is reported is its caller's caller.
 */
#include <linux/container_of.h>
#include <linux/mm_types.h>
#include <linux/perf/stack_walk.h>
#include <linux/sched.h>

#include <asm/stack_walk.h>

/* A saved value that is further up than this is taken to be no frame pointer. */
#define LARGEST_FRAME	(16 << 20)

static const struct frame_layout layouts[] = STACK_WALK_FRAME_LAYOUTS;

/**
 * struct record_walk - a walk by frame records
 * @walk: the frame
 * @fp: its frame pointer, for each value of bit 0 of the PC
 * @lr: the link register at the sample
 * @layout: that of the last record, or NULL before the first
 */
struct record_walk {
	struct stack_walk walk;
	unsigned long fp[2];
	unsigned long lr;
	const struct frame_layout *layout;
};

struct frame_record {
	unsigned long fp;
	unsigned long pc;
};

static __always_inline bool read_record(const struct record_walk *records, unsigned long fp,
					const struct frame_layout *layout,
					struct frame_record *record)
{
	int err = 0;

	record->fp = stack_walk_load_long(fp + layout->fp_offset, TASK_SIZE, &err);
	record->pc = layout->pc_offset == FRAME_PC_IN_LR ? records->lr :
		     stack_walk_load_long(fp + layout->pc_offset, TASK_SIZE, &err);
	return !err;
}

static __always_inline bool links_upwards(unsigned long fp, const struct frame_record *record)
{
	return record->fp - fp - 1 < LARGEST_FRAME && IS_ALIGNED(record->fp, sizeof(long));
}

/* perf itself puts the real return address in place of a uretprobe's trampoline. */
static noinline bool is_uretprobe(unsigned long pc)
{
	struct stack_walk probed = { .pc = pc };

	return stack_walk_untrace_user(&probed);
}

/*
 * fork() copies no page table entries for text, so the code before a return address often
 * cannot be read. The address is then believed if it is in the program's own text, or if the
 * frame before has shown that the code is built with this layout.
 */
static __always_inline bool is_return_address(const struct record_walk *records,
					      const struct frame_layout *layout, unsigned long pc)
{
	const struct mm_struct *mm = current->mm;
	int err = 0;

	if (likely(stack_walk_follows_call(pc, TASK_SIZE, &err)) || is_uretprobe(pc))
		return true;
	if (!err || pc >= TASK_SIZE || pc < mm->start_code)
		return false;
	return pc <= mm->end_code + 1 || (layout == records->layout && pc > mm->brk);
}

static __always_inline bool has_record(const struct record_walk *records, unsigned long fp,
				       const struct frame_layout *layout,
				       struct frame_record *record)
{
	return read_record(records, fp, layout, record) && links_upwards(fp, record) &&
	       is_return_address(records, layout, record->pc);
}

/*
 * GCC saves only the frame pointer in a leaf:
 *
 *	push	{fp}
 *	add	fp, sp, #0
 *
 * In any other function the link register is stale, and yet follows a call. So this layout
 * counts only at the sample, and only if it leads to the full record of the same compiler,
 * which is the next in the list.
 */
static bool has_leaf_record(const struct record_walk *records, unsigned long fp,
			    const struct frame_layout *layout, struct frame_record *record)
{
	struct frame_record callers;

	return records->walk.interrupted && has_record(records, fp, layout, record) &&
	       read_record(records, record->fp, layout + 1, &callers) &&
	       is_return_address(records, layout + 1, callers.pc);
}

static noinline const struct frame_layout *find_layout(const struct record_walk *records,
						       unsigned long fp,
						       struct frame_record *record)
{
	const struct frame_layout *layout;

	for (layout = layouts; layout < layouts + ARRAY_SIZE(layouts); layout++) {
		if (layout->isa == (records->walk.pc & 1) &&
		    (layout->pc_offset == FRAME_PC_IN_LR ?
		     has_leaf_record(records, fp, layout, record) :
		     has_record(records, fp, layout, record)))
			return layout;
	}

	/* The outermost record, or one whose caller keeps none, links to no other. */
	layout = records->layout;
	if (layout && layout->isa == (records->walk.pc & 1) &&
	    read_record(records, fp, layout, record) &&
	    is_return_address(records, NULL, record->pc))
		return layout;
	return NULL;
}

static __always_inline bool step(struct stack_walk *walk)
{
	struct record_walk *records = container_of(walk, struct record_walk, walk);
	const struct frame_layout *layout = records->layout;
	const unsigned int isa = walk->pc & 1;
	const unsigned long fp = records->fp[isa];
	struct frame_record record;

	if (fp < walk->sp || !IS_ALIGNED(fp, sizeof(long)))
		return false;

	if (unlikely(!layout || layout->isa != isa || !has_record(records, fp, layout, &record))) {
		struct frame_record found;

		layout = find_layout(records, fp, &found);
		if (!layout)
			return false;
		record = found;
		records->layout = layout + (layout->pc_offset == FRAME_PC_IN_LR);
	}

	records->fp[isa] = record.fp;
	walk->pc = record.pc;
	walk->sp = fp + layout->end_offset;
	walk->interrupted = false;
	return true;
}

static __always_inline bool accept(struct stack_walk *walk)
{
	return true;
}

static const struct stack_stepper record_stepper = {
	.step = step,
	.accept = accept,
};

/* Store the callers of the user code that has these registers. */
void stack_walk_frame_pointers(const struct frame_pointer_regs *regs,
			       struct perf_callchain_entry_ctx *entry)
{
	struct record_walk records = {
		.walk = { .pc = regs->pc, .sp = regs->sp, .interrupted = true },
		.fp = { regs->fp[0], regs->fp[1] },
		.lr = regs->lr,
	};
	unsigned long access;

	if (!stack_walk_can_read_user())
		return;

	access = stack_walk_begin_user();
	stack_walk_callers(&records.walk, &record_stepper, entry);
	stack_walk_end_user(access);
}
