// SPDX-License-Identifier: GPL-2.0
/* The ARMv7 cores and their events. Numbers from 0x40 up differ from core to core. */
#include "pmu_v7.h"

enum {
	L1I_CACHE_REFILL = 0x01,
	L1I_TLB_REFILL = 0x02,
	L1D_CACHE_REFILL = 0x03,
	L1D_CACHE = 0x04,
	L1D_TLB_REFILL = 0x05,
	INST_RETIRED = 0x08,
	PC_WRITE_RETIRED = 0x0c,
	BR_MIS_PRED = 0x10,
	BR_PRED = 0x12,
	L1I_CACHE = 0x14,
	L2D_CACHE = 0x16,
	L2D_CACHE_REFILL = 0x17,
	BUS_CYCLES = 0x1d,
};

#define PMUV1_NAMES	19
#define PMUV2_NAMES	ARRAY_SIZE(v7_named_events)

const struct hwpmu_named_event v7_named_events[] = {
	{ "sw_incr", V7_SW_INCR },
	{ "l1i_cache_refill", L1I_CACHE_REFILL },
	{ "l1i_tlb_refill", L1I_TLB_REFILL },
	{ "l1d_cache_refill", L1D_CACHE_REFILL },
	{ "l1d_cache", L1D_CACHE },
	{ "l1d_tlb_refill", L1D_TLB_REFILL },
	{ "ld_retired", 0x06 },
	{ "st_retired", 0x07 },
	{ "inst_retired", INST_RETIRED },
	{ "exc_taken", 0x09 },
	{ "exc_return", 0x0a },
	{ "cid_write_retired", 0x0b },
	{ "pc_write_retired", PC_WRITE_RETIRED },
	{ "br_immed_retired", 0x0d },
	{ "br_return_retired", 0x0e },
	{ "unaligned_ldst_retired", 0x0f },
	{ "br_mis_pred", BR_MIS_PRED },
	{ "cpu_cycles", V7_CPU_CYCLES },
	{ "br_pred", BR_PRED },
	[PMUV1_NAMES] = { "mem_access", 0x13 },
	{ "l1i_cache", L1I_CACHE },
	{ "l1d_cache_wb", 0x15 },
	{ "l2d_cache", L2D_CACHE },
	{ "l2d_cache_refill", L2D_CACHE_REFILL },
	{ "l2d_cache_wb", 0x18 },
	{ "bus_access", 0x19 },
	{ "memory_error", 0x1a },
	{ "inst_spec", 0x1b },
	{ "ttbr_write_retired", 0x1c },
	{ "bus_cycles", BUS_CYCLES },
};

#define CACHE(unit, op, access, miss) \
	HWPMU_CACHE(unit, op, ACCESS, access), HWPMU_CACHE(unit, op, MISS, miss)

/* Where the hardware does not tell reads from writes, both get the sum. */
#define EITHER_WAY(unit, result, code) \
	HWPMU_CACHE(unit, OP_READ, result, code), HWPMU_CACHE(unit, OP_WRITE, result, code)

#define EVERY_CORE(instructions)			\
	HWPMU_GENERIC(CPU_CYCLES, V7_CYCLES_ALIAS),	\
	HWPMU_GENERIC(INSTRUCTIONS, instructions),	\
	HWPMU_GENERIC(BRANCH_MISSES, BR_MIS_PRED),	\
	EITHER_WAY(BPU, ACCESS, BR_PRED),		\
	EITHER_WAY(BPU, MISS, BR_MIS_PRED)

#define EVERY_CORTEX(instructions, branches)		\
	EVERY_CORE(instructions),			\
	HWPMU_GENERIC(BRANCH_INSTRUCTIONS, branches),	\
	HWPMU_GENERIC(CACHE_REFERENCES, L1D_CACHE),	\
	HWPMU_GENERIC(CACHE_MISSES, L1D_CACHE_REFILL),	\
	HWPMU_CACHE(L1I, OP_READ, MISS, L1I_CACHE_REFILL),	\
	EITHER_WAY(ITLB, MISS, L1I_TLB_REFILL)

#define PLAIN_L1D	EITHER_WAY(L1D, ACCESS, L1D_CACHE), EITHER_WAY(L1D, MISS, L1D_CACHE_REFILL)
#define PLAIN_DTLB	EITHER_WAY(DTLB, MISS, L1D_TLB_REFILL)

static const struct hwpmu_event_map a5_map = {
	EVERY_CORTEX(INST_RETIRED, PC_WRITE_RETIRED), PLAIN_L1D, PLAIN_DTLB,
	HWPMU_CACHE(L1I, OP_READ, ACCESS, L1I_CACHE),
	/* Line fills by the prefetcher, and those dropped, for both caches together. */
	CACHE(L1D, OP_PREFETCH, 0xc2, 0xc3),
	CACHE(L1I, OP_PREFETCH, 0xc2, 0xc3),
};

static const struct hwpmu_event_map a7_map = {
	EVERY_CORTEX(INST_RETIRED, PC_WRITE_RETIRED), PLAIN_L1D, PLAIN_DTLB,
	HWPMU_GENERIC(BUS_CYCLES, BUS_CYCLES),
	HWPMU_CACHE(L1I, OP_READ, ACCESS, L1I_CACHE),
	EITHER_WAY(LL, ACCESS, L2D_CACHE),
	EITHER_WAY(LL, MISS, L2D_CACHE_REFILL),
};

