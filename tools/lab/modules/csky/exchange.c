// SPDX-License-Identifier: GPL-2.0
/*
 * Loads only if the compiler knows that the exchanges write to memory. If it does not, it also
 * moves stores across them, which shows only as a rare hang with several CPUs.
 */
#include <linux/atomic.h>
#include <linux/module.h>

static int __init exchange_init(void)
{
	int full = 0, acquire = 0, relaxed = 0, swapped = 0;
	bool seen = true;

	cmpxchg(&full, 0, 1);
	seen &= full == 1;
	cmpxchg_acquire(&acquire, 0, 1);
	seen &= acquire == 1;
	cmpxchg_relaxed(&relaxed, 0, 1);
	seen &= relaxed == 1;
	xchg_relaxed(&swapped, 1);
	seen &= swapped == 1;
	return seen ? 0 : -EDOM;
}
module_init(exchange_init);

MODULE_DESCRIPTION("Check that xchg() and cmpxchg() are seen to write");
MODULE_LICENSE("GPL");
