// SPDX-License-Identifier: GPL-2.0
/* What only a kernel that reads the code can follow, and code that changes under its cache. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>

#include "perf_helpers.h"

#define SWITCH		"/proc/sys/kernel/perf_event_code_walk"
#define STATS		"/sys/kernel/perf_code_walk/"
#define ENOUGH_SAMPLES	50
/* Where the kernel's page of signal trampolines has yet to be touched */
#define MAY_BE_SHORT	2

typedef void work_t(void);

static struct ring ring;
/* The return address of the outermost frame that a chain must reach. */
static uintptr_t landmark;

static noinline __section("spin_text") void spin(void)
{
	for (int i = 0; i < 3000000; i++)
		keep(i);
}

static noinline void below_landmark(work_t *work)
{
	landmark = (uintptr_t)__builtin_return_address(0);
	keep(work);
	start_event(ring.fd);
	work();
	stop_event(ring.fd);
}

static int sample(work_t *work)
{
	struct perf_event_attr attr = event_attr(0, 0);
	int err;

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	err = ring_open_periodic(&ring, attr);
	if (!err)
		below_landmark(work);
	keep(err);
	return err;
}

struct tally {
	unsigned int whole;
	unsigned int other;
};

/* Of the samples in spin(), or of all. A whole chain has the landmark, at @depth if given. */
static struct tally count_chains(bool only_spin, unsigned int depth)
{
	struct tally tally = {};
	struct chain chain;

	while (ring_next_chain(&ring, PERF_CONTEXT_USER, &chain)) {
		unsigned int at = 0;

		if (only_spin && (chain.ips[0] < SECTION_START(spin_text) ||
				  chain.ips[0] >= SECTION_END(spin_text)))
			continue;
		while (at < chain.length && chain.ips[at] != landmark)
			at++;
		if (at < chain.length && (!depth || at == depth))
			tally.whole++;
		else
			tally.other++;
	}
	return tally;
}

#define EXPECT_WHOLE(counted, may_be_short) do {	\
	const struct tally __tally = (counted);		\
							\
	EXPECT_GE(__tally.whole, ENOUGH_SAMPLES);	\
	EXPECT_LE(__tally.other, may_be_short);		\
} while (0)

static void on_signal(int number)
{
	spin();
	keep(number);
}

static void raise_signal(void)
{
	raise(SIGUSR1);
}

TEST(chain_goes_through_a_signal_handler)
{
	const int kinds[] = { 0, SA_SIGINFO, SA_ONSTACK };
	/* This lies above the frames that the signal interrupts. */
	char other_stack[65536];

	ASSERT_EQ(sigaltstack(&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof(other_stack) },
			      NULL), 0);
	for (unsigned int i = 0; i < ARRAY_SIZE(kinds); i++) {
		const struct sigaction action = { .sa_handler = on_signal, .sa_flags = kinds[i] };

		sigaction(SIGUSR1, &action, NULL);
		ASSERT_EQ(sample(raise_signal), 0);
		EXPECT_WHOLE(count_chains(true, 0), MAY_BE_SHORT);
		ring_close(&ring);
	}
}

static void make_system_calls(void)
{
	for (int i = 0; i < 20000; i++)
		access("/proc/sys/kernel", R_OK);
}

TEST(sample_in_a_system_call_has_the_callers)
{
	ASSERT_EQ(sample(make_system_calls), 0);
	EXPECT_WHOLE(count_chains(false, 0), 0);
}

static jmp_buf way_out;

static noinline void never_return(void)
{
	for (int round = 0;; round++) {
		spin();
		keep(round);
		if (round)
			longjmp(way_out, 1);
	}
}

static void enter_endless_loop(void)
{
	if (!setjmp(way_out))
		never_return();
}

TEST(chain_goes_through_a_function_that_never_returns)
{
	ASSERT_EQ(sample(enter_endless_loop), 0);
	EXPECT_WHOLE(count_chains(true, 4), 0);
}

static void *in_thread(void *unused)
{
	return (void *)(long)sample(spin);
}

TEST(chains_end_at_the_root_of_a_program_and_of_a_thread)
{
	const long before = read_number(STATS "ended_at_root");
	struct tally in_main, threaded;
	pthread_t thread;
	void *err;

	if (before < 0)
		SKIP(return, "only root may read the counters");

	ASSERT_EQ(sample(spin), 0);
	in_main = count_chains(true, 2);
	ring_close(&ring);
	ASSERT_EQ(pthread_create(&thread, NULL, in_thread, NULL), 0);
	pthread_join(thread, &err);
	ASSERT_TRUE(!err);
	threaded = count_chains(true, 2);

	EXPECT_WHOLE(in_main, 0);
	EXPECT_WHOLE(threaded, 0);
	EXPECT_GE(read_number(STATS "ended_at_root") - before, in_main.whole + threaded.whole);
}

TEST(switched_off_it_reads_nothing)
{
	const long before = read_number(STATS "frames");

	if (!write_text(SWITCH, "0"))
		SKIP(return, "only root may use the switch");

	EXPECT_EQ(sample(spin), 0);
	EXPECT_EQ(read_number(STATS "frames"), before);
	EXPECT_FALSE(write_text(SWITCH, "2"));
	ASSERT_TRUE(write_text(SWITCH, "1"));
}

