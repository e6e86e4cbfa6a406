// SPDX-License-Identifier: GPL-2.0
/* Kernel call chains: from tracepoints and interrupts, and under the tracers. */
#include <time.h>

#include "perf_helpers.h"

#define TRACING		"/sys/kernel/tracing/"
#define UNTRACED	TRACING "set_ftrace_notrace"
#define RATE_LIMIT	"/proc/sys/kernel/perf_event_max_sample_rate"
#define THROTTLE	"/proc/sys/kernel/perf_cpu_time_max_percent"
#define MAX_SYMBOLS	200000

static struct symbol {
	unsigned long long address;
	char *name;
} symbols[MAX_SYMBOLS];
static unsigned int nr_symbols;

static int by_address(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return (x->address > y->address) - (x->address < y->address);
}

static bool load_symbols(void)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	struct symbol *next = symbols;

	while (file && next < symbols + MAX_SYMBOLS &&
	       fscanf(file, "%llx %*c %ms%*[^\n]", &next->address, &next->name) == 2) {
		/* These mark the start of a section, where they would hide its first function. */
		next += !strstr(next->name, "_text_start") && !strstr(next->name, "_text_end");
	}
	if (file)
		fclose(file);

	nr_symbols = next - symbols;
	qsort(symbols, nr_symbols, sizeof(*symbols), by_address);
	return nr_symbols && next[-1].address;
}

/* The chain as " callee caller ... ", with a function's aliases joined by '='. */
static const char *names_of(const struct chain *chain)
{
	static char text[16384];
	size_t used = sprintf(text, " ");

	for (unsigned int i = 0; i < chain->length && used < sizeof(text) - 1024; i++) {
		unsigned int low = 0, high = nr_symbols;

		while (high - low > 1)
			*(symbols[(low + high) / 2].address <= chain->ips[i] ? &low : &high) =
				(low + high) / 2;
		for (; low && symbols[low - 1].address == symbols[low].address; low--)
			used += sprintf(text + used, "%s=", symbols[low].name);
		used += sprintf(text + used, "%s ", symbols[low].name);
	}
	return text;
}

/* Whether each of the words appears, in this order. */
static bool has_in_order(const char *names, const char *const *words)
{
	for (; names && *words; words++)
		names = strstr(names, *words);
	return names;
}

#define HAS(names, ...)	has_in_order(names, (const char *const[]){ __VA_ARGS__, NULL })

/*
 * Where 64-bit atomics take a queued spinlock, the tracer's ring buffer takes it too, and
 * tracing the wait for that lock deadlocks. Not every kernel has these functions.
 */
static const char * const lock_waits[] = { "queued_spin_lock_slowpath", "__xchg_small" };

static bool is_untraced(const char *function)
{
	FILE *file = fopen(UNTRACED, "r");
	bool found = false;
	char name[512];

	while (file && !found && fscanf(file, "%511s", name) == 1)
		found = !strcmp(name, function);
	if (file)
		fclose(file);
	return found;
}

/* Add lock_waits[] to the tracer's notrace list. Returns a bit for each that was not in it. */
static unsigned int hide_lock_waits(void)
{
	unsigned int hidden = 0;

	for (size_t i = 0; i < ARRAY_SIZE(lock_waits); i++) {
		if (!is_untraced(lock_waits[i]) && write_text(UNTRACED, lock_waits[i]))
			hidden |= 1U << i;
	}
	return hidden;
}

static void show_lock_waits(unsigned int hidden)
{
	char removal[64];

	for (size_t i = 0; i < ARRAY_SIZE(lock_waits); i++) {
		snprintf(removal, sizeof(removal), "!%s", lock_waits[i]);
		if (hidden & 1U << i)
			write_text(UNTRACED, removal);
	}
}

FIXTURE(kernel) {
	struct ring ring;
	int probe;
	unsigned int hidden;
	char rate_limit[32];
	char throttle[32];
};

FIXTURE_VARIANT(kernel) {
	bool graph_tracer;
	bool kretprobe;
};

FIXTURE_VARIANT_ADD(kernel, plain) {};
FIXTURE_VARIANT_ADD(kernel, graph_tracer) { .graph_tracer = true };
FIXTURE_VARIANT_ADD(kernel, kretprobe) { .kretprobe = true };

FIXTURE_SETUP(kernel)
{
	if (!load_symbols())
		SKIP(return, "no addresses in /proc/kallsyms");
	if (access(TRACING "events", R_OK))
		SKIP(return, "tracefs is not mounted");

	ASSERT_TRUE(read_text(RATE_LIMIT, self->rate_limit, sizeof(self->rate_limit)));
	if (variant->kretprobe) {
		struct perf_event_attr attr = event_attr(read_number(PMU_DEVICES "kprobe/type"), 1);

		attr.kprobe_func = (uintptr_t)"hrtimer_nanosleep";
		attr.disabled = 0;
		self->probe = open_event(&attr);
		if (self->probe < 0)
			SKIP(return, "no kretprobe: %s", strerror(-self->probe));
	}
	if (variant->graph_tracer) {
		self->hidden = hide_lock_waits();
		if (!write_text(TRACING "current_tracer", "function_graph")) {
			show_lock_waits(self->hidden);
			SKIP(return, "no function graph tracer");
		}
		/* The throttle's running mean would hold these slow samples against later tests. */
		ASSERT_TRUE(read_text(THROTTLE, self->throttle, sizeof(self->throttle)));
		write_text(THROTTLE, "0");
	}
}

FIXTURE_TEARDOWN(kernel)
{
	if (variant->graph_tracer) {
		write_text(TRACING "current_tracer", "nop");
		show_lock_waits(self->hidden);
		write_text(THROTTLE, self->throttle);
	}
	/* Slow samples make the kernel lower this for good, which would throttle other tests. */
	write_text(RATE_LIMIT, self->rate_limit);
}

