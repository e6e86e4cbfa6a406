// SPDX-License-Identifier: GPL-2.0
/* Every generic, cache and raw event of every CPU, as the stock driver maps it and as we do. */
#include <asm/cpu.h>

#include "kselftest.h"
#include "pmu_events.h"

#define CONFIG_MIPS_MT_SMP
#define ERR_PTR(...)		NULL
#define current_cpu_type()	boot_cpu_data.type
#define boot_cpu_type()		boot_cpu_data.type

struct cpu {
	const char *name;
	unsigned int type;
	u32 processor_id;
	/* Where the stock driver is wrong, the CPU whose events it should have. */
	unsigned int should_be;
};

static struct cpu boot_cpu_data;

#include "stock_tables.h"

#define CPU(name, ...)	{ #name, CPU_##name, __VA_ARGS__ }

static const struct cpu cpus[] = {
	CPU(24K), CPU(34K), CPU(74K), CPU(1004K), CPU(INTERAPTIV), CPU(PROAPTIV),
	CPU(P5600), CPU(P6600), CPU(I6400), CPU(I6500), CPU(BMIPS5000),
	CPU(CAVIUM_OCTEON), CPU(CAVIUM_OCTEON_PLUS), CPU(CAVIUM_OCTEON2), CPU(CAVIUM_OCTEON3),
	CPU(LOONGSON64, PRID_COMP_LEGACY | PRID_IMP_LOONGSON_64C),
	CPU(LOONGSON64, PRID_COMP_LOONGSON | PRID_IMP_LOONGSON_64C),
	CPU(LOONGSON64, PRID_COMP_LOONGSON | PRID_IMP_LOONGSON_64G),
	CPU(1074K, .should_be = CPU_74K),
	CPU(LOONGSON32, .should_be = CPU_24K),
};

static const struct mips_pmu_kind *kind;
static unsigned int supported, different;

/* The number of counters, where the stock driver does not read it from the CPU. */
static int choose_stock(struct cpu cpu)
{
	int counters = 0, pmu_type;

	boot_cpu_data = cpu;
	#include "stock_choice.h"
	return counters;
}

static void compare(const char *what, u32 config, const struct mips_perf_event *stock, u32 entry)
{
	struct mips_pmu_event ours = {};
	bool same;

	if (stock && !stock->cntr_mask)
		stock = NULL;
	if (!entry || mips_pmu_decode(kind, entry & ~HWPMU_SUPPORTED, &ours))
		same = !stock;
	else
		/* The range means something only on a core with the MT ASE. */
		same = stock && ours.number == stock->event_id &&
		       ours.counters == (stock->cntr_mask & 0xf) &&
		       (!kind->core_wide || ours.core_wide == (stock->range == P));

	supported += !!stock;
	if (!same && different++ < 10)
		ksft_print_msg("%s %#x: event %u on counters %#x\n", what, config, ours.number,
			       ours.counters);
}

static void compare_tables(void)
{
	const struct hwpmu_event_map *map = kind->map, *base = map->base ?: map;

	for (int i = 0; i < PERF_COUNT_HW_MAX; i++)
		compare("generic", i, &(*mipspmu.general_event_map)[i],
			map->generic[i] ?: base->generic[i]);

	for (int i = 0; i < PERF_COUNT_HW_CACHE_MAX * 6; i++) {
		int unit = i / 6, op = i / 2 % 3, result = i % 2;

		compare("cache", unit | op << 8 | result << 16,
			&(*mipspmu.cache_event_map)[unit][op][result],
			map->cache[unit][op][result] ?: base->cache[unit][op][result]);
	}
}

static bool cpu_is_the_same(struct cpu cpu)
{
	kind = mips_pmu_identify(cpu.type, cpu.processor_id);
	supported = 0;
	different = 0;
	cpu.type = cpu.should_be ?: cpu.type;
	if (!kind || choose_stock(cpu) != (int)kind->counters)
		return false;

	compare_tables();
	for (u32 config = 0; config < 4096; config++)
		compare("raw", config, mipspmu.map_raw_event(config),
			HWPMU_CODE(config % BIT(kind->number_bits + kind->by_parity)));
	return supported > 1000 && !different;
}

static bool same_cpus_are_known(void)
{
	unsigned int known = 0;

	for (unsigned int type = 0; type < CPU_LAST; type++) {
		bool by_stock = choose_stock((struct cpu){ .type = type }) >= 0;

		if (by_stock != !!mips_pmu_identify(type, 0))
			return false;
		known += by_stock;
	}
	/* The list has three of Loongson's. */
	return known == ARRAY_SIZE(cpus) - 2;
}

int main(void)
{
	ksft_set_plan(ARRAY_SIZE(cpus) + 1);
	ksft_test_result(same_cpus_are_known(), "the same CPUs are known\n");
	for (unsigned int i = 0; i < ARRAY_SIZE(cpus); i++)
		ksft_test_result(cpu_is_the_same(cpus[i]), "%s %#x\n", cpus[i].name,
				 cpus[i].processor_id);
	ksft_finished();
}
