// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The interrupt controller, with 64 lines that are all active while high. It has no priorities,
 * so an end of interrupt does nothing, and it sends every shared line to the first CPU.
 */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/core/cpu.h"
#include "hw/irq.h"
#include "board.h"

#define LINES		64
#define OWN_LINES	32
#define LOCAL_START	0x8000
#define LOCAL_BYTES	0x1000

#define LOCAL_SIGNAL	0x60
#define LOCAL_READY	0x6c
#define LOCAL_UNMASK	0xa0
#define LOCAL_MASK	0xa4

/* A bit for each line, for each CPU. @signals are from other CPUs, and last until they are read. */
struct mpintc {
	MemoryRegion registers;
	uint64_t levels[MOST_CPUS];
	uint64_t signals[MOST_CPUS];
	uint64_t unmasked[MOST_CPUS];
};

static uint64_t ready_for(const struct mpintc *intc, unsigned int cpu)
{
	return (intc->levels[cpu] | intc->signals[cpu]) & intc->unmasked[cpu];
}

static void update(struct mpintc *intc)
{
	CPUState *cs;

	CPU_FOREACH(cs)
		qemu_set_irq(qdev_get_gpio_in(DEVICE(cs), 0), !!ready_for(intc, cs->cpu_index));
}

static void set_line(void *opaque, int number, int level)
{
	struct mpintc *intc = opaque;
	uint64_t *levels = &intc->levels[number / LINES];

	*levels = deposit64(*levels, number % LINES, 1, !!level);
	update(intc);
}

static uint64_t mpintc_read(void *opaque, hwaddr offset, unsigned int size)
{
	const hwaddr cpu = (offset - LOCAL_START) / LOCAL_BYTES;
	struct mpintc *intc = opaque;
	unsigned int line;

	if (cpu >= MOST_CPUS || offset % LOCAL_BYTES != LOCAL_READY || !ready_for(intc, cpu))
		return 0;

	line = ctz64(ready_for(intc, cpu));
	intc->signals[cpu] &= ~BIT_ULL(line);
	update(intc);
	return line;
}

static void mpintc_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	const hwaddr cpu = (offset - LOCAL_START) / LOCAL_BYTES, reg = offset % LOCAL_BYTES;
	struct mpintc *intc = opaque;

	if (cpu >= MOST_CPUS)
		return;

	if (reg == LOCAL_SIGNAL) {
		for (unsigned int to = 0; to < MOST_CPUS; to++)
			intc->signals[to] |= extract64(value, 8 + to, 1) << (value & 15);
	} else if ((reg == LOCAL_UNMASK || reg == LOCAL_MASK) && value < LINES) {
		uint64_t *unmasked = &intc->unmasked[value < OWN_LINES ? cpu : 0];

		*unmasked = deposit64(*unmasked, value, 1, reg == LOCAL_UNMASK);
	}
	update(intc);
}

struct mpintc *mpintc_create(hwaddr base)
{
	static const MemoryRegionOps ops = {
		.read = mpintc_read,
		.write = mpintc_write,
		.endianness = DEVICE_LITTLE_ENDIAN,
	};
	struct mpintc *intc = g_new0(struct mpintc, 1);

	memory_region_init_io(&intc->registers, NULL, &ops, intc, "mpintc",
			      LOCAL_START + 8 * LOCAL_BYTES);
	memory_region_add_subregion(get_system_memory(), base, &intc->registers);
	return intc;
}

qemu_irq mpintc_line(struct mpintc *intc, unsigned int cpu, unsigned int line)
{
	return qemu_allocate_irq(set_line, intc, cpu * LINES + line);
}
