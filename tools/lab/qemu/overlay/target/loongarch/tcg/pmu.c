// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A cycle is an instruction, and no other event is counted. The interrupt lasts
 * while any counter that asks for it has its top bit set.
 */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "cpu.h"
#include "internals.h"
#include "exec/helper-proto.h"
#include "system/cpu-timers.h"
#include "system/pmu-fault.h"
#include "system/vcpu-icount.h"
#include "trace/trace-root.h"

FIELD(PERFCTRL, EVENT, 0, 10)
FIELD(PERFCTRL, PLV, 16, 4)
FIELD(PERFCTRL, IE, 20, 1)

#define WRITABLE	(R_PERFCTRL_EVENT_MASK | R_PERFCTRL_PLV_MASK | R_PERFCTRL_IE_MASK)
#define IRQ_PMI		10

enum { CYCLES, INSTRUCTIONS };

static bool is_counting(const struct loongarch_pmu *pmu, uint32_t control)
{
	return (control & pmu->mode) && FIELD_EX32(control, PERFCTRL, EVENT) <= INSTRUCTIONS;
}

static void on_alarm(void *cpu)
{
	loongarch_pmu_update(cpu_env(cpu));
}

static void settle(CPULoongArchState *env)
{
	struct loongarch_pmu *pmu = &env->pmu;
	uint64_t now = vcpu_icount_get(env_cpu(env)), gain = now - pmu->settled_icount;

	for (unsigned int n = 0; n < pmu->nr_counters; n++) {
		struct loongarch_pmu_counter *counter = &pmu->counters[n];

		if (is_counting(pmu, counter->control))
			counter->count = extract64(counter->count + gain, 0, pmu->width);
	}
	pmu->settled_icount = now;
	pmu->mode = BIT(R_PERFCTRL_PLV_SHIFT + FIELD_EX64(env->CSR_CRMD, CSR_CRMD, PLV));
}

void loongarch_pmu_update(CPULoongArchState *env)
{
	struct loongarch_pmu *pmu = &env->pmu;
	uint64_t top_bit = BIT_ULL(pmu->width - 1);
	bool pending = false;

	if (!pmu->nr_counters)
		return;

	settle(env);
	for (unsigned int n = 0; n < pmu->nr_counters && !pmu->irq_dead; n++) {
		const struct loongarch_pmu_counter *counter = &pmu->counters[n];
		uint64_t left = top_bit - (counter->count & (top_bit - 1));

		if (!(counter->control & R_PERFCTRL_IE_MASK))
			continue;
		pending |= !!(counter->count & top_bit);
		if (is_counting(pmu, counter->control))
			vcpu_icount_set_alarm(env_cpu(env), MIN(left, UINT32_MAX), on_alarm);
	}

	pending = pmu_fault_level(pending, on_alarm);
	if (pending != extract64(env->CSR_ESTAT, IRQ_PMI, 1)) {
		BQL_LOCK_GUARD();
		loongarch_cpu_set_irq(env_archcpu(env), IRQ_PMI, pending);
	}
}

/* Writes the bits in @mask and returns the old value, as all three CSR instructions do. */
target_ulong helper_pmu_exchange(CPULoongArchState *env, uint32_t csr, target_ulong value,
				 target_ulong mask)
{
	unsigned int n = (csr - LOONGARCH_PMU_FIRST_CSR) / 2;
	struct loongarch_pmu_counter *counter = &env->pmu.counters[n];
	uint64_t old;

	if (n >= env->pmu.nr_counters)
		return 0;

	settle(env);
	old = csr & 1 ? counter->count : counter->control;
	value = (value & mask) | (old & ~mask);
	if (csr & 1)
		counter->count = extract64(value, 0, env->pmu.width);
	else
		counter->control = value & WRITABLE;
	if (mask)
		trace_lab_pmu_write(csr & 1 ? "count" : "control", n, value);
	loongarch_pmu_update(env);
	return old;
}

void loongarch_pmu_reset(CPULoongArchState *env)
{
	struct loongarch_pmu *pmu = &env->pmu;
	uint32_t word = R_CPUCFG6_PMP_MASK;

	memset(pmu->counters, 0, sizeof(pmu->counters));
	pmu->nr_counters = icount_enabled() ? MIN(pmu->nr_counters, ARRAY_SIZE(pmu->counters)) : 0;
	pmu->width = MIN(MAX(pmu->width, 2), 64);
	word = FIELD_DP32(word, CPUCFG6, PMNUM, pmu->nr_counters - 1);
	word = FIELD_DP32(word, CPUCFG6, PMBITS, pmu->width - 1);
	env->cpucfg[6] = pmu->nr_counters ? word : 0;
}
