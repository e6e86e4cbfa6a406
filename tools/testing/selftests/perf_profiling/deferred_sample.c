// SPDX-License-Identifier: GPL-2.0
/*
 * A sample in code that the kernel has not read yet waits for its task. Whatever the task does
 * next, the sample has to arrive, once, and whole.
 *
 * The kernel keeps what it has read for all processes, so each test has callers of its own.
 */
#include <poll.h>
#include <signal.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>

#include "landmark.h"

#define SYSTEM_CALLS	"/sys/kernel/tracing/events/raw_syscalls/sys_enter/id"
#define LONGEST_WAIT_US	100000

/* Defines a function that calls @call, in code that no other test runs. */
#define COLD(name, call)					\
static noinline __aligned(4096) void name(void)			\
{								\
	char room[32 + 8 * __COUNTER__], *pointer = room;	\
								\
	keep(pointer);						\
	call;							\
	keep(pointer);						\
}

static struct perf_event_attr every(__u32 type, __u64 config)
{
	struct perf_event_attr attr = event_attr(type, config);

	attr.sample_period = 1;
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	return attr;
}

/* The child goes on to @work once its event has been started. */
static noinline pid_t start_child(struct perf_event_attr attr, work_t *work)
{
	const pid_t child = fork();

	landmark = (uintptr_t)__builtin_return_address(0);
	if (!child) {
		kill(getpid(), SIGSTOP);
		work();
		_exit(0);
	}

	waitpid(child, NULL, WUNTRACED);
	if (ring_map(&ring, open_on(&attr, child, -1, -1))) {
		kill(child, SIGKILL);
		return -1;
	}
	start_event(ring.fd);
	kill(child, SIGCONT);
	return child;
}

COLD(sleep_for_ever, pause())

TEST(sample_of_a_sleeper_arrives_while_it_sleeps)
{
	const pid_t child = start_child(every(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES),
					sleep_for_ever);

	ASSERT_GT(child, 0);
	usleep(LONGEST_WAIT_US);
	EXPECT_EQ(count_chains(false, 0).whole, 1);
	kill(child, SIGKILL);
}

static void check_last_system_call(struct __test_metadata *_metadata, work_t *work)
{
	const long id = read_number(SYSTEM_CALLS);
	pid_t child;

	if (id < 0)
		SKIP(return, "no tracepoint for system calls");

	child = start_child(every(PERF_TYPE_TRACEPOINT, id), work);
	ASSERT_GT(child, 0);
	waitpid(child, NULL, 0);
	EXPECT_EQ(count_chains(false, 0).whole, 1);
}

COLD(exit_at_once, syscall(__NR_exit_group, 0))

TEST(sample_before_exit_is_whole)
{
	check_last_system_call(_metadata, exit_at_once);
}

COLD(exit_while_watched, syscall(__NR_exit_group, 0))

/* perf reads a ring buffer for the last time when its event hangs up. */
TEST(sample_before_exit_arrives_before_the_hang_up)
{
	const long id = read_number(SYSTEM_CALLS);
	struct pollfd watch = {};

	if (id < 0)
		SKIP(return, "no tracepoint for system calls");
	/* On one CPU, this reader runs as soon as it is woken, ahead of the kernel's workers. */
	run_on_cpu(sched_getcpu());
	if (sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){ 1 }))
		SKIP(return, "this user has no real-time priority");

	ASSERT_GT(start_child(every(PERF_TYPE_TRACEPOINT, id), exit_while_watched), 0);
	watch.fd = ring.fd;
	ASSERT_EQ(poll(&watch, 1, -1), 1);
	EXPECT_EQ(count_chains(false, 0).whole, 1);
}

static void exec_self(void)
{
	static char *const arguments[] = { "deferred_sample", "--exit", NULL };

	syscall(__NR_execve, "/proc/self/exe", arguments, NULL);
}

COLD(exec_at_once, exec_self())

TEST(sample_before_exec_is_whole)
{
	check_last_system_call(_metadata, exec_at_once);
}

static void change_cpus(void)
{
	for (int move = 0; move < 100; move++) {
		run_on_cpu(move % get_nprocs());
		usleep(100);
	}
}

COLD(move_around, change_cpus())

TEST(each_sample_of_a_task_that_moves_is_written_once)
{
	struct perf_event_attr attr = every(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES);
	struct tally tally;

	ASSERT_EQ(ring_map(&ring, open_event(&attr)), 0);
	below_landmark(move_around);
	tally = count_chains(false, 0);
	EXPECT_GE(tally.whole, 100);
	EXPECT_EQ(tally.whole + tally.other, read_count(ring.fd));
	EXPECT_EQ(tally.other, 0);
}

COLD(spin_in_real_time, spin())

TEST(real_time_task_gets_its_callers_without_waiting_for_them)
{
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		SKIP(return, "this user has no real-time priority");

	/* Until the kernel knows the stack's mapping it copies only a page, so sample twice. */
	for (int round = 0; round < 2; round++) {
		ASSERT_EQ(sample(round ? spin_in_real_time : spin), 0);
		usleep(LONGEST_WAIT_US);
	}
	EXPECT_WHOLE(count_chains(true, 3), 0);
}

/* fork() gives the child no page table entry that it can use without a fault. */
static noinline void fork_below_a_large_frame(void)
{
	char room[65536], *pointer = room;
	int status;

	keep(pointer);
	if (fork()) {
		wait(&status);
		_exit(WIFEXITED(status) ? WEXITSTATUS(status) : KSFT_FAIL);
	}
	sample(spin);
	keep(pointer);
}

TEST(forked_child_has_the_callers_that_it_has_inherited)
{
	fork_below_a_large_frame();
	landmark = (uintptr_t)__builtin_return_address(0);
	EXPECT_WHOLE(count_chains(true, 0), 0);
}

static unsigned long free_kilobytes(void)
{
	return sysconf(_SC_AVPHYS_PAGES) * (getpagesize() / 1024);
}

/*
 * perf frees an event and its own buffers for call chains late, which takes up to some 20 KB
 * for each CPU. The rules and the slots would take far more, so they must be allocated only once.
 */
TEST(opening_and_closing_events_takes_no_more_memory)
{
	struct perf_event_attr attr = every(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	const int rounds = 100;
	unsigned long before = 0;

	for (int round = 0; round <= rounds; round++) {
		const int fd = open_event(&attr);

		ASSERT_GE(fd, 0);
		close(fd);
		if (!round)
			before = free_kilobytes();
		ASSERT_GT(free_kilobytes() + rounds * 50 * get_nprocs(), before);
	}
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--exit"))
		return 0;
	return run_if_kernel_reads_code(argc, argv);
}
