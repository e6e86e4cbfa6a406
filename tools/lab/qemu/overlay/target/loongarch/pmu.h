/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The performance counters of the LA464. They exist only under icount. */
#ifndef LOONGARCH_PMU_H
#define LOONGARCH_PMU_H

#define LOONGARCH_PMU_MOST_COUNTERS	16
/* A control register, then its count, for each counter. */
#define LOONGARCH_PMU_FIRST_CSR		0x200

struct loongarch_pmu_counter {
	uint32_t control;
	uint64_t count;
};

struct loongarch_pmu {
	struct loongarch_pmu_counter counters[LOONGARCH_PMU_MOST_COUNTERS];
	uint64_t settled_icount;
	uint32_t mode;
	/* Properties */
	uint8_t nr_counters;
	uint8_t width;
	bool irq_dead;
};

static inline bool loongarch_pmu_has_csr(unsigned int csr)
{
	return csr - LOONGARCH_PMU_FIRST_CSR < 2 * LOONGARCH_PMU_MOST_COUNTERS;
}

void loongarch_pmu_reset(struct CPUArchState *env);
/* After an exception or a return from one has changed the privilege level. */
void loongarch_pmu_update(struct CPUArchState *env);

#endif
