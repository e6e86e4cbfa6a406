// SPDX-License-Identifier: GPL-2.0-or-later
/* The board's device tree. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "system/device_tree.h"
#include "board.h"

static void add_node(void *fdt, const char *path, const char *compatible)
{
	qemu_fdt_add_subnode(fdt, path);
	qemu_fdt_setprop_string(fdt, path, "compatible", compatible);
}

static uint32_t give_handle(void *fdt, const char *path)
{
	const uint32_t handle = qemu_fdt_alloc_phandle(fdt);

	qemu_fdt_setprop_cell(fdt, path, "phandle", handle);
	return handle;
}

static void add_bus(void *fdt, const char *path, uint32_t size_cells)
{
	qemu_fdt_setprop_cell(fdt, path, "#address-cells", 1);
	qemu_fdt_setprop_cell(fdt, path, "#size-cells", size_cells);
}

static void describe_cpus(void *fdt, unsigned int count)
{
	qemu_fdt_add_subnode(fdt, "/cpus");
	add_bus(fdt, "/cpus", 0);
	while (count--) {
		g_autofree char *path = g_strdup_printf("/cpus/cpu@%u", count);

		add_node(fdt, path, "csky,ck860");
		qemu_fdt_setprop_string(fdt, path, "device_type", "cpu");
		qemu_fdt_setprop_cell(fdt, path, "reg", count);
	}

	add_node(fdt, "/intc", "csky,mpintc");
	qemu_fdt_setprop(fdt, "/intc", "interrupt-controller", NULL, 0);
	qemu_fdt_setprop_cell(fdt, "/intc", "#interrupt-cells", 1);
	qemu_fdt_setprop_cell(fdt, "/", "interrupt-parent", give_handle(fdt, "/intc"));

	add_node(fdt, "/clock", "fixed-clock");
	qemu_fdt_setprop_cell(fdt, "/clock", "#clock-cells", 0);
	qemu_fdt_setprop_cell(fdt, "/clock", "clock-frequency", CSKY_TIMER_HZ);
	add_node(fdt, "/timer", "csky,mptimer");
	qemu_fdt_setprop_cell(fdt, "/timer", "clocks", give_handle(fdt, "/clock"));
	qemu_fdt_setprop_cell(fdt, "/timer", "interrupts", LINE_TIMER);

	add_node(fdt, "/pmu", "csky,csky-pmu");
	qemu_fdt_setprop_cell(fdt, "/pmu", "interrupts", LINE_PMU);
	qemu_fdt_setprop_cell(fdt, "/pmu", "count-width", CSKY_CPU(first_cpu)->pmu_width);
	/* The binding has none, but without one the stock driver ignores its interrupt. */
	qemu_fdt_setprop_cells(fdt, "/pmu", "reg", INTC_BASE, 4);
}

static void describe_devices(void *fdt)
{
	add_node(fdt, "/serial", "ns16550a");
	qemu_fdt_setprop_cells(fdt, "/serial", "reg", UART_BASE, 8);
	qemu_fdt_setprop_cell(fdt, "/serial", "interrupts", LINE_UART);
	qemu_fdt_setprop_cell(fdt, "/serial", "clock-frequency", UART_HZ);

	add_node(fdt, "/syscon", "syscon");
	qemu_fdt_setprop_cells(fdt, "/syscon", "reg", RESET_BASE, 4);
	add_node(fdt, "/reboot", "syscon-reboot");
	qemu_fdt_setprop_cell(fdt, "/reboot", "regmap", give_handle(fdt, "/syscon"));
	qemu_fdt_setprop_cell(fdt, "/reboot", "offset", 0);
	qemu_fdt_setprop_cell(fdt, "/reboot", "value", 1);
}

void *csky_board_describe(const MachineState *machine)
{
	int size;
	void *fdt = create_device_tree(&size);

	qemu_fdt_setprop_string(fdt, "/", "compatible", "qemu,ck860");
	add_bus(fdt, "/", 1);
	qemu_fdt_add_subnode(fdt, "/chosen");
	qemu_fdt_setprop_string(fdt, "/chosen", "stdout-path", "/serial");
	qemu_fdt_add_subnode(fdt, "/memory");
	qemu_fdt_setprop_string(fdt, "/memory", "device_type", "memory");
	qemu_fdt_setprop_cells(fdt, "/memory", "reg", 0, machine->ram_size);
	describe_cpus(fdt, machine->smp.cpus);
	describe_devices(fdt);
	return fdt;
}