/* Two functions that can be copied anywhere, and differ only in the size of their frames. */
#define RELAY(name, bytes)					\
static __section(#name) void name##_relay(work_t *work)	\
{								\
	char room[bytes], *pointer = room;			\
								\
	keep(pointer);						\
	work();							\
	keep(pointer);						\
}

RELAY(small, 32)
RELAY(large, 96)

struct text {
	const void *start;
	size_t size;
};

static struct text small_text(void)
{
	return (struct text){ (void *)((uintptr_t)small_relay & ~1),
			      SECTION_END(small) - SECTION_START(small) };
}

static struct text large_text(void)
{
	return (struct text){ (void *)((uintptr_t)large_relay & ~1),
			      SECTION_END(large) - SECTION_START(large) };
}

static char *place;

static void call_relay(void)
{
	/* With the bit that chooses the instruction set. */
	typeof(small_relay) *relay = (void *)place + ((uintptr_t)small_relay & 1);

	relay(spin);
	keep(relay);
}

static bool map_file(struct text text)
{
	char name[] = "/tmp/code_walk.XXXXXX";
	int fd = mkstemp(name);
	bool mapped;

	if (write(fd, text.start, text.size) < 0 || close(fd))
		return false;

	fd = open(name, O_RDONLY);
	mapped = mmap(place, getpagesize(), PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
		      fd, 0) == place;
	unlink(name);
	close(fd);
	return mapped;
}

static bool unmap_first(struct text text)
{
	return !munmap(place, getpagesize()) && map_file(text);
}

static bool store(struct text text)
{
	memcpy(place, text.start, text.size);
	__builtin___clear_cache(place, place + text.size);
	return true;
}

static bool map_writable(struct text text)
{
	return mmap(place, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == place && store(text);
}

static bool unprotect(struct text text)
{
	return !mprotect(place, getpagesize(), PROT_READ | PROT_WRITE) && store(text) &&
	       !mprotect(place, getpagesize(), PROT_READ | PROT_EXEC);
}

/* As ptrace does. */
static bool poke(struct text text)
{
	int fd = open("/proc/self/mem", O_WRONLY);

	return pwrite64(fd, text.start, text.size, (uintptr_t)place) > 0 && !close(fd);
}

static int jit_file;

static bool write_jit_file(struct text text)
{
	const bool written = pwrite(jit_file, text.start, text.size, 0) > 0;

	__builtin___clear_cache(place, place + text.size);
	return written;
}

static bool map_jit_file(struct text text)
{
	jit_file = memfd_create("jit", 0);
	return !ftruncate(jit_file, getpagesize()) &&
	       mmap(place, getpagesize(), PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
		    jit_file, 0) == place && write_jit_file(text);
}

FIXTURE(replaced) {
	struct ring keeps_cache;
};

FIXTURE_VARIANT(replaced) {
	bool (*first)(struct text text);
	bool (*second)(struct text text);
};

FIXTURE_VARIANT_ADD(replaced, by_munmap) { map_file, unmap_first };
FIXTURE_VARIANT_ADD(replaced, by_map_fixed) { map_file, map_file };
FIXTURE_VARIANT_ADD(replaced, by_mprotect) { map_file, unprotect };
FIXTURE_VARIANT_ADD(replaced, by_debugger) { map_file, poke };
FIXTURE_VARIANT_ADD(replaced, by_anonymous_code) { map_file, map_writable };
FIXTURE_VARIANT_ADD(replaced, by_jit) { map_writable, store };
FIXTURE_VARIANT_ADD(replaced, by_jit_with_a_file) { map_jit_file, write_jit_file };

FIXTURE_SETUP(replaced)
{
	place = mmap(NULL, getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_TRUE(place != MAP_FAILED);

	/* The cache lasts while any event has call chains, and each CPU has its own. */
	ASSERT_TRUE(run_on_cpu(sched_getcpu()));
	ASSERT_EQ(sample(spin), 0);
	munmap(ring.page, getpagesize() + RING_BYTES);
	self->keeps_cache = ring;
}

FIXTURE_TEARDOWN(replaced)
{
	close(self->keeps_cache.fd);
}

static void check_relay(struct __test_metadata *_metadata)
{
	ASSERT_EQ(sample(call_relay), 0);
	EXPECT_WHOLE(count_chains(true, 4), 0);
	ring_close(&ring);
}

TEST_F(replaced, code_gets_a_new_rule)
{
	ASSERT_TRUE(variant->first(small_text()));
	check_relay(_metadata);
	ASSERT_TRUE(variant->second(large_text()));
	check_relay(_metadata);
}

TEST(parent_and_child_map_different_code_at_one_address)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	int status;

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.sample_period = 1000000;
	ASSERT_GE(open_event(&attr), 0);
	ASSERT_TRUE(run_on_cpu(sched_getcpu()));
	place = mmap(NULL, getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (!fork())
		_exit(!map_file(small_text()) || sample(call_relay) || count_chains(true, 4).other);
	wait(&status);
	EXPECT_EQ(status, 0);

	ASSERT_TRUE(map_file(large_text()));
	check_relay(_metadata);
}

int main(int argc, char **argv)
{
	if (!kernel_reads_code()) {
		ksft_print_header();
		ksft_set_plan(1);
		ksft_exit_skip("the kernel does not read code for call chains\n");
	}
	return test_harness_run(argc, argv);
}
