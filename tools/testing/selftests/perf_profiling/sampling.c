// SPDX-License-Identifier: GPL-2.0
/* Sampling on a CPU's PMU, by its overflow interrupt or by the timer that stands in for it. */
#include <time.h>

#include "pmu_helpers.h"

#define LOOP		200000000ULL
#define PERIOD		500000
#define MAX_CPUS	8

FIXTURE(sampling) {
	struct ring ring;
};

FIXTURE_SETUP(sampling)
{
	if (pmu_obstacle())
		SKIP(return, "%s", pmu_obstacle());
}

FIXTURE_TEARDOWN(sampling)
{
}

struct tally {
	__u64 samples;
	__u64 weight;
};

static struct perf_event_attr every(struct perf_event_attr attr, __u64 period)
{
	attr.sample_period = period;
	attr.sample_type = PERF_SAMPLE_PERIOD;
	return attr;
}

static struct tally tally(struct ring *ring)
{
	struct tally total = {};
	const __u64 *sample;

	while ((sample = ring_next(ring, PERF_RECORD_SAMPLE))) {
		total.samples++;
		total.weight += *sample;
	}
	return total;
}

static bool mode_is(const char *wanted)
{
	char mode[16] = "interrupt";

	read_text(PMU_DEVICES "*/overflow_mode", mode, sizeof(mode));
	return !strcmp(mode, wanted);
}

/* This test must run first, before another has made the driver notice a dead interrupt. */
TEST_F(sampling, task_that_runs_in_short_bursts)
{
	struct perf_event_attr attr = every(CYCLES, PERIOD);

	ASSERT_EQ(ring_map(&self->ring, open_event(&attr)), 0);
	start_event(self->ring.fd);
	for (int i = 0; i < 1000; i++) {
		run_instructions(PERIOD / 5);
		usleep(1000);
	}
	stop_event(self->ring.fd);
	EXPECT_GT(read_count(self->ring.fd), LEAST_COUNT(1000 * (PERIOD / 5)));
	EXPECT_NEAR(tally(&self->ring).weight, read_count(self->ring.fd), 100);
}

static void check_period(struct __test_metadata *_metadata, struct perf_event_attr attr)
{
	struct tally total;
	struct ring ring;
	__u64 count;

	attr = every(attr, PERIOD);
	ASSERT_EQ(ring_map(&ring, open_event(&attr)), 0);
	count = count_loop(ring.fd, LOOP);
	total = tally(&ring);
	TH_LOG("%llu samples weigh %llu of %llu", total.samples, total.weight, count);
	EXPECT_GT(count, LEAST_COUNT(LOOP));
	/* A dead interrupt costs a few milliseconds of samples before it is noticed. */
	EXPECT_NEAR(total.samples, count / PERIOD, mode_is("interrupt") ? 5 : 60);
	EXPECT_NEAR(total.weight, count, 10);
	ring_close(&ring);
}

TEST_F(sampling, one_sample_for_each_period_of_cycles)
{
	check_period(_metadata, CYCLES);
}

TEST_F(sampling, one_sample_for_each_period_of_instructions)
{
	check_period(_metadata, INSTRUCTIONS);
}

TEST_F_TIMEOUT(sampling, period_beyond_the_range_of_a_counter, 200)
{
	const __u64 period = 3000000000ULL;
	struct perf_event_attr attr = every(INSTRUCTIONS, period);

	ASSERT_EQ(ring_map(&self->ring, open_event(&attr)), 0);
	count_loop(self->ring.fd, period * 8 / 10);
	EXPECT_EQ(tally(&self->ring).samples, 0);
	count_loop(self->ring.fd, period * 4 / 10);
	EXPECT_EQ(tally(&self->ring).samples, 1);
}

