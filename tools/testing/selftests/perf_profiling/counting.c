// SPDX-License-Identifier: GPL-2.0
/* Counting on a CPU's PMU, whichever driver it has. */
#include <time.h>

#include "pmu_helpers.h"

#define LOOP		100000000ULL
/* So short that most runs meet no interrupt, even on a slow CPU with HZ at 1000. */
#define SHORT_LOOP	20000ULL
/* More events than any of these PMUs has counters. */
#define TOO_MANY	33

#ifdef __mips__
#define UNMAPPED	(-EOPNOTSUPP)
#else
#define UNMAPPED	(-ENOENT)
#endif

/* A tick costs thousands of instructions, so leave the kernel out where the PMU can. */
static struct perf_event_attr loop_instructions(void)
{
	struct perf_event_attr attr = INSTRUCTIONS;
	int fd;

	attr.exclude_kernel = 1;
	fd = open_event(&attr);
	close(fd);
	return fd < 0 ? INSTRUCTIONS : attr;
}

FIXTURE(counting) {
	int instructions;
};

FIXTURE_SETUP(counting)
{
	struct perf_event_attr attr = loop_instructions();

	if (pmu_obstacle())
		SKIP(return, "%s", pmu_obstacle());
	self->instructions = open_event(&attr);
	ASSERT_GE(self->instructions, 0);
}

FIXTURE_TEARDOWN(counting)
{
}

static int compare_counts(const void *a, const void *b)
{
	return (*(const __u64 *)a > *(const __u64 *)b) - (*(const __u64 *)a < *(const __u64 *)b);
}

static __u64 median_count(int fd, __u64 instructions)
{
	__u64 counts[101];

	for (int i = 0; i < ARRAY_SIZE(counts); i++)
		counts[i] = count_loop(fd, instructions);
	qsort(counts, ARRAY_SIZE(counts), sizeof(*counts), compare_counts);
	return counts[ARRAY_SIZE(counts) / 2];
}

/*
 * With no mode filter a long run rightly counts its interrupts, and their share depends on
 * HZ and on the CPU's speed. Short runs then give the loop alone.
 */
static void check_known_loop(struct __test_metadata *_metadata, int fd)
{
	const __u64 count = count_loop(fd, LOOP);
	const bool has_interrupts = !loop_instructions().exclude_kernel;

	TH_LOG("CPU%d: %llu for %llu", sched_getcpu(), count, LOOP);
	if (!has_interrupts || count < LOOP) {
		EXPECT_NEAR(count, LOOP, 1);
		return;
	}

	EXPECT_NEAR(count, LOOP, 20);
	/* The calls that start and stop the event cancel out. */
	EXPECT_NEAR(median_count(fd, 2 * SHORT_LOOP) - median_count(fd, SHORT_LOOP), SHORT_LOOP, 1);
}

TEST_F(counting, known_loop_on_each_cpu)
{
	for (int cpu = 0; cpu < count_cpus(); cpu++) {
		ASSERT_TRUE(run_on_cpu(cpu));
		check_known_loop(_metadata, self->instructions);
	}
}

TEST_F(counting, known_loop_while_another_cpu_spins)
{
	pid_t spinner;

	if (count_cpus() < 2)
		SKIP(return, "only one CPU");

	ASSERT_TRUE(run_on_cpu(0));
	spinner = spin_on_cpu(1);
	usleep(20000);
	check_known_loop(_metadata, self->instructions);
	end_spinner(spinner);
}

/* Over two rounds of a 32-bit counter. A short run gives the cycles for each instruction. */
TEST_F_TIMEOUT(counting, wraps_are_not_lost, 200)
{
	struct perf_event_attr attr = CYCLES;
	const __u64 times = 90;
	__u64 unit, count;
	int cycles;

	/* Count on the CPU, as a task's event would be read at each context switch. */
	ASSERT_TRUE(run_on_cpu(0));
	cycles = open_on(&attr, -1, 0, -1);
	ASSERT_GE(cycles, 0);
	unit = count_loop(cycles, LOOP);
	count = count_loop(cycles, times * LOOP);
	TH_LOG("%llu cycles for %llu instructions", count, times * LOOP);
	EXPECT_NEAR(count, times * unit, 10);
}

TEST_F(counting, two_cycles_events_in_a_group)
{
	struct perf_event_attr attr = CYCLES;
	int first, second;
	__u64 count;

	/* A leader that stays disabled is left out of the check of its group. */
	attr.enable_on_exec = 1;
	first = open_event(&attr);
	second = join(CYCLES, first);
	ASSERT_GE(second, 0);
	count = count_loop(first, LOOP);
	EXPECT_GT(count, LEAST_COUNT(LOOP));
	EXPECT_NEAR(read_count(second), count, 1);
}

