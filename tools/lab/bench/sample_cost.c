// SPDX-License-Identifier: GPL-2.0
/*
 * Prints what one sample costs: flat, with user chains of two depths and, given an
 * argument, in a system call without and with its kernel chain.
 * Under icount a nanosecond is an instruction, so the clock counts all of it.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define PERIOD		100003
#define PASSES		30000000
#define LOOKUPS		20000
#define RING_BYTES	(4 << 20)

static long long elapsed;
static int event = -1;
static bool in_kernel;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static __attribute__((noinline)) void level0(void)
{
	long long start;

	/* Let the kernel finish its own work, such as freeing the last ring buffer. */
	sleep(1);
	ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
	start = now();
	if (in_kernel) {
		for (int i = 0; i < LOOKUPS; i++)
			syscall(__NR_faccessat, AT_FDCWD, "/sys/kernel/../devices/system", R_OK);
	} else {
		for (int i = 0; i < PASSES; i++)
			asm volatile("" : "+r" (i));
	}
	elapsed = now() - start;
	ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
}

/* Distinct functions, as recursion would flatter anything that remembers a frame. */
#define LEVEL(n, callee) \
static __attribute__((noinline)) void level##n(void) { level##callee(); asm volatile(""); }

LEVEL(1, 0) LEVEL(2, 1) LEVEL(3, 2) LEVEL(4, 3)
LEVEL(5, 4) LEVEL(6, 5) LEVEL(7, 6) LEVEL(8, 7)
LEVEL(9, 8) LEVEL(10, 9) LEVEL(11, 10) LEVEL(12, 11)
LEVEL(13, 12) LEVEL(14, 13) LEVEL(15, 14) LEVEL(16, 15)
LEVEL(17, 16) LEVEL(18, 17) LEVEL(19, 18) LEVEL(20, 19)
LEVEL(21, 20) LEVEL(22, 21) LEVEL(23, 22) LEVEL(24, 23)
LEVEL(25, 24) LEVEL(26, 25) LEVEL(27, 26) LEVEL(28, 27)
LEVEL(29, 28) LEVEL(30, 29) LEVEL(31, 30) LEVEL(32, 31)

static void measure(const char *name, void (*workload)(void), __u64 extra)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | extra,
		.disabled = 1,
		.exclude_callchain_user = in_kernel,
	};
	unsigned long samples = 0, frames = 0;
	struct perf_event_mmap_page *ring;
	long long plain;

	event = -1;
	workload();
	plain = elapsed;

	event = syscall(__NR_perf_event_open, &attr, 0, -1, -1, 0);
	ring = mmap(NULL, getpagesize() + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
	if (ring == MAP_FAILED)
		errx(1, "cannot sample cycles");
	workload();

	for (size_t at = 0; at < ring->data_head;) {
		const struct perf_event_header *header = (void *)ring + getpagesize() + at;

		if (header->type != PERF_RECORD_SAMPLE)
			errx(1, "sampling was throttled or lost");
		samples++;
		/* The chain's length follows the three other fields, and includes a marker. */
		if (extra && ((const __u64 *)(header + 1))[3])
			frames += ((const __u64 *)(header + 1))[3] - 1;
		at += header->size;
	}
	printf("%s %.1f %.2f\n", name, (double)(elapsed - plain) / samples,
	       (double)frames / samples);
	munmap(ring, getpagesize() + RING_BYTES);
	close(event);
}

int main(int argc, char **argv)
{
	measure("flat", level0, 0);
	measure("shallow", level0, PERF_SAMPLE_CALLCHAIN);
	measure("deep", level32, PERF_SAMPLE_CALLCHAIN);
	if (argc < 2)
		return 0;

	in_kernel = true;
	measure("kernel-flat", level0, 0);
	measure("kernel", level0, PERF_SAMPLE_CALLCHAIN);
	return 0;
}
