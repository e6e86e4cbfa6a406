/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_UNWIND_RECORD_H
#define _KERNEL_EVENTS_UNWIND_RECORD_H

#include <linux/perf_event.h>

/**
 * struct saved_record - a PERF_RECORD_SAMPLE that is yet to be written
 * @event: the event whose ring buffer it is for, or NULL once it has been written
 * @task: the task that was sampled
 * @data_tail: how far the ring buffer had been read when the sample was taken
 * @chain_offset: where in @data the call chain is
 * @data: the record, starting with its header
 */
struct saved_record {
	struct perf_event *event;
	struct task_struct *task;
	u64 data_tail;
	unsigned int chain_offset;
	struct perf_event_header *data;
};

bool record_can_wait(struct perf_event *event);
void record_save(struct saved_record *record, struct perf_event *event,
		 struct perf_event_header *header, struct perf_sample_data *data);
void record_write(struct saved_record *record, const struct perf_callchain_entry *chain);

static inline struct perf_callchain_entry *record_chain(const struct saved_record *record)
{
	return (void *)record->data + record->chain_offset;
}

#endif /* _KERNEL_EVENTS_UNWIND_RECORD_H */
