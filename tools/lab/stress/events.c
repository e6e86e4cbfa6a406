// SPDX-License-Identifier: GPL-2.0
/* Random calls of the perf ABI, valid and not, and more sampling than a machine can bear. */
#include "stress.h"

#define EVENTS	24
#define CALLS	60

static int fds[EVENTS];

static __u64 random_period(void)
{
	static const __u64 edges[] = {
		0, 1, 2, 0x7fffffff, 0x80000000, 0xffffffff, 1ULL << 32, 1ULL << 47, INT64_MAX,
		-1ULL,
	};

	return one_in(4) ? any_of(edges) : below(1 << below(22)) + 1;
}

static void choose_event(struct perf_event_attr *attr)
{
	static const __u32 types[] = {
		PERF_TYPE_HARDWARE, PERF_TYPE_HARDWARE, PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE,
		PERF_TYPE_RAW, PERF_TYPE_RAW, PERF_TYPE_SOFTWARE,
	};

	attr->type = one_in(20) ? below(16) : any_of(types);
	if (one_in(12))
		attr->config = random_bits() >> below(64);
	else if (attr->type == PERF_TYPE_HW_CACHE)
		attr->config = below(8) | below(4) << 8 | below(3) << 16;
	else
		attr->config = below(attr->type == PERF_TYPE_RAW ? 1 << below(11) : 1 << below(5));
}

static void choose_samples(struct perf_event_attr *attr)
{
	const __u64 usual = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ |
			    PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_PERIOD | PERF_SAMPLE_REGS_USER |
			    PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR;

	attr->sample_period = random_period();
	attr->freq = one_in(5);
	attr->sample_type = random_bits() & (one_in(10) ? PERF_SAMPLE_MAX - 1 : usual);
	attr->sample_regs_user = random_bits() >> (one_in(8) ? below(48) : 48);
	attr->sample_regs_intr = random_bits() >> (one_in(8) ? below(48) : 48);
	attr->sample_stack_user = one_in(10) ? below(70000) : 8 * below(64);
	attr->sample_max_stack = below(130);
	attr->exclude_callchain_kernel = one_in(4);
	attr->exclude_callchain_user = one_in(4);
	attr->wakeup_events = below(4);
}

static int open_random_event(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	const bool on_cpu = one_in(4);

	choose_event(&attr);
	if (!one_in(3))
		choose_samples(&attr);
	attr.read_format = below(PERF_FORMAT_MAX);
	attr.disabled = one_in(3);
	attr.inherit = one_in(6);
	attr.pinned = one_in(10);
	attr.exclusive = one_in(20);
	attr.exclude_user = one_in(8);
	attr.exclude_kernel = one_in(6);
	attr.exclude_hv = one_in(12);
	attr.exclude_idle = one_in(30);
	attr.enable_on_exec = one_in(6);
	if (one_in(15))
		((char *)&attr)[below(sizeof(attr))] ^= 1 << below(8);

	return open_on(&attr, on_cpu ? -1 : 0, on_cpu || one_in(4) ? (int)below(3) : -1,
		       one_in(2) ? any_of(fds) : -1);
}

static void control(int fd)
{
	static const unsigned long requests[] = {
		PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE,
		PERF_EVENT_IOC_RESET, PERF_EVENT_IOC_REFRESH, PERF_EVENT_IOC_PAUSE_OUTPUT,
	};
	__u64 period = random_period();

	if (one_in(3))
		ioctl(fd, PERF_EVENT_IOC_PERIOD, &period);
	else if (one_in(8))
		ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, any_of(fds));
	else
		ioctl(fd, any_of(requests), below(3));
}

static void work_a_little(void)
{
	run_instructions(PASS + below(300000));
}

static void call_at_random(void)
{
	memset(fds, -1, sizeof(fds));
	for (int call = 0; call < CALLS; call++) {
		int *fd = &any_of(fds);
		char counts[1024];

		if (*fd < 0 || one_in(6)) {
			close(*fd);
			*fd = open_random_event();
			mmap(NULL, (1 + (1 << below(3))) * getpagesize(),
			     PROT_READ | (one_in(2) ? PROT_WRITE : 0), MAP_SHARED, *fd, 0);
		} else if (one_in(4)) {
			if (read(*fd, counts, below(sizeof(counts))) < 0)
				run_on_cpu(below(count_cpus()));
		} else {
			control(*fd);
		}
		if (one_in(40))
			in_child(work_a_little);
		else if (one_in(4))
			work_a_little();
	}
}

void misuse_events(void)
{
	in_child(call_at_random);
}

static void oversample(void)
{
	write_text("/proc/sys/kernel/perf_event_max_sample_rate", one_in(2) ? "300" : "3000");
	for (unsigned int events = 1 + below(12); events; events--)
		sample_this_task(1 + below(1 << below(12)));
	for (int i = 0; i < 4; i++) {
		run_instructions(1000000);
		usleep(below(20000));
	}
}

void sample_too_often(void)
{
	in_child(oversample);
}

/*
 * The cheapest samples, which have nowhere to go, from the rate limit that a kernel boots with.
 * Most of each interrupt is then outside the part that perf throttles by.
 */
void flood_with_interrupts(void)
{
	int events[3];

	for (unsigned int count = 1; count <= ARRAY_SIZE(events); count++) {
		write_text("/proc/sys/kernel/perf_event_max_sample_rate", "100000");
		for (unsigned int i = 0; i < count; i++) {
			struct perf_event_attr attr = i & 1 ? INSTRUCTIONS : CYCLES;

			attr.disabled = 0;
			attr.sample_period = 1 + below(1 << below(14));
			events[i] = open_event(&attr);
		}
		run_instructions(1000000);
		for (unsigned int i = 0; i < count; i++)
			close(events[i]);
	}
}

/* Each allocation on the way to the first event with call chains fails in turn. */
void fail_each_allocation(void)
{
	struct perf_event_attr attr = CYCLES;
	char text[16] = "0";

	attr.disabled = 0;
	attr.sample_period = 100003;
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	for (int nth = 1; !atoi(text); nth++) {
		int fd, file = open("/proc/thread-self/fail-nth", O_RDWR);

		if (dprintf(file, "%d", nth) < 0)
			err(1, "fail-nth");
		fd = open_event(&attr);
		if (pread(file, text, sizeof(text) - 1, 0) < 0 || pwrite(file, "0", 1, 0) < 0)
			err(1, "fail-nth");
		if (fd < 0 && atoi(text))
			errx(1, "an event is refused although no allocation has failed");
		run_instructions(300000);
		close(fd);
		close(file);
	}
}