TEST_F(counting, group_led_by_a_software_event)
{
	int leader = join(event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK), -1);
	struct perf_event_attr attr = loop_instructions();
	int cycles, instructions;

	/* Both events exclude the same modes, as some PMUs have only one filter. */
	attr.config = PERF_COUNT_HW_CPU_CYCLES;
	cycles = join(attr, leader);
	instructions = join(loop_instructions(), leader);
	ASSERT_GE(cycles, 0);
	ASSERT_GE(instructions, 0);
	EXPECT_GT(count_loop(leader, LOOP), 0);
	EXPECT_GT(read_count(cycles), LEAST_COUNT(LOOP));
	EXPECT_NEAR(read_count(instructions), LOOP, 1);
}

/* The base-4 digits of @kinds pick the members. True if all open, and then they must run. */
static bool group_opens(struct __test_metadata *_metadata, unsigned int kinds, int size)
{
	static const __u64 configs[] = {
		PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
		PERF_COUNT_HW_BRANCH_INSTRUCTIONS, PERF_COUNT_HW_BRANCH_MISSES,
	};
	int fds[4], opened = 0;

	for (; opened < size; opened++) {
		struct perf_event_attr attr = event_attr(PERF_TYPE_HARDWARE,
							 configs[kinds >> 2 * opened & 3]);

		attr.pinned = !opened;
		attr.disabled = !opened;
		attr.enable_on_exec = !opened;
		fds[opened] = open_on(&attr, 0, -1, opened ? fds[0] : -1);
		if (fds[opened] < 0)
			break;
	}
	if (opened == size) {
		__u64 count;

		/* A pinned group that finds no room reads as an empty file. */
		start_event(fds[0]);
		EXPECT_EQ(read(fds[0], &count, sizeof(count)), sizeof(count));
	}
	for (int i = opened; i--;)
		close(fds[i]);
	return opened == size;
}

TEST_F_TIMEOUT(counting, order_in_a_group_does_not_matter, 200)
{
	bool opens[256];

	/* This group, of cycles and branch misses, has to open. */
	EXPECT_TRUE(group_opens(_metadata, 3 << 2, 2));

	/* Turning a group round and swapping its first two lead to every order. */
	for (int size = 2; size <= 4; size++) {
		for (unsigned int kinds = 0; kinds < 1U << 2 * size; kinds++)
			opens[kinds] = group_opens(_metadata, kinds, size);

		for (unsigned int kinds = 0; kinds < 1U << 2 * size; kinds++) {
			unsigned int turned = kinds >> 2 | (kinds & 3) << 2 * (size - 1);
			unsigned int swapped = (kinds & ~15) | (kinds >> 2 & 3) | (kinds & 3) << 2;

			ASSERT_EQ(opens[turned], opens[kinds]);
			ASSERT_EQ(opens[swapped], opens[kinds]);
		}
	}
}

TEST_F(counting, largest_group_counts_and_one_more_is_refused)
{
	struct perf_event_attr attr = loop_instructions();
	int members[TOO_MANY], size = 1;

	attr.enable_on_exec = 1;
	members[0] = open_event(&attr);
	while (size < TOO_MANY - 1 &&
	       (members[size] = join(loop_instructions(), members[0])) >= 0)
		size++;
	ASSERT_EQ(members[size], -EINVAL);

	/*
	 * With no mode filter, what earlier tests have left the kernel to do is counted too. The
	 * last has left hundreds of events for RCU to free.
	 */
	usleep(200000);
	count_loop(members[0], LOOP);
	while (size--)
		EXPECT_NEAR(read_count(members[size]), LOOP, 3);
}

/* A driver that counts its users can let go of the PMU twice for a member that it refuses. */
TEST_F(counting, refused_member_leaves_other_events_counting)
{
	struct perf_event_attr attr = loop_instructions();
	int members[TOO_MANY];

	start_event(self->instructions);
	attr.enable_on_exec = 1;
	for (int round = 0; round < 4; round++) {
		int size = 1;

		members[0] = open_event(&attr);
		while (size < TOO_MANY && (members[size] = join(attr, members[0])) >= 0)
			size++;
		while (size--)
			close(members[size]);
		run_instructions(LOOP / 4);
	}
	stop_event(self->instructions);
	/* With no mode filter, the work of opening events is counted too. */
	EXPECT_NEAR(read_count(self->instructions), LOOP, attr.exclude_kernel ? 1 : 100);
}

TEST_F(counting, events_have_names_in_sysfs)
{
	char text[64];

	EXPECT_TRUE(read_text(PMU_DEVICES "[ac][rp]*/format/event", text, sizeof(text)));
	EXPECT_TRUE(read_text(PMU_DEVICES "[ac][rp]*/events/*cycles", text, sizeof(text)));
}

