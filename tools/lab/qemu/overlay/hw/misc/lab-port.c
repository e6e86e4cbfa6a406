// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The guest's way out: output, files and power-off.
 *
 * It maps itself over any free physical address and the guest reaches it
 * through /dev/mem, so a board needs no bus, interrupt or driver for it.
 */
#include "qemu/osdep.h"
#include "chardev/char-fe.h"
#include "exec/address-spaces.h"
#include "exec/memory.h"
#include "hw/qdev-properties.h"
#include "hw/qdev-properties-system.h"
#include "system/runstate.h"
#include "lab-port.h"

#define TYPE_LAB_PORT "lab-port"
OBJECT_DECLARE_SIMPLE_TYPE(LabPort, LAB_PORT)

struct LabPort {
	DeviceState parent;
	MemoryRegion buffer;
	MemoryRegion registers;
	CharBackend channels[LAB_PORT_CHANNELS];
	uint64_t address;
};

static uint64_t lab_port_read(void *opaque, hwaddr offset, unsigned int size)
{
	return 0;
}

static void lab_port_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	LabPort *port = opaque;
	hwaddr index = offset / 4;

	if (index == LAB_PORT_POWER_OFF)
		qemu_system_shutdown_request(SHUTDOWN_CAUSE_GUEST_SHUTDOWN);
	else if (index < LAB_PORT_CHANNELS)
		qemu_chr_fe_write_all(&port->channels[index],
				      memory_region_get_ram_ptr(&port->buffer),
				      MIN(value, LAB_PORT_BUFFER_SIZE));
}

static const MemoryRegionOps lab_port_ops = {
	.read = lab_port_read,
	.write = lab_port_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
};

static void lab_port_realize(DeviceState *dev, Error **errp)
{
	MemoryRegion *system = get_system_memory();
	LabPort *port = LAB_PORT(dev);

	if (!memory_region_init_ram(&port->buffer, OBJECT(dev), "lab-port.buffer",
				    LAB_PORT_BUFFER_SIZE, errp))
		return;
	memory_region_init_io(&port->registers, OBJECT(dev), &lab_port_ops, port,
			      "lab-port.registers", LAB_PORT_SIZE - LAB_PORT_BUFFER_SIZE);
	memory_region_add_subregion_overlap(system, port->address, &port->buffer, 1);
	memory_region_add_subregion_overlap(system, port->address + LAB_PORT_BUFFER_SIZE,
					    &port->registers, 1);
}

static const Property lab_port_properties[] = {
	DEFINE_PROP_UINT64("address", LabPort, address, 0),
	DEFINE_PROP_CHR("stdout", LabPort, channels[LAB_PORT_STDOUT]),
	DEFINE_PROP_CHR("files", LabPort, channels[LAB_PORT_FILES]),
	DEFINE_PROP_CHR("status", LabPort, channels[LAB_PORT_STATUS]),
};

static void lab_port_class_init(ObjectClass *klass, void *data)
{
	DeviceClass *dc = DEVICE_CLASS(klass);

	dc->realize = lab_port_realize;
	dc->hotpluggable = false;
	device_class_set_props(dc, lab_port_properties);
}

static const TypeInfo lab_port_types[] = {
	{
		.name = TYPE_LAB_PORT,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(LabPort),
		.class_init = lab_port_class_init,
	},
};

DEFINE_TYPES(lab_port_types)
