/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ACCEL_TCG_IRQS_OFF_H
#define ACCEL_TCG_IRQS_OFF_H

/* For the translator, at the start of each block. */
void irqs_off_gen_block(CPUState *cpu, TranslationBlock *tb, vaddr pc);

#endif
