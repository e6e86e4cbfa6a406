/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A board that exists only here: CK860 CPUs, memory, a serial port and a reset register. */
#ifndef HW_CSKY_BOARD_H
#define HW_CSKY_BOARD_H

#include "hw/boards.h"

#define MOST_CPUS	4

#define INTC_BASE	0x70000000
#define UART_BASE	0x71000000
#define RESET_BASE	0x71001000
#define UART_HZ		1843200

/* Each CPU has the first 32 lines for itself. */
#define LINE_TIMER	16
#define LINE_PMU	23
#define LINE_UART	32

struct mpintc;

/* board-dtb.c */
void *csky_board_describe(const MachineState *machine);

/* mpintc.c */
struct mpintc *mpintc_create(hwaddr base);
qemu_irq mpintc_line(struct mpintc *intc, unsigned int cpu, unsigned int line);

#endif
