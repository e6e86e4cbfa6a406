// SPDX-License-Identifier: GPL-2.0
/*
 * A function that has not saved ra has no CFI rule for it. On MIPS, libdw takes
 * that for the end of the stack, so the step out of such a function is made here.
 */
#include <dwarf.h>
#include <gelf.h>
#include <stdlib.h>

#include "../../arch/mips/include/uapi/asm/perf_regs.h"
#include "perf_regs.h"
#include "unwind-libdw-mips.h"

/* perf's numbers are DWARF's too. */
#define SP	PERF_REG_MIPS_R29
#define FP	PERF_REG_MIPS_R30
#define RA	PERF_REG_MIPS_R31

static bool is_mips(Dwfl_Module *module)
{
	GElf_Ehdr header;
	Dwarf_Addr bias;

	return gelf_getehdr(dwfl_module_getelf(module, &bias), &header) &&
	       header.e_machine == EM_MIPS;
}

static Dwarf_Frame *find_frame(Dwfl_Module *module, Dwarf_Addr pc)
{
	Dwarf_Frame *frame;
	Dwarf_Addr bias;
	Dwarf_CFI *cfi;

	cfi = dwfl_module_eh_cfi(module, &bias);
	if (cfi && !dwarf_cfi_addrframe(cfi, pc - bias, &frame))
		return frame;

	cfi = dwfl_module_dwarf_cfi(module, &bias);
	return cfi && !dwarf_cfi_addrframe(cfi, pc - bias, &frame) ? frame : NULL;
}

/* The caller's sp, and the address of its saved s8 or zero. False unless this is a leaf. */
static bool find_caller(Dwarf_Frame *frame, struct regs_dump *regs, Dwarf_Word *sp,
			Dwarf_Word *fp_slot)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, RA, room, &ops, &count) || count || !ops)
		return false;

	if (dwarf_frame_cfa(frame, &ops, &count) || count != 1 || ops->atom != DW_OP_bregx ||
	    ops->number > RA || perf_reg_value(sp, regs, ops->number))
		return false;
	*sp += ops->number2;

	if (dwarf_frame_register(frame, FP, room, &ops, &count))
		return false;
	*fp_slot = count == 2 && ops[1].atom == DW_OP_plus_uconst ? *sp + ops[1].number : 0;
	return true;
}

/* If the sample is in such a function, make its caller the thread's first frame. */
bool libdw__leave_mips_leaf(Dwfl_Thread *thread, struct regs_dump *regs,
			    bool (*read)(Dwfl *, Dwarf_Addr, Dwarf_Word *, void *), void *arg,
			    Dwarf_Word *leaf_pc)
{
	Dwfl *dwfl = dwfl_thread_dwfl(thread);
	Dwarf_Word sp, fp, fp_slot, ra;
	Dwfl_Module *module;
	Dwarf_Frame *frame;
	bool is_leaf;

	if (perf_reg_value(leaf_pc, regs, PERF_REG_MIPS_PC) || perf_reg_value(&ra, regs, RA) ||
	    perf_reg_value(&fp, regs, FP))
		return false;

	module = dwfl_addrmodule(dwfl, *leaf_pc);
	frame = module && is_mips(module) ? find_frame(module, *leaf_pc) : NULL;
	is_leaf = frame && find_caller(frame, regs, &sp, &fp_slot);
	free(frame);
	if (!is_leaf || !ra || (fp_slot && !read(dwfl, fp_slot, &fp, arg)))
		return false;

	/* As for any caller, the address is one inside the call. */
	dwfl_thread_state_register_pc(thread, ra - 1);
	return dwfl_thread_state_registers(thread, SP, 2, (Dwarf_Word[]){ sp, fp });
}
