/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The performance counters of MIPS cores, in CP0 register 25. They exist only under icount. */
#ifndef MIPS_PMU_H
#define MIPS_PMU_H

#define MIPS_PMU_COUNTERS	4

/* What the emulator can count truly. A cycle is an instruction. */
enum mips_pmu_source {
	MIPS_PMU_NOTHING,
	MIPS_PMU_INSTRUCTIONS,
	MIPS_PMU_BRANCHES,		/* conditional ones */
	MIPS_PMU_LOADS,
	MIPS_PMU_STORES,
	MIPS_PMU_FETCH_TLB_MISSES,
	MIPS_PMU_DATA_TLB_MISSES,
	MIPS_PMU_SOURCES,
};

struct mips_pmu_counter {
	uint32_t control;
	uint64_t count;
};

/* One vCPU's part. Its counters are unused where it shares the first vCPU's. */
struct mips_pmu {
	const struct mips_pmu_model *model;
	struct mips_pmu_counter counters[MIPS_PMU_COUNTERS];
	uint64_t unsettled[MIPS_PMU_SOURCES];
	uint64_t settled_icount;
	uint32_t mode;
};

void mips_pmu_reset(CPUArchState *env);
/* After any change of privilege level. */
void mips_pmu_update(CPUArchState *env);
void mips_pmu_note_exception(CPUArchState *env, int exception);
/* After the timer has lowered a line that the counters may share. */
void mips_pmu_drive_irq(CPUArchState *env);

#endif
