/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ACCEL_TCG_SHADOW_STACK_H
#define ACCEL_TCG_SHADOW_STACK_H

/* At the start of a block that is being translated. */
void shadow_stack_gen_block(CPUState *cpu, TranslationBlock *tb, vaddr pc);

/* Before the CPU takes an exception, or is offered an interrupt. */
void shadow_stack_interrupt(CPUState *cpu, bool synchronous);

#endif
