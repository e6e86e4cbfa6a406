/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The PMUs of ARM11 and XScale, whose control register is PMNC. They exist only under icount. */
#ifndef ARM_PMNC_H
#define ARM_PMNC_H

/* The cycle counter is the first. */
#define PMNC_COUNTERS	5

/* Kept by counter, whichever registers a model spreads this over. */
struct pmnc {
	const struct pmnc_model *model;
	uint32_t counts[PMNC_COUNTERS];
	uint8_t events[PMNC_COUNTERS];
	uint32_t interrupts;
	uint32_t flags;
	bool enabled;
	bool divided;
	uint64_t settled_icount;
	/* A property: start as firmware that has used the PMU might leave it. */
	bool left_on;
};

void pmnc_define(ARMCPU *cpu);

#endif
