// SPDX-License-Identifier: GPL-2.0-or-later
/* From C-SKY instructions to TCG: the loop, and what the kinds of instruction have in common. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/helper-gen.h"
#include "exec/helper-proto.h"
#include "exec/translation-block.h"
#include "exec/translator.h"
#include "qemu/log.h"
#include "tcg/tcg-op.h"

#define HELPER_H "helper.h"
#include "exec/helper-info.c.inc"

/* The state has changed in a way that can let an interrupt in, or change the mappings. */
#define DISAS_LEAVE	DISAS_TARGET_0

/* @pc is that of the instruction, and @base has the next. */
typedef struct {
	DisasContextBase base;
	uint32_t pc;
	int mmu_idx;
	bool stepping;
} DisasContext;

static TCGv regs[32], cpu_pc, carry, reserved_address, reserved_value;

#include "fields.h"
#include "decode-insns.c.inc"

static TCGv global(size_t offset, const char *name)
{
	return tcg_global_mem_new(tcg_env, offset, name);
}

void csky_translate_init(void)
{
	for (int reg = 0; reg < 32; reg++)
		regs[reg] = global(offsetof(CPUArchState, regs[reg]), g_strdup_printf("r%d", reg));
	cpu_pc = global(offsetof(CPUArchState, pc), "pc");
	carry = global(offsetof(CPUArchState, carry), "c");
	reserved_address = global(offsetof(CPUArchState, reserved_address), "reserved_address");
	reserved_value = global(offsetof(CPUArchState, reserved_value), "reserved_value");
}

static void gen_raise(DisasContext *ctx, enum csky_vector vector)
{
	tcg_gen_movi_tl(cpu_pc, ctx->pc);
	gen_helper_raise(tcg_env, tcg_constant_i32(vector));
}

static bool end_with_exception(DisasContext *ctx, enum csky_vector vector)
{
	gen_raise(ctx, vector);
	ctx->base.is_jmp = DISAS_NORETURN;
	return true;
}

/* Once the PC is stored */
static void leave(DisasContext *ctx)
{
	if (ctx->stepping)
		gen_helper_raise(tcg_env, tcg_constant_i32(VECTOR_TRACE));
	else
		tcg_gen_exit_tb(NULL, 0);
}

static bool jump_to_register(DisasContext *ctx, TCGv target)
{
	tcg_gen_andi_tl(cpu_pc, target, ~1);
	if (ctx->stepping)
		leave(ctx);
	else
		tcg_gen_lookup_and_goto_ptr();
	ctx->base.is_jmp = DISAS_NORETURN;
	return true;
}

/* @exit: which of the block's two ways out this is */
static bool jump(DisasContext *ctx, unsigned int exit, uint32_t target)
{
	if (ctx->stepping || !translator_use_goto_tb(&ctx->base, target))
		return jump_to_register(ctx, tcg_constant_tl(target));

	tcg_gen_goto_tb(exit);
	tcg_gen_movi_tl(cpu_pc, target);
	tcg_gen_exit_tb(ctx->base.tb, exit);
	ctx->base.is_jmp = DISAS_NORETURN;
	return true;
}

/* Defines the translation of an instruction as an expression, in which a is its arguments. */
#define TRANS(name, ...)						\
	static bool trans_##name(DisasContext *ctx, arg_##name a[1])	\
	{								\
		__VA_ARGS__;						\
		return true;						\
	}

#include "trans-arithmetic.h"
#include "trans-branch.h"
#include "trans-memory.h"
#include "trans-system.h"

static void begin_block(DisasContextBase *base, CPUState *cs)
{
	DisasContext *ctx = container_of(base, DisasContext, base);

	ctx->mmu_idx = base->tb->flags & ~PSR_STEP;
	ctx->stepping = base->tb->flags & PSR_STEP;
	if (ctx->stepping)
		base->max_insns = 1;
}

static void do_nothing(DisasContextBase *base, CPUState *cs)
{
}

static void begin_insn(DisasContextBase *base, CPUState *cs)
{
	tcg_gen_insn_start(base->pc_next);
}

static uint32_t fetch_half(DisasContextBase *base, CPUState *cs)
{
	base->pc_next += 2;
	return translator_lduw(cpu_env(cs), base, base->pc_next - 2);
}

static bool is_wide(uint32_t first_half)
{
	return first_half >> 14 == 3;
}

/* Only a block's first instruction may reach into another page, where it could fault. */
static bool next_stays_in_page(DisasContextBase *base, CPUState *cs)
{
	return translator_is_same_page(base, base->pc_next) &&
	       (translator_is_same_page(base, base->pc_next + 2) ||
		!is_wide(translator_lduw(cpu_env(cs), base, base->pc_next)));
}

static void translate_insn(DisasContextBase *base, CPUState *cs)
{
	DisasContext *ctx = container_of(base, DisasContext, base);
	uint32_t insn;

	ctx->pc = base->pc_next;
	insn = fetch_half(base, cs) << 16;
	if (is_wide(insn >> 16))
		insn |= fetch_half(base, cs);

	if (!decode(ctx, insn)) {
		qemu_log_mask(LOG_UNIMP, "C-SKY: no instruction %08x, at %08x\n", insn, ctx->pc);
		end_with_exception(ctx, VECTOR_ILLEGAL);
	}
	if (base->is_jmp == DISAS_NEXT && !next_stays_in_page(base, cs))
		base->is_jmp = DISAS_TOO_MANY;
}

static void end_block(DisasContextBase *base, CPUState *cs)
{
	DisasContext *ctx = container_of(base, DisasContext, base);

	if (base->is_jmp == DISAS_LEAVE) {
		tcg_gen_movi_tl(cpu_pc, base->pc_next);
		leave(ctx);
	} else if (base->is_jmp != DISAS_NORETURN) {
		jump(ctx, 0, base->pc_next);
	}
}

void csky_translate(CPUState *cs, TranslationBlock *tb, int *max_insns, vaddr pc, void *host_pc)
{
	static const TranslatorOps ops = {
		.init_disas_context = begin_block,
		.tb_start = do_nothing,
		.insn_start = begin_insn,
		.translate_insn = translate_insn,
		.tb_stop = end_block,
	};
	DisasContext ctx;

	translator_loop(cs, tb, max_insns, pc, host_pc, &ops, &ctx.base);
}