static int open_tracepoint(struct ring *ring, const char *id_file)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_TRACEPOINT, read_number(id_file));

	attr.sample_period = 1;
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	return ring_map(ring, open_event(&attr));
}

/*
 * The graph tracer can leave a slow machine so little time that the first samples are written
 * before the kernel has read its code. So a test does its work once, and drops those samples.
 */
static void drop_samples(struct ring *ring)
{
	sleep(1);
	ring->next = ring->page->data_head;
}

/* Each C library has its own system call for usleep(). */
static void sleep_often(int fd, int sleeps)
{
	const struct timespec nap = { .tv_nsec = 50000000 };

	start_event(fd);
	/* Under the graph tracer, a short sleep can be over before the task is switched out. */
	for (int i = 0; i < sleeps; i++)
		clock_nanosleep(CLOCK_MONOTONIC, 0, &nap, NULL);
	stop_event(fd);
}

static void check_sleeps(struct __test_metadata *_metadata, struct ring *ring, const char *start,
			 bool is_traced)
{
	const int sleeps = 20;
	struct chain chain;
	int whole = 0;

	if (is_traced) {
		sleep_often(ring->fd, sleeps);
		drop_samples(ring);
	}
	sleep_often(ring->fd, sleeps);

	while (ring_next_chain(ring, PERF_CONTEXT_KERNEL, &chain)) {
		const char *names = names_of(&chain);

		/* Without static calls, a tracepoint is called through its iterator. */
		if (!strncmp(names, " __traceiter_", 13))
			names = strchr(names + 1, ' ');
		if (!strncmp(names, start, strlen(start)) &&
		    HAS(names, " do_nanosleep hrtimer_nanosleep ", "sys_clock_nanosleep"))
			whole++;
		else
			TH_LOG("%s", names);
		EXPECT_FALSE(HAS(names, "return_to_handler") || HAS(names, "trampoline"));
	}
	EXPECT_GE(whole, sleeps);
}

TEST_F(kernel, tracepoint_reaches_the_system_call)
{
	ASSERT_EQ(open_tracepoint(&self->ring, TRACING "events/sched/sched_switch/id"), 0);
	check_sleeps(_metadata, &self->ring, " __schedule schedule do_nanosleep ",
		     variant->graph_tracer);
}

TEST_F(kernel, software_event_reaches_the_system_call)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE,
						 PERF_COUNT_SW_CONTEXT_SWITCHES);

	attr.sample_period = 1;
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	ASSERT_EQ(ring_map(&self->ring, open_event(&attr)), 0);
	check_sleeps(_metadata, &self->ring, " ", variant->graph_tracer);
}

/* Spend this long in a system call that runs many small functions. */
static void look_up_paths(int fd, long milliseconds)
{
	struct timespec start, now;

	clock_gettime(CLOCK_MONOTONIC, &start);
	start_event(fd);
	do {
		for (int i = 0; i < 20; i++)
			syscall(__NR_faccessat, AT_FDCWD, "/proc/self/../sys/kernel/ostype", R_OK);
		clock_gettime(CLOCK_MONOTONIC, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 <
		 milliseconds);
	stop_event(fd);
}

static void check_share(struct __test_metadata *_metadata, struct ring *ring, const char *inner,
			unsigned int percent)
{
	unsigned int samples = 0, whole = 0;
	struct chain chain;

	while (ring_next_chain(ring, PERF_CONTEXT_KERNEL, &chain)) {
		const char *names = names_of(&chain);

		/* The kernel reads its code for earlier samples after the system call. */
		if (HAS(names, " task_work_run "))
			continue;
#ifdef __mips__
		/* This function replaces a return address before it has recorded it. */
		if (HAS(names, " prepare_ftrace_return ") && !HAS(names, "faccessat"))
			continue;
#endif

		samples++;
		whole += HAS(names, inner, "faccessat");
		/* The trampoline can be sampled, but it calls nothing of the kernel's. */
		EXPECT_FALSE(HAS(names + 1, " return_to_handler "))
			TH_LOG("%s", names);
	}
	TH_LOG("%u of %u chains reach the system call", whole, samples);
	EXPECT_GE(samples, 20);
	EXPECT_GE(whole * 100, samples * percent);
}

TEST_F(kernel, samples_reach_the_system_call)
{
	struct perf_event_attr attr = event_attr(0, 0);

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_user = 1;
	ASSERT_EQ(ring_open_periodic(&self->ring, attr), 0);
	/* The tracer makes a sample so slow that at the usual period no time would be left. */
	if (variant->graph_tracer) {
		ASSERT_EQ(ioctl(self->ring.fd, PERF_EVENT_IOC_PERIOD, &(__u64){ 2000003 }), 0);
		look_up_paths(self->ring.fd, 1000);
		drop_samples(&self->ring);
	}
	look_up_paths(self->ring.fd, variant->graph_tracer ? 1000 : 100);
	/* On its way out, the graph tracer forgets a return address before it has used it. */
	check_share(_metadata, &self->ring, " ", variant->graph_tracer ? 50 : 90);
}

TEST_F(kernel, chains_cross_the_interrupt_stack)
{
	ASSERT_EQ(open_tracepoint(&self->ring, TRACING "events/timer/hrtimer_expire_entry/id"), 0);
	if (variant->graph_tracer) {
		look_up_paths(self->ring.fd, 600);
		drop_samples(&self->ring);
	}
	look_up_paths(self->ring.fd, 600);
	check_share(_metadata, &self->ring, "hrtimer_interrupt", variant->graph_tracer ? 50 : 70);
}

TEST_HARNESS_MAIN
