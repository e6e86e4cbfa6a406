/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ACCEL_TCG_BLOCK_TRACE_H
#define ACCEL_TCG_BLOCK_TRACE_H

struct traced_block;

/* At the start and the end of a block that is being translated. */
struct traced_block *block_trace_begin(CPUState *cpu, vaddr pc);
void block_trace_end(struct traced_block *block, unsigned int instructions);

#endif
