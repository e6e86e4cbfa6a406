// SPDX-License-Identifier: GPL-2.0-or-later
/* Each CPU's timer: a counter that all have in common, and a delay that ends in an interrupt. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "hw/irq.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"

#define CR_ENABLE	CR(0, BANK_TIMER)
#define CR_STATUS	CR(1, BANK_TIMER)
#define CR_COUNT	CR(3, BANK_TIMER)
#define CR_DELAY	CR(6, BANK_TIMER)

#define TICK_NS		(NANOSECONDS_PER_SECOND / CSKY_TIMER_HZ)

static int64_t ticks(void)
{
	return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) / TICK_NS;
}

static void drive_line(CSKYCPU *cpu)
{
	BQL_LOCK_GUARD();
	qemu_set_irq(cpu->lines[CSKY_LINE_TIMER],
		     cpu->env.cr[CR_ENABLE] & cpu->env.cr[CR_STATUS] & 1);
}

static void expire(void *opaque)
{
	CSKYCPU *cpu = opaque;

	cpu->env.cr[CR_STATUS] |= cpu->env.cr[CR_ENABLE] & 1;
	drive_line(cpu);
}

void csky_timer_init(CSKYCPU *cpu)
{
	cpu->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, expire, cpu);
}

uint32_t csky_timer_read(CPUArchState *env, uint32_t cr)
{
	return cr == CR_COUNT ? ticks() : env->cr[cr];
}

void csky_timer_write(CPUArchState *env, uint32_t cr, uint32_t value)
{
	CSKYCPU *cpu = env_archcpu(env);

	if (cr == CR_DELAY) {
		timer_mod(cpu->timer, (ticks() + value) * TICK_NS);
	} else if (cr == CR_ENABLE || cr == CR_STATUS) {
		env->cr[cr] = value;
		drive_line(cpu);
	}
}
