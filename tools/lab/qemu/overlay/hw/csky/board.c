// SPDX-License-Identifier: GPL-2.0-or-later
/* Putting the board together, and booting Linux's Image on it. */
#include "qemu/osdep.h"
#include <libfdt.h>
#include "cpu.h"
#include "exec/address-spaces.h"
#include "hw/char/serial-mm.h"
#include "hw/loader.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/units.h"
#include "system/device_tree.h"
#include "system/reset.h"
#include "system/runstate.h"
#include "system/system.h"
#include "board.h"

#define DTB_START	(31 * MiB)
#define INITRD_START	(32 * MiB)
#define MOST_MEMORY	(512 * MiB)
#define KERNEL_OFFSET	0x80000000

/* The first CPU starts at zero. Linux wants the device tree's address as it will map it. */
static void reset_cpu(void *opaque)
{
	CPUState *cs = opaque;

	cpu_reset(cs);
	cpu_env(cs)->regs[1] = KERNEL_OFFSET + DTB_START;
	cpu_env(cs)->cr[CR_RELEASED_CPUS] = 1;
}

static void add_cpu(struct mpintc *intc, unsigned int index)
{
	DeviceState *cpu = qdev_new(TYPE_CSKY_CPU);

	qdev_prop_set_uint32(cpu, "intc-base", INTC_BASE);
	qdev_prop_set_bit(cpu, "start-powered-off", index);
	qdev_realize_and_unref(cpu, NULL, &error_fatal);
	qdev_connect_gpio_out(cpu, CSKY_LINE_TIMER, mpintc_line(intc, index, LINE_TIMER));
	qdev_connect_gpio_out(cpu, CSKY_LINE_PMU, mpintc_line(intc, index, LINE_PMU));
	qemu_register_reset(reset_cpu, cpu);
}

static uint64_t read_reset(void *opaque, hwaddr offset, unsigned int size)
{
	return 0;
}

static void write_reset(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	qemu_system_reset_request(SHUTDOWN_CAUSE_GUEST_RESET);
}

static void add_reset_register(void)
{
	static const MemoryRegionOps ops = { .read = read_reset, .write = write_reset };
	MemoryRegion *region = g_new(MemoryRegion, 1);

	memory_region_init_io(region, NULL, &ops, NULL, "reset", 4);
	memory_region_add_subregion(get_system_memory(), RESET_BASE, region);
}

static void require(bool condition, const char *complaint, const char *file)
{
	if (!condition) {
		error_report("%s%s", complaint, file);
		exit(1);
	}
}

static uint32_t load(const char *file, hwaddr start, hwaddr end)
{
	const ssize_t size = load_image_targphys(file, start, end - start);

	require(size > 0, "cannot read or has no room for ", file);
	return start + size;
}

static void load_linux(MachineState *machine)
{
	void *fdt = machine->fdt;

	load(machine->kernel_filename, 0, DTB_START);
	qemu_fdt_setprop_string(fdt, "/chosen", "bootargs", machine->kernel_cmdline);
	if (machine->initrd_filename) {
		qemu_fdt_setprop_cell(fdt, "/chosen", "linux,initrd-start", INITRD_START);
		qemu_fdt_setprop_cell(fdt, "/chosen", "linux,initrd-end",
				      load(machine->initrd_filename, INITRD_START,
					   machine->ram_size));
	}
	fdt_pack(fdt);
	rom_add_blob_fixed("dtb", fdt, fdt_totalsize(fdt), DTB_START);
}

static void board_init(MachineState *machine)
{
	struct mpintc *intc = mpintc_create(INTC_BASE);
	int size;

	require(machine->ram_size > INITRD_START && machine->ram_size <= MOST_MEMORY,
		"the board takes from 33 to 512 MB of memory", "");
	memory_region_add_subregion(get_system_memory(), 0, machine->ram);
	for (unsigned int index = 0; index < machine->smp.cpus; index++)
		add_cpu(intc, index);
	serial_mm_init(get_system_memory(), UART_BASE, 0, mpintc_line(intc, 0, LINE_UART),
		       UART_HZ / 16, serial_hd(0), DEVICE_LITTLE_ENDIAN);
	add_reset_register();

	machine->fdt = machine->dtb ? load_device_tree(machine->dtb, &size) :
				      csky_board_describe(machine);
	require(machine->fdt, "cannot load the device tree", "");
	if (machine->kernel_filename)
		load_linux(machine);
}

static void board_class_init(MachineClass *mc)
{
	mc->desc = "C-SKY CK860";
	mc->init = board_init;
	mc->max_cpus = MOST_CPUS;
	mc->default_cpu_type = TYPE_CSKY_CPU;
	mc->default_ram_id = "ram";
	mc->default_ram_size = MOST_MEMORY;
}

DEFINE_MACHINE("ck860", board_class_init)
