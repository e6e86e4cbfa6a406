/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __LOONGARCH_EVENTS_INSN_H
#define __LOONGARCH_EVENTS_INSN_H

#include <linux/perf/frame_insn.h>

#define LA_RD(word)	((word) & 31)
#define LA_RJ(word)	((word) >> 5 & 31)
#define LA_RK(word)	((word) >> 10 & 31)

/* Fills a zeroed @insn. */
void la_decode(u32 word, unsigned long pc, struct frame_insn *insn);

#endif /* __LOONGARCH_EVENTS_INSN_H */
