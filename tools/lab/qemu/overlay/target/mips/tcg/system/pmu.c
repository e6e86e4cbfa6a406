// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each vCPU tallies what it does. The tallies are settled into the counters
 * that select them at every change of mode, access to a counter and alarm.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "internal.h"
#include "exec/helper-proto.h"
#include "hw/irq.h"
#include "hw/registerfields.h"
#include "system/cpu-timers.h"
#include "system/pmu-fault.h"
#include "system/vcpu-icount.h"
#include "trace/trace-root.h"

FIELD(PERFCTL, EXL, 0, 1)
FIELD(PERFCTL, K, 1, 1)
FIELD(PERFCTL, IE, 4, 1)
FIELD(PERFCTL, EVENT, 5, 10)
FIELD(PERFCTL, VPEID, 16, 4)
FIELD(PERFCTL, MT_EN, 20, 2)
FIELD(PERFCTL, TCID, 22, 8)
FIELD(PERFCTL, W, 30, 1)
FIELD(PERFCTL, M, 31, 1)

#define MT_FIELDS	(R_PERFCTL_VPEID_MASK | R_PERFCTL_MT_EN_MASK | R_PERFCTL_TCID_MASK)
#define CONFIG7_PTC	BIT(19)
#define EVENTS		256
/* How late an overflow can be noticed, for events that not every instruction causes. */
#define SKID		64

enum { ALL_THREADS, ONE_VPE, ONE_TC };

/* By event number, then by the parity of the counter. */
typedef uint8_t EventTable[EVENTS][2];

static const EventTable events_24k = {
	[0] = { MIPS_PMU_INSTRUCTIONS, MIPS_PMU_INSTRUCTIONS },
	[1] = { MIPS_PMU_INSTRUCTIONS, MIPS_PMU_INSTRUCTIONS },
	[2] = { MIPS_PMU_BRANCHES },
	[7] = { [1] = MIPS_PMU_FETCH_TLB_MISSES },
	[8] = { [1] = MIPS_PMU_DATA_TLB_MISSES },
	[15] = { MIPS_PMU_LOADS, MIPS_PMU_STORES },
};

static const EventTable events_74k = {
	[0] = { MIPS_PMU_INSTRUCTIONS, MIPS_PMU_INSTRUCTIONS },
	[1] = { MIPS_PMU_INSTRUCTIONS, MIPS_PMU_INSTRUCTIONS },
	[5] = { [1] = MIPS_PMU_FETCH_TLB_MISSES },
	[25] = { [1] = MIPS_PMU_DATA_TLB_MISSES },
	[39] = { MIPS_PMU_BRANCHES },
	[41] = { MIPS_PMU_LOADS, MIPS_PMU_STORES },
};

static const EventTable events_i6400 = {
	[0] = { MIPS_PMU_INSTRUCTIONS, MIPS_PMU_INSTRUCTIONS },
	[1] = { MIPS_PMU_INSTRUCTIONS, MIPS_PMU_INSTRUCTIONS },
	[21] = { MIPS_PMU_BRANCHES, MIPS_PMU_BRANCHES },
};

static const struct mips_pmu_model {
	uint8_t implementation;
	const EventTable *events;
	unsigned int event_bits;
	unsigned int counters;
	unsigned int width;
	bool shared_bank;
} models[] = {
	{ 0x93, &events_24k, 7, 2, 32 },
	{ 0x95, &events_24k, 7, 4, 32, .shared_bank = true },	/* 34K */
	{ 0x97, &events_74k, 7, 4, 32 },
	{ 0x99, &events_24k, 7, 2, 32 },			/* 1004K */
	{ 0xa9, &events_i6400, 8, 4, 64 },
};

/* With the MT ASE, all vCPUs are the VPEs of one core, and each has one TC. */
static CPUState *first_thread(CPUMIPSState *env)
{
	return ase_mt_available(env) ? first_cpu : env_cpu(env);
}

static CPUState *next_thread(CPUState *thread)
{
	return ase_mt_available(cpu_env(thread)) ? CPU_NEXT(thread) : NULL;
}

static struct mips_pmu_counter *bank_of(CPUMIPSState *env)
{
	return (env->pmu.model->shared_bank ? cpu_env(first_cpu) : env)->pmu.counters;
}

static bool has_bank(CPUMIPSState *env)
{
	return bank_of(env) == env->pmu.counters;
}

