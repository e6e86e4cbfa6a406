/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lab port's layout, shared by the model and the guest's lab-port program. */
#ifndef LAB_PORT_H
#define LAB_PORT_H

/* A buffer, then little-endian 32-bit registers on a page of their own. */
#define LAB_PORT_BUFFER_SIZE	0x10000
#define LAB_PORT_SIZE		0x20000

enum lab_port_register {
	LAB_PORT_STDOUT,	/* send this many bytes of the buffer to a chardev */
	LAB_PORT_FILES,
	LAB_PORT_STATUS,
	LAB_PORT_POWER_OFF,
};

#define LAB_PORT_CHANNELS	LAB_PORT_POWER_OFF

#endif
