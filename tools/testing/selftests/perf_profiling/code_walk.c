// SPDX-License-Identifier: GPL-2.0
/* What only a kernel that reads the code can follow. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

#include "landmark.h"

#define SWITCH		"/proc/sys/kernel/perf_event_code_walk"
#define STATS		"/sys/kernel/perf_code_walk/"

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
	/* The alternate stack lies above the frames that the signal interrupts. */
	char other_stack[65536];

	ASSERT_EQ(sigaltstack(&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof(other_stack) },
			      NULL), 0);
	for (unsigned int i = 0; i < ARRAY_SIZE(kinds); i++) {
		const struct sigaction action = { .sa_handler = on_signal, .sa_flags = kinds[i] };

		sigaction(SIGUSR1, &action, NULL);
		ASSERT_EQ(sample(raise_signal), 0);
		EXPECT_WHOLE(count_chains(true, 0), 0);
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

#if defined(__mips__) && _MIPS_SIM == _ABIO32
/* libgcc has stubs like this, for MIPS16e code to call a function that returns a float. */
void stub_with_no_stack(work_t *work);
asm(".pushsection .text; .globl stub_with_no_stack; .ent stub_with_no_stack;"
	"stub_with_no_stack: move $18, $31; move $25, $4; jalr $25; jr $18;"
	".end stub_with_no_stack; .popsection");

static void call_through_stub(void)
{
	stub_with_no_stack(spin);
	asm volatile("" : : : "$18");
}

TEST(chain_goes_through_a_stub_with_no_stack)
{
	ASSERT_EQ(sample(call_through_stub), 0);
	EXPECT_WHOLE(count_chains(true, 4), 0);
}
#endif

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

int main(int argc, char **argv)
{
	return run_if_kernel_reads_code(argc, argv);
}