static uint64_t top_bit(const CPUMIPSState *env)
{
	return BIT_ULL(env->pmu.model->width - 1);
}

static enum mips_pmu_source source_of(CPUMIPSState *owner, unsigned int n)
{
	return (*owner->pmu.model->events)[FIELD_EX32(bank_of(owner)[n].control, PERFCTL,
						      EVENT)][n & 1];
}

static bool selects_thread(uint32_t control, const CPUState *thread)
{
	switch (FIELD_EX32(control, PERFCTL, MT_EN)) {
	case ALL_THREADS:
		return true;
	case ONE_VPE:
		return FIELD_EX32(control, PERFCTL, VPEID) == thread->cpu_index;
	case ONE_TC:
		return FIELD_EX32(control, PERFCTL, TCID) == thread->cpu_index;
	default:
		return false;
	}
}

static bool counts_now(uint32_t control, CPUState *thread)
{
	return (control & cpu_env(thread)->pmu.mode) && selects_thread(control, thread);
}

/* The control bit for the present mode. K, S and U follow each other as in Status.KSU. */
static uint32_t mode_of(const CPUMIPSState *env)
{
	if ((env->CP0_Status & BIT(CP0St_ERL)) || (env->hflags & MIPS_HFLAG_DM))
		return 0;
	if (env->CP0_Status & BIT(CP0St_EXL))
		return R_PERFCTL_EXL_MASK;
	return R_PERFCTL_K_MASK << MIN(extract32(env->CP0_Status, CP0St_KSU, 2), 2);
}

static void settle_thread(CPUState *thread)
{
	CPUMIPSState *env = cpu_env(thread);
	struct mips_pmu *pmu = &env->pmu;
	uint64_t icount = vcpu_icount_get(thread);

	pmu->unsettled[MIPS_PMU_INSTRUCTIONS] = icount - pmu->settled_icount;
	for (CPUState *cs = first_thread(env); cs; cs = next_thread(cs)) {
		CPUMIPSState *owner = cpu_env(cs);

		for (unsigned int n = 0; has_bank(owner) && n < pmu->model->counters; n++) {
			struct mips_pmu_counter *counter = &owner->pmu.counters[n];

			if (counts_now(counter->control, thread))
				counter->count = extract64(counter->count +
							   pmu->unsettled[source_of(owner, n)],
							   0, pmu->model->width);
		}
	}
	memset(pmu->unsettled, 0, sizeof(pmu->unsettled));
	pmu->settled_icount = icount;
	pmu->mode = mode_of(env);
}

static void settle(CPUMIPSState *env)
{
	for (CPUState *cs = first_thread(env); cs; cs = next_thread(cs))
		settle_thread(cs);
}

static void drive_irq(void *cpu)
{
	mips_pmu_drive_irq(cpu_env(cpu));
}

void mips_pmu_drive_irq(CPUMIPSState *env)
{
	bool by_pmu = pmu_fault_level(env->CP0_Cause & BIT(CP0Ca_PCI), drive_irq);
	unsigned int line = extract32(env->CP0_IntCtl, CP0IntCtl_IPPCI, 3);
	bool by_timer = line == extract32(env->CP0_IntCtl, CP0IntCtl_IPTI, 3) &&
			(env->CP0_Cause & BIT(CP0Ca_TI));

	if (line && !env_archcpu(env)->pmu_irq_dead)
		qemu_set_irq(env->irq[line], by_timer || by_pmu);
}

/* A counter in a shared bank interrupts every VPE that it counts for. */
static void update_cause(CPUState *thread)
{
	CPUMIPSState *env = cpu_env(thread);
	bool pending = false;

	for (unsigned int n = 0; n < env->pmu.model->counters; n++) {
		const struct mips_pmu_counter *counter = &bank_of(env)[n];

		pending |= (counter->control & R_PERFCTL_IE_MASK) &&
			   (counter->count & top_bit(env)) &&
			   (!env->pmu.model->shared_bank ||
			    selects_thread(counter->control, thread));
	}
	if (pending != extract32(env->CP0_Cause, CP0Ca_PCI, 1)) {
		env->CP0_Cause ^= BIT(CP0Ca_PCI);
		mips_pmu_drive_irq(env);
	}
}

static void on_alarm(void *cpu)
{
	mips_pmu_update(cpu_env(cpu));
}

