/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UNWIND_LIBDW_MIPS_H
#define __PERF_UNWIND_LIBDW_MIPS_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>

struct regs_dump;

bool libdw__leave_mips_leaf(Dwfl_Thread *thread, struct regs_dump *regs,
			    bool (*read)(Dwfl *, Dwarf_Addr, Dwarf_Word *, void *), void *arg,
			    Dwarf_Word *leaf_pc);
bool libdw__mips_lacks_cfi(Dwfl_Frame *state, Dwarf_Addr pc);

#endif /* __PERF_UNWIND_LIBDW_MIPS_H */
