/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Branches, jumps and calls. A part of translate.c. */

static void branch(DisasContext *ctx, TCGCond condition, TCGv value, int32_t distance)
{
	TCGLabel *taken = gen_new_label();

	tcg_gen_brcondi_tl(condition, value, 0, taken);
	jump(ctx, 0, ctx->base.pc_next);
	gen_set_label(taken);
	jump(ctx, 1, ctx->pc + distance);
}

static TCGv literal(DisasContext *ctx, uint32_t distance)
{
	TCGv address = tcg_constant_tl((ctx->pc + distance) & ~3);
	TCGv value = tcg_temp_new();

	tcg_gen_qemu_ld_tl(value, address, ctx->mmu_idx, MO_LEUL);
	return value;
}

static void call(DisasContext *ctx, TCGv target)
{
	target = plus(target, 0);
	tcg_gen_movi_tl(regs[CSKY_LR], ctx->base.pc_next);
	jump_to_register(ctx, target);
}

TRANS(br, jump(ctx, 0, ctx->pc + a->imm));
TRANS(bt, branch(ctx, TCG_COND_NE, carry, a->imm));
TRANS(bf, branch(ctx, TCG_COND_EQ, carry, a->imm));
TRANS(bez, branch(ctx, TCG_COND_EQ, X, a->imm));
TRANS(bnez, branch(ctx, TCG_COND_NE, X, a->imm));
TRANS(bhz, branch(ctx, TCG_COND_GT, X, a->imm));
TRANS(blsz, branch(ctx, TCG_COND_LE, X, a->imm));
TRANS(blz, branch(ctx, TCG_COND_LT, X, a->imm));
TRANS(bhsz, branch(ctx, TCG_COND_GE, X, a->imm));
TRANS(bnezad, tcg_gen_subi_tl(X, X, 1), branch(ctx, TCG_COND_GT, X, a->imm));
TRANS(jmp, jump_to_register(ctx, X));
TRANS(jmpi, jump_to_register(ctx, literal(ctx, a->imm)));
TRANS(bsr, tcg_gen_movi_tl(regs[CSKY_LR], ctx->base.pc_next), jump(ctx, 0, ctx->pc + a->imm));
TRANS(jsr, call(ctx, X));
TRANS(jsri, call(ctx, literal(ctx, a->imm)));
