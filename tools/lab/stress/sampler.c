// SPDX-License-Identifier: GPL-2.0
/* The events that watch all other work. Nothing reads their rings, which are overwritten. */
#include "stress.h"

static int sample_on(struct perf_event_attr attr, __u64 period, pid_t pid, int cpu)
{
	int fd;

	attr.disabled = 0;
	attr.sample_period = period;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
	/* A sample with a stack dump cannot wait for its chain. */
	if (pid && one_in(3)) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = 0xffff;
		attr.sample_stack_user = 256;
	}
	fd = open_on(&attr, pid, cpu, -1);
	if (fd >= 0)
		mmap(NULL, 5 * getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	return fd;
}

int sample_this_task(__u64 period)
{
	return sample_on(CYCLES, period, 0, -1);
}

static struct perf_event_attr tracepoint(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", name);
	return event_attr(PERF_TYPE_TRACEPOINT, read_number(path));
}

/* Walks then start in interrupts, in faults, in the scheduler and in each other. */
void sample_everything(void)
{
	static const char *const tracepoints[] = {
		"sched/sched_switch", "sched/sched_process_exec", "sched/sched_process_exit",
		"signal/signal_deliver", "mmap_lock/mmap_lock_acquire_returned",
		"sched/sched_wakeup", "sched/sched_migrate_task", "mmap/exit_mmap", "kmem/rss_stat",
		"filemap/mm_filemap_add_to_page_cache", "filemap/mm_filemap_delete_from_page_cache",
		"workqueue/workqueue_queue_work", "timer/timer_start",
		"kprobes/enter", "kprobes/leave", "uprobes/enter", "uprobes/leave",
	};

	for (int cpu = 0; cpu < count_cpus(); cpu++) {
		if (sample_on(CYCLES, 2000003 + below(2000000), -1, cpu) < 0)
			errx(1, "cannot sample cycles on CPU%d", cpu);
		sample_on(event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK), 20000003, -1,
			  cpu);
		sample_on(event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS), 53, -1, cpu);
		sample_on(tracepoint("kmem/kmalloc"), 101, -1, cpu);
		for (unsigned int i = 0; i < ARRAY_SIZE(tracepoints); i++)
			sample_on(tracepoint(tracepoints[i]), 3 + below(30), -1, cpu);
	}

	/* The caller goes on once the events are open. */
	if (!fork())
		pause();
}