static const struct hwpmu_event_map a8_map = {
	EVERY_CORTEX(INST_RETIRED, PC_WRITE_RETIRED), PLAIN_L1D, PLAIN_DTLB,
	HWPMU_GENERIC(STALLED_CYCLES_FRONTEND, 0x56),
	HWPMU_CACHE(L1I, OP_READ, ACCESS, 0x50),
	EITHER_WAY(LL, ACCESS, 0x43),
	EITHER_WAY(LL, MISS, 0x44),
};

/* The A9 cannot count retired instructions, only those that leave the rename stage. */
static const struct hwpmu_event_map a9_map = {
	EVERY_CORTEX(0x68, PC_WRITE_RETIRED), PLAIN_L1D, PLAIN_DTLB,
	HWPMU_GENERIC(STALLED_CYCLES_FRONTEND, 0x60),
	HWPMU_GENERIC(STALLED_CYCLES_BACKEND, 0x66),
};

/* The A12, A15 and A17 count branches as they are speculated. */
static const struct hwpmu_event_map a12_map = {
	EVERY_CORTEX(INST_RETIRED, 0x76), PLAIN_DTLB,
	HWPMU_GENERIC(BUS_CYCLES, BUS_CYCLES),
	HWPMU_CACHE(L1I, OP_READ, ACCESS, L1I_CACHE),
	CACHE(L1D, OP_READ, 0x40, L1D_CACHE_REFILL),
	CACHE(L1D, OP_WRITE, 0x41, L1D_CACHE_REFILL),
	CACHE(LL, OP_READ, 0x50, L2D_CACHE_REFILL),
	CACHE(LL, OP_WRITE, 0x51, L2D_CACHE_REFILL),
	HWPMU_CACHE(DTLB, OP_PREFETCH, MISS, 0xe7),
};

static const struct hwpmu_event_map a15_map = {
	EVERY_CORTEX(INST_RETIRED, 0x76),
	HWPMU_GENERIC(BUS_CYCLES, BUS_CYCLES),
	HWPMU_CACHE(L1I, OP_READ, ACCESS, L1I_CACHE),
	CACHE(L1D, OP_READ, 0x40, 0x42),
	CACHE(L1D, OP_WRITE, 0x41, 0x43),
	CACHE(LL, OP_READ, 0x50, 0x52),
	CACHE(LL, OP_WRITE, 0x51, 0x53),
	HWPMU_CACHE(DTLB, OP_READ, MISS, 0x4c),
	HWPMU_CACHE(DTLB, OP_WRITE, MISS, 0x4d),
};

/* Codes of five digits are region events: see pmu_v7_qcom.c. */
#define EVERY_QUALCOMM	EVERY_CORE(INST_RETIRED), PLAIN_L1D, HWPMU_GENERIC(BUS_CYCLES, V7_CPU_CYCLES)

#define EVERY_KRAIT				\
	EVERY_QUALCOMM,				\
	CACHE(L1I, OP_READ, 0x10011, 0x10010),	\
	EITHER_WAY(DTLB, ACCESS, 0x12210),	\
	EITHER_WAY(ITLB, ACCESS, 0x12222)

static const struct hwpmu_event_map krait_no_pc_write_map = { EVERY_KRAIT };

static const struct hwpmu_event_map krait_map = {
	EVERY_KRAIT,
	HWPMU_GENERIC(BRANCH_INSTRUCTIONS, PC_WRITE_RETIRED),
};

static const struct hwpmu_event_map scorpion_map = {
	EVERY_QUALCOMM,
	HWPMU_GENERIC(BRANCH_INSTRUCTIONS, PC_WRITE_RETIRED),
	CACHE(L1I, OP_READ, 0x10053, 0x10052),
	EITHER_WAY(DTLB, ACCESS, 0x12013),
	EITHER_WAY(DTLB, MISS, 0x12012),
	EITHER_WAY(ITLB, MISS, 0x12021),
};

const struct v7_model v7_cortex_a5 = { "armv7_cortex_a5", &a5_map, PMUV1_NAMES };
const struct v7_model v7_cortex_a8 = { "armv7_cortex_a8", &a8_map, PMUV1_NAMES };
const struct v7_model v7_cortex_a9 = { "armv7_cortex_a9", &a9_map, PMUV1_NAMES };
const struct v7_model v7_cortex_a7 = { "armv7_cortex_a7", &a7_map, PMUV2_NAMES, true };
const struct v7_model v7_cortex_a12 = { "armv7_cortex_a12", &a12_map, PMUV2_NAMES, true };
const struct v7_model v7_cortex_a15 = { "armv7_cortex_a15", &a15_map, PMUV2_NAMES, true };
const struct v7_model v7_cortex_a17 = { "armv7_cortex_a17", &a12_map, PMUV2_NAMES, true };

const struct v7_model v7_krait = {
	"armv7_krait", &krait_map, PMUV1_NAMES, true, V7_KRAIT_REGIONS
};

const struct v7_model v7_krait_no_pc_write = {
	"armv7_krait", &krait_no_pc_write_map, PMUV1_NAMES, true, V7_KRAIT_REGIONS
};

const struct v7_model v7_scorpion = {
	"armv7_scorpion", &scorpion_map, PMUV1_NAMES, false, V7_SCORPION_REGIONS
};

const struct v7_model v7_scorpion_mp = {
	"armv7_scorpion_mp", &scorpion_map, PMUV1_NAMES, false, V7_SCORPION_REGIONS
};