TEST_F(counting, multiplexed_counts_scale)
{
	struct perf_event_attr attr = INSTRUCTIONS;
	struct timespec tick;
	int fds[12];

	/* Where sched_clock() counts jiffies, an event's running time can be off by a tick. */
	ASSERT_EQ(clock_getres(CLOCK_MONOTONIC_COARSE, &tick), 0);
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	for (unsigned int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = open_event(&attr);
	close(self->instructions);

	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	run_instructions(5 * LOOP);
	prctl(PR_TASK_PERF_EVENTS_DISABLE);

	for (unsigned int i = 0; i < ARRAY_SIZE(fds); i++) {
		struct { __u64 count, enabled, running; } value;

		ASSERT_EQ(read(fds[i], &value, sizeof(value)), sizeof(value));
		ASSERT_GT(value.running, 0);
		EXPECT_LT(value.running, value.enabled);
		EXPECT_NEAR((double)value.count * value.enabled / value.running, 5 * LOOP,
			    50 + 1000ULL * tick.tv_nsec / value.running);
	}
}

static __u64 count_both_modes(int fd)
{
	start_event(fd);
	run_instructions(LOOP);
	for (int i = 0; i < 10000; i++)
		syscall(__NR_getppid);
	stop_event(fd);
	return read_count(fd);
}

/* In a run each, as some PMUs have one mode filter for all counters. */
TEST_F(counting, modes_add_up)
{
	struct perf_event_attr user = INSTRUCTIONS, kernel = INSTRUCTIONS;
	int in_user, in_kernel;

	user.exclude_kernel = 1;
	kernel.exclude_user = 1;
	in_user = join(user, -1);
	if (in_user == -ENOENT || in_user == -EINVAL)
		SKIP(return, "this PMU has no mode filter");
	in_kernel = join(kernel, -1);
	ASSERT_GE(in_user, 0);
	ASSERT_GE(in_kernel, 0);

	EXPECT_NEAR(count_both_modes(in_user), LOOP, 5);
	EXPECT_GT(count_both_modes(in_kernel), 500000);
	EXPECT_NEAR(read_count(in_user) + read_count(in_kernel),
		    count_both_modes(join(INSTRUCTIONS, -1)), 1);
}

/* An ordinary user has to exclude the kernel. On ENOENT, perf falls back to its software clock. */
TEST_F(counting, user_mode_alone_opens_or_is_absent)
{
	struct perf_event_attr attr = CYCLES;
	int fd;

	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	attr.exclude_guest = 1;
	fd = join(attr, -1);
	if (fd < 0)
		EXPECT_EQ(fd, -ENOENT);
}

TEST_F(counting, bad_events_are_refused)
{
	struct perf_event_attr branches = CYCLES;

	EXPECT_EQ(join(event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_MAX), -1), -EINVAL);
	EXPECT_EQ(join(event_attr(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_MAX), -1), -EINVAL);
	EXPECT_EQ(join(event_attr(PERF_TYPE_HW_CACHE, 3 << 8), -1), -EINVAL);
	EXPECT_EQ(join(event_attr(PERF_TYPE_HW_CACHE, 2 << 16), -1), -EINVAL);
	EXPECT_EQ(join(event_attr(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_NODE), -1), UNMAPPED);

	branches.sample_period = 100000;
	branches.sample_type = PERF_SAMPLE_BRANCH_STACK;
	branches.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	EXPECT_EQ(join(branches, -1), -EOPNOTSUPP);
}

/* Event zero is often cycles, so that is what a hole in a table of events counts. */
TEST_F(counting, no_cache_event_counts_cycles)
{
	for (int n = 0; n < PERF_COUNT_HW_CACHE_MAX * 6; n++) {
		__u64 config = n / 6 | n % 3 << 8 | n / 3 % 2 << 16, count;
		int cycles = join(CYCLES, -1);
		int cache = join(event_attr(PERF_TYPE_HW_CACHE, config), cycles);

		if (cache >= 0) {
			count = count_loop(cycles, LOOP / 100);
			EXPECT_GT(llabs((long long)(count - read_count(cache))), count / 1000)
				TH_LOG("cache event %#llx", config);
		}
		close(cache);
		close(cycles);
	}
}

TEST_F(counting, cpu_counts_after_hotplug)
{
	const char *online = "/sys/devices/system/cpu/cpu1/online";

	if (count_cpus() < 2)
		SKIP(return, "only one CPU");

	ASSERT_TRUE(run_on_cpu(1));
	start_event(self->instructions);
	if (!write_text(online, "0"))
		SKIP(return, "CPU1 cannot be taken offline");
	ASSERT_TRUE(write_text(online, "1"));
	ASSERT_TRUE(run_on_cpu(1));
	EXPECT_NEAR(count_loop(self->instructions, LOOP), LOOP, 1);
}

TEST_HARNESS_MAIN
