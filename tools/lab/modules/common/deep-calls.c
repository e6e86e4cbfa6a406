// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel frames in a module, for make bench. A number that is written to the parameter "shallow"
 * or "deep" makes the kernel spin for so many passes. "deep" does so 32 frames further down.
 */
#include <linux/kstrtox.h>
#include <linux/module.h>
#include <linux/sched.h>

/* A kernel without preemption lets other tasks run between two rounds. */
#define PASSES_IN_A_ROUND	100000

static noinline void level0(void)
{
	for (int i = PASSES_IN_A_ROUND; i; i--)
		OPTIMIZER_HIDE_VAR(i);
}

/* The barrier prevents a tail call, and the constant keeps the compiler from merging levels. */
#define LEVEL(number, callee)					\
static noinline void level##number(void)			\
{								\
	level##callee();					\
	asm volatile("" : : "i" (__COUNTER__) : "memory");	\
}

LEVEL(1, 0) LEVEL(2, 1) LEVEL(3, 2) LEVEL(4, 3)
LEVEL(5, 4) LEVEL(6, 5) LEVEL(7, 6) LEVEL(8, 7)
LEVEL(9, 8) LEVEL(10, 9) LEVEL(11, 10) LEVEL(12, 11)
LEVEL(13, 12) LEVEL(14, 13) LEVEL(15, 14) LEVEL(16, 15)
LEVEL(17, 16) LEVEL(18, 17) LEVEL(19, 18) LEVEL(20, 19)
LEVEL(21, 20) LEVEL(22, 21) LEVEL(23, 22) LEVEL(24, 23)
LEVEL(25, 24) LEVEL(26, 25) LEVEL(27, 26) LEVEL(28, 27)
LEVEL(29, 28) LEVEL(30, 29) LEVEL(31, 30) LEVEL(32, 31)

static int spin(const char *text, const struct kernel_param *param)
{
	void (*outermost)(void) = param->arg;
	int passes, err = kstrtoint(text, 10, &passes);

	for (; !err && passes > 0; passes -= PASSES_IN_A_ROUND) {
		outermost();
		cond_resched();
	}
	return err;
}

module_param_call(shallow, spin, NULL, level0, 0200);
module_param_call(deep, spin, NULL, level32, 0200);

MODULE_DESCRIPTION("Spin below a known number of frames");
MODULE_LICENSE("GPL");