/* No instruction adds more than one, so look again when the top bit could first change. */
static void watch(CPUMIPSState *owner, unsigned int n)
{
	const struct mips_pmu_counter *counter = &owner->pmu.counters[n];
	uint64_t left = top_bit(owner) - (counter->count & (top_bit(owner) - 1));
	enum mips_pmu_source source = source_of(owner, n);
	unsigned int threads = 0;

	if (!(counter->control & R_PERFCTL_IE_MASK) || source == MIPS_PMU_NOTHING ||
	    source >= MIPS_PMU_FETCH_TLB_MISSES)
		return;

	left = MIN(MAX(left, source == MIPS_PMU_INSTRUCTIONS ? 1 : SKID), UINT32_MAX);
	for (CPUState *cs = first_thread(owner); cs; cs = next_thread(cs))
		threads += counts_now(counter->control, cs);
	for (CPUState *cs = first_thread(owner); cs; cs = next_thread(cs)) {
		if (counts_now(counter->control, cs))
			vcpu_icount_set_alarm(cs, DIV_ROUND_UP(left, threads), on_alarm);
	}
}

void mips_pmu_update(CPUMIPSState *env)
{
	if (!env->pmu.model)
		return;

	settle(env);
	for (CPUState *cs = first_thread(env); cs; cs = next_thread(cs)) {
		update_cause(cs);
		for (unsigned int n = 0; n < env->pmu.model->counters; n++)
			watch(cpu_env(cs), n);
	}
}

void mips_pmu_note_exception(CPUMIPSState *env, int exception)
{
	bool fetch = env->error_code & EXCP_INST_NOTAVAIL;

	if ((exception == EXCP_TLBL || exception == EXCP_TLBS) &&
	    (env->error_code & EXCP_TLB_NOMATCH))
		env->pmu.unsettled[fetch ? MIPS_PMU_FETCH_TLB_MISSES : MIPS_PMU_DATA_TLB_MISSES]++;
	mips_pmu_update(env);
}

/* Even selects are control registers, and odd ones their counts. */
static struct mips_pmu_counter *selected(CPUMIPSState *env, uint32_t select)
{
	if (!env->pmu.model || select / 2 >= env->pmu.model->counters)
		return NULL;

	mips_pmu_update(env);
	return &bank_of(env)[select / 2];
}

target_ulong helper_pmu_read(CPUMIPSState *env, uint32_t select)
{
	const struct mips_pmu_counter *counter = selected(env, select);
	const struct mips_pmu_model *model = env->pmu.model;

	if (!counter)
		return 0;
	if (select & 1)
		return model->width == 32 ? (int32_t)counter->count : counter->count;

	return (int32_t)(counter->control | (model->width == 64 ? R_PERFCTL_W_MASK : 0) |
			 (select / 2 + 1 < model->counters ? R_PERFCTL_M_MASK : 0));
}

void helper_pmu_write(CPUMIPSState *env, uint32_t select, target_ulong value)
{
	struct mips_pmu_counter *counter = selected(env, select);
	const struct mips_pmu_model *model = env->pmu.model;

	if (!counter)
		return;

	if (select & 1) {
		counter->count = extract64(value, 0, model->width);
		trace_lab_pmu_write("count", select / 2, counter->count);
	} else {
		counter->control = extract32(value, 0, R_PERFCTL_EVENT_SHIFT + model->event_bits) |
				   (ase_mt_available(env) ? value & MT_FIELDS : 0);
		trace_lab_pmu_write("control", select / 2,
				    (uint32_t)value & ~(R_PERFCTL_W_MASK | R_PERFCTL_M_MASK));
	}
	mips_pmu_update(env);
}

void mips_pmu_reset(CPUMIPSState *env)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(models) && icount_enabled(); i++) {
		if (env->CP0_PRid >> 8 == (0x100 | models[i].implementation))
			env->pmu.model = &models[i];
	}
	if (!env->pmu.model)
		return;

	env->CP0_Config1 |= BIT(CP0C1_PC);
	if (ase_mt_available(env) && !env->pmu.model->shared_bank)
		env->CP0_Config7 |= CONFIG7_PTC;
	env->CP0_IntCtl = deposit32(env->CP0_IntCtl, CP0IntCtl_IPPCI, 3, env_archcpu(env)->pmu_irq);
}
