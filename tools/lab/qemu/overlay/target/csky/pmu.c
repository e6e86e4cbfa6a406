// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Coprocessor 0: a counter for each event, and one mode filter for them all. A cycle is an
 * instruction, and no other event is counted. A counter that passes zero sets its flag.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/helper-proto.h"
#include "hw/irq.h"
#include "qemu/main-loop.h"
#include "system/cpu-timers.h"
#include "system/pmu-fault.h"
#include "system/vcpu-icount.h"
#include "trace/trace-root.h"

enum { CONTROL, ENABLED = 4, INTERRUPTS, OVERFLOWS };
enum { CYCLES = 1, INSTRUCTIONS };

#define CONTROL_RUN	BIT(0)
#define CONTROL_KERNEL	BIT(2)
#define CONTROL_USER	BIT(3)
#define CONTROL_CLEAR	(BIT(30) | BIT(31))
#define COUNTERS	0x0ffffdfe

static uint64_t largest_count(CPUArchState *env)
{
	return MAKE_64BIT_MASK(0, env_archcpu(env)->pmu_width);
}

static bool is_counting(const struct csky_pmu *pmu, unsigned int n)
{
	return pmu->is_counting && (pmu->enabled & BIT(n));
}

static void settle(CPUArchState *env)
{
	struct csky_pmu *pmu = &env->pmu;
	const uint64_t now = icount_enabled() ? vcpu_icount_get(env_cpu(env)) : 0;
	const uint64_t gain = now - pmu->settled_icount;

	for (unsigned int n = CYCLES; n <= INSTRUCTIONS; n++) {
		if (!is_counting(pmu, n))
			continue;
		if (gain > largest_count(env) - pmu->counts[n])
			pmu->overflows |= BIT(n);
		pmu->counts[n] = (pmu->counts[n] + gain) & largest_count(env);
	}
	pmu->settled_icount = now;
}

static void on_alarm(void *cpu)
{
	csky_pmu_update(cpu_env(cpu));
}

void csky_pmu_update(CPUArchState *env)
{
	struct csky_pmu *pmu = &env->pmu;
	const uint32_t mode = csky_in_user_mode(env) ? CONTROL_USER : CONTROL_KERNEL;
	const uint32_t needed = CONTROL_RUN | mode;

	settle(env);
	pmu->is_counting = icount_enabled() && (pmu->control & needed) == needed;
	for (unsigned int n = CYCLES; n <= INSTRUCTIONS; n++) {
		const uint64_t left = MIN(largest_count(env) - pmu->counts[n], UINT32_MAX) + 1;

		if (is_counting(pmu, n) && (pmu->interrupts & BIT(n)))
			vcpu_icount_set_alarm(env_cpu(env), left, on_alarm);
	}

	if (pmu->is_pending != pmu_fault_level(pmu->overflows & pmu->interrupts, on_alarm)) {
		BQL_LOCK_GUARD();
		pmu->is_pending = !pmu->is_pending;
		qemu_set_irq(env_archcpu(env)->lines[CSKY_LINE_PMU], pmu->is_pending);
	}
}

static uint32_t *mask_register(struct csky_pmu *pmu, uint32_t number)
{
	return number == ENABLED ? &pmu->enabled : number == INTERRUPTS ? &pmu->interrupts :
	       number == OVERFLOWS ? &pmu->overflows : NULL;
}

/* The general registers are the halves of the counts. */
uint32_t HELPER(pmu_read)(CPUArchState *env, uint32_t is_control, uint32_t number)
{
	struct csky_pmu *pmu = &env->pmu;

	csky_pmu_update(env);
	if (!is_control)
		return number < 64 ? pmu->counts[number / 2] >> number % 2 * 32 : 0;
	if (number == CONTROL)
		return pmu->control;
	return mask_register(pmu, number) ? *mask_register(pmu, number) : 0;
}

static void write_count(CPUArchState *env, uint32_t number, uint32_t value)
{
	uint64_t *count = &env->pmu.counts[number / 2];

	*count = deposit64(*count, number % 2 * 32, 32, value) & largest_count(env);
	trace_lab_pmu_write("count", number / 2, *count);
}

void HELPER(pmu_write)(CPUArchState *env, uint32_t is_control, uint32_t number, uint32_t value)
{
	struct csky_pmu *pmu = &env->pmu;

	settle(env);
	if (!is_control) {
		if (number < 64 && (COUNTERS & BIT(number / 2)))
			write_count(env, number, value);
	} else if (number == CONTROL) {
		if (value & CONTROL_CLEAR)
			memset(pmu->counts, 0, sizeof(pmu->counts));
		pmu->control = value & ~CONTROL_CLEAR;
	} else if (mask_register(pmu, number)) {
		*mask_register(pmu, number) = value & COUNTERS;
	}

	/* As if each counter had a control register: its interrupt, and the PMU's control. */
	for (unsigned int n = 0; is_control && number == CONTROL && n < 32; n++) {
		if (pmu->enabled & BIT(n))
			trace_lab_pmu_write("control", n, extract32(pmu->interrupts, n, 1) << 4 |
					    pmu->control);
	}
	csky_pmu_update(env);
}