TEST_F(sampling, overflows_at_one_time_give_a_sample_each)
{
	struct perf_event_attr attr = every(INSTRUCTIONS, PERIOD);
	struct ring rings[2];

	attr.sample_type = PERF_SAMPLE_ID;
	ASSERT_EQ(ring_map(&rings[0], join(attr, -1)), 0);
	ASSERT_EQ(ring_map(&rings[1], join(attr, rings[0].fd)), 0);
	EXPECT_GT(count_loop(rings[0].fd, LOOP), LEAST_COUNT(LOOP));

	for (int i = 0; i < 2; i++) {
		__u64 id, own = 0, foreign = 0;
		const __u64 *sample;

		ASSERT_EQ(ioctl(rings[i].fd, PERF_EVENT_IOC_ID, &id), 0);
		while ((sample = ring_next(&rings[i], PERF_RECORD_SAMPLE)))
			++*(*sample == id ? &own : &foreign);
		EXPECT_EQ(foreign, 0);
		EXPECT_NEAR(own, read_count(rings[i].fd) / PERIOD, mode_is("interrupt") ? 5 : 60);
	}
}

TEST_F(sampling, two_cycles_events_keep_their_periods)
{
	static const __u64 periods[] = { PERIOD, 3 * PERIOD / 7 };
	struct ring rings[2];

	ASSERT_EQ(ring_map(&rings[0], join(every(CYCLES, periods[0]), -1)), 0);
	ASSERT_EQ(ring_map(&rings[1], join(every(CYCLES, periods[1]), rings[0].fd)), 0);
	EXPECT_GT(count_loop(rings[0].fd, LOOP), LEAST_COUNT(LOOP));

	for (int i = 0; i < 2; i++)
		EXPECT_NEAR(tally(&rings[i]).samples, read_count(rings[0].fd) / periods[i],
			    mode_is("interrupt") ? 5 : 60);
}

/* Most of this runs with interrupts off, so many overflows wait while the PMU is written. */
TEST_F(sampling, pending_overflow_survives_other_events)
{
	struct perf_event_attr attr = every(CYCLES, PERIOD / 5 + 3);
	int other = join(INSTRUCTIONS, -1);
	__u64 samples;

	if (!mode_is("interrupt"))
		SKIP(return, "a timer takes the samples");

	/* Pin the event, so that perf leaves it running when it schedules the other. */
	attr.pinned = 1;
	ASSERT_GE(other, 0);
	ASSERT_EQ(ring_map(&self->ring, open_event(&attr)), 0);
	start_event(self->ring.fd);
	for (int i = 0; i < 20000; i++) {
		start_event(other);
		stop_event(other);
	}
	stop_event(self->ring.fd);

	if (!mode_is("interrupt"))
		SKIP(return, "the interrupt is dead");
	samples = tally(&self->ring).samples;
	TH_LOG("%llu samples for %llu cycles", samples, read_count(self->ring.fd));
	EXPECT_GT(samples, 100);
	EXPECT_LE(read_count(self->ring.fd) / attr.sample_period - samples, 1);
}

static bool scheduler_clock_is_coarse(void)
{
	struct timespec first, next;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &first);
	do
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &next);
	while (next.tv_nsec == first.tv_nsec);
	return (next.tv_sec - first.tv_sec) * 1000000000LL + next.tv_nsec - first.tv_nsec > 500000;
}

TEST_F(sampling, frequency_is_kept)
{
	struct perf_event_attr attr = every(CYCLES, 2000);
	struct timespec start, end;
	double seconds;

	if (scheduler_clock_is_coarse())
		SKIP(return, "perf steers by the scheduler's clock, which here counts only ticks");

	attr.freq = 1;
	ASSERT_EQ(ring_map(&self->ring, open_event(&attr)), 0);
	start_event(self->ring.fd);
	run_instructions(LOOP / 2);
	tally(&self->ring);

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	run_instructions(LOOP);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
	stop_event(self->ring.fd);

	seconds = end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9;
	EXPECT_NEAR(tally(&self->ring).samples, seconds * attr.sample_freq, 100);
}

TEST_F(sampling, throttled_event_comes_back)
{
	const char *limit = "/proc/sys/kernel/perf_event_max_sample_rate";
	struct perf_event_attr attr = every(CYCLES, 50000);
	unsigned int throttles = 0, unthrottles = 0;
	char saved[32];

	ASSERT_TRUE(read_text(limit, saved, sizeof(saved)));
	if (!write_text(limit, "1000"))
		SKIP(return, "cannot lower the sample rate limit");
	EXPECT_EQ(ring_map(&self->ring, open_event(&attr)), 0);
	count_loop(self->ring.fd, LOOP);
	write_text(limit, saved);

	while (ring_next(&self->ring, PERF_RECORD_THROTTLE))
		throttles++;
	self->ring.next = 0;
	while (ring_next(&self->ring, PERF_RECORD_UNTHROTTLE))
		unthrottles++;
	self->ring.next = 0;
	EXPECT_GE(throttles, 5);
	EXPECT_GE(unthrottles + 1, throttles);
	EXPECT_LT(tally(&self->ring).samples, LOOP / attr.sample_period / 4);
}

