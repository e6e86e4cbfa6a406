/* SPDX-License-Identifier: GPL-2.0 */
/* A loop of known length, and what the tests of a CPU's PMU ask about it. */
#ifndef PMU_HELPERS_H
#define PMU_HELPERS_H

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "perf_helpers.h"

#define CYCLES		event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES)
#define INSTRUCTIONS	event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS)

/* Less than this is from a PMU that has stopped. It allows four instructions a cycle. */
#define LEAST_COUNT(instructions)	((instructions) / 4)

/* Instructions in each pass of the loop. Many, so that an emulator gets through them fast. */
#define PASS		100

#define EXPECT_NEAR(value, expected, per_mille) do {			\
	long long __value = (value), __wanted = (expected);		\
									\
	EXPECT_LE(llabs(__value - __wanted), __wanted * (per_mille) / 1000)	\
		TH_LOG("%lld is too far from %lld", __value, __wanted);	\
} while (0)

#ifdef __arm__
#define HAVE_KNOWN_LOOP	true

/* Not inline, as the compiler cannot see how long it is. */
static noinline void run_instructions(__u64 count)
{
	unsigned long passes = count / PASS, scratch = 0;

	asm volatile("1:	.rept	%c2\n"
		     "		adds	%1, %1, #1\n"
		     "		.endr\n"
		     "		subs	%0, %0, #1\n"
		     "		bne	1b"
		     : "+l" (passes), "+l" (scratch) : "i" (PASS - 2) : "cc");
}
#elif defined(__mips__) && !defined(__mips16)
#define HAVE_KNOWN_LOOP	true

static noinline void run_instructions(__u64 count)
{
	unsigned int passes = count / PASS, scratch = 0;

	asm volatile("		.set	push\n"
		     "		.set	noreorder\n"
		     "1:	addiu	%0, %0, -1\n"
		     "		.rept	%2\n"
		     "		addiu	%1, %1, 1\n"
		     "		.endr\n"
		     "		bnez	%0, 1b\n"
		     "		 nop\n"
		     "		.set	pop"
		     : "+r" (passes), "+r" (scratch) : "i" (PASS - 3));
}
#elif defined(__loongarch64)
#define HAVE_KNOWN_LOOP	true

static noinline void run_instructions(__u64 count)
{
	__u64 passes = count / PASS, scratch = 0;

	asm volatile("1:	.rept	%2\n"
		     "		addi.d	%1, %1, 1\n"
		     "		.endr\n"
		     "		addi.d	%0, %0, -1\n"
		     "		bnez	%0, 1b"
		     : "+r" (passes), "+r" (scratch) : "i" (PASS - 2));
}
#elif defined(__CSKYABIV2__)
#define HAVE_KNOWN_LOOP	true

static noinline void run_instructions(__u64 count)
{
	unsigned long passes = count / PASS, scratch = 0;

	asm volatile("1:	.rept	%2\n"
		     "		addi	%1, 1\n"
		     "		.endr\n"
		     "		subi	%0, 1\n"
		     "		bnez	%0, 1b"
		     : "+r" (passes), "+r" (scratch) : "i" (PASS - 2));
}
#else
#define HAVE_KNOWN_LOOP	false

static inline void run_instructions(__u64 count)
{
}
#endif

/* Why the tests of a PMU cannot run here, or NULL. */
static inline const char *pmu_obstacle(void)
{
	struct perf_event_attr attr = CYCLES;
	int fd = open_event(&attr);

	close(fd);
	if (!HAVE_KNOWN_LOOP)
		return "no loop of known length for this architecture";
	if (fd == -EACCES)
		return "perf_event_paranoid forbids counting the kernel";
	return fd < 0 ? "no PMU counts cycles" : NULL;
}

static inline int join(struct perf_event_attr attr, int leader)
{
	attr.disabled = leader < 0;
	return open_on(&attr, 0, -1, leader);
}

static inline int count_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

static inline pid_t spin_on_cpu(int cpu)
{
	pid_t pid = fork();

	if (pid)
		return pid;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	run_on_cpu(cpu);
	for (;;)
		run_instructions(1000000);
}

static inline void end_spinner(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

static inline __u64 count_loop(int fd, __u64 instructions)
{
	ioctl(fd, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
	start_event(fd);
	run_instructions(instructions);
	stop_event(fd);
	return read_count(fd);
}

#endif /* PMU_HELPERS_H */