TEST_F(sampling, slow_samples_lower_the_rate_limit)
{
	const char *limit = "/proc/sys/kernel/perf_event_max_sample_rate";
	const char *share = "/proc/sys/kernel/perf_cpu_time_max_percent";
	struct perf_event_attr attr = every(CYCLES, 50000);
	char saved_limit[32], saved_share[32];
	long lowered;

	ASSERT_TRUE(read_text(limit, saved_limit, sizeof(saved_limit)));
	ASSERT_TRUE(read_text(share, saved_share, sizeof(saved_share)));
	/* These limits allow a sample 100 ns, so the event is sure to be throttled. */
	if (!write_text(share, "1") || !write_text(limit, "100000"))
		SKIP(return, "cannot change the limits");
	EXPECT_EQ(ring_map(&self->ring, open_event(&attr)), 0);
	count_loop(self->ring.fd, LOOP / 4);
	lowered = read_number(limit);
	write_text(limit, saved_limit);
	write_text(share, saved_share);
	EXPECT_LT(lowered, 100000);
}

TEST_F(sampling, busy_cpus_get_equal_shares)
{
	struct perf_event_attr attr = every(CYCLES, PERIOD);
	int cpus = count_cpus() < MAX_CPUS ? count_cpus() : MAX_CPUS;
	__u64 fewest = -1, most = 0;
	struct ring rings[MAX_CPUS];
	pid_t spinners[MAX_CPUS];

	if (cpus < 2)
		SKIP(return, "only one CPU");

	for (int cpu = 0; cpu < cpus; cpu++) {
		ASSERT_EQ(ring_map(&rings[cpu], open_on(&attr, -1, cpu, -1)), 0);
		spinners[cpu] = spin_on_cpu(cpu);
	}
	usleep(100000);
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	sleep(1);
	prctl(PR_TASK_PERF_EVENTS_DISABLE);

	for (int cpu = 0; cpu < cpus; cpu++) {
		__u64 samples = tally(&rings[cpu]).samples;

		end_spinner(spinners[cpu]);
		TH_LOG("CPU%d: %llu samples", cpu, samples);
		EXPECT_NEAR(samples, read_count(rings[cpu].fd) / PERIOD, 50);
		fewest = samples < fewest ? samples : fewest;
		most = samples > most ? samples : most;
	}
	EXPECT_GT(fewest, 50);
	EXPECT_NEAR(most, fewest, 100);
}

TEST_F(sampling, cpu_samples_after_hotplug)
{
	const char *online = "/sys/devices/system/cpu/cpu1/online";

	if (count_cpus() < 2 || !write_text(online, "0"))
		SKIP(return, "no CPU to take offline");

	ASSERT_TRUE(run_on_cpu(0));
	check_period(_metadata, CYCLES);
	ASSERT_TRUE(write_text(online, "1"));
	ASSERT_TRUE(run_on_cpu(1));
	check_period(_metadata, CYCLES);
}

/* A driver that frees its interrupt with the last event masks it on just that CPU. */
TEST_F(sampling, cpu_that_closed_the_last_event_samples)
{
	if (count_cpus() < 2)
		SKIP(return, "only one CPU");

	ASSERT_TRUE(run_on_cpu(1));
	close(join(CYCLES, -1));
	ASSERT_TRUE(run_on_cpu(0));
	ASSERT_GE(join(CYCLES, -1), 0);
	ASSERT_TRUE(run_on_cpu(1));
	check_period(_metadata, CYCLES);
}

TEST_F(sampling, timer_refuses_what_it_would_misplace)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES);

	EXPECT_GE(open_event(&attr), 0);
	attr = every(attr, PERIOD);
	EXPECT_EQ(open_event(&attr) == -EOPNOTSUPP, mode_is("timer"));
}

TEST_HARNESS_MAIN
