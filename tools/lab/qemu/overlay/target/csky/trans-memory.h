/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loads and stores, at any alignment. A part of translate.c. */

#define OFFSET	plus(X, a->imm)
#define INDEXED	scaled_sum(X, Y, a->imm)

static void load(DisasContext *ctx, TCGv z, TCGv address, MemOp size)
{
	tcg_gen_qemu_ld_tl(z, address, ctx->mmu_idx, size | MO_LE);
}

static void store(DisasContext *ctx, TCGv z, TCGv address, MemOp size)
{
	tcg_gen_qemu_st_tl(z, address, ctx->mmu_idx, size | MO_LE);
}

TRANS(ld_b, load(ctx, Z, OFFSET, MO_UB));
TRANS(ld_bs, load(ctx, Z, OFFSET, MO_SB));
TRANS(ld_h, load(ctx, Z, OFFSET, MO_UW));
TRANS(ld_hs, load(ctx, Z, OFFSET, MO_SW));
TRANS(ld_w, load(ctx, Z, OFFSET, MO_UL));
TRANS(ldr_b, load(ctx, Z, INDEXED, MO_UB));
TRANS(ldr_bs, load(ctx, Z, INDEXED, MO_SB));
TRANS(ldr_h, load(ctx, Z, INDEXED, MO_UW));
TRANS(ldr_hs, load(ctx, Z, INDEXED, MO_SW));
TRANS(ldr_w, load(ctx, Z, INDEXED, MO_UL));
TRANS(st_b, store(ctx, Z, OFFSET, MO_UB));
TRANS(st_h, store(ctx, Z, OFFSET, MO_UW));
TRANS(st_w, store(ctx, Z, OFFSET, MO_UL));
TRANS(str_b, store(ctx, Z, INDEXED, MO_UB));
TRANS(str_h, store(ctx, Z, INDEXED, MO_UW));
TRANS(str_w, store(ctx, Z, INDEXED, MO_UL));
TRANS(lrw, tcg_gen_mov_tl(Z, literal(ctx, a->imm)));

/* No register changes until all have been read, so that a fault can start it again. */
static void load_list(DisasContext *ctx, uint32_t list, TCGv base)
{
	TCGv values[32];
	int offset = 0;

	for (uint32_t left = list; left; left &= left - 1, offset += 4) {
		values[ctz32(left)] = tcg_temp_new();
		load(ctx, values[ctz32(left)], plus(base, offset), MO_UL);
	}
	for (; list; list &= list - 1)
		tcg_gen_mov_tl(regs[ctz32(list)], values[ctz32(list)]);
}

static void store_list(DisasContext *ctx, uint32_t list, TCGv base)
{
	for (int offset = 0; list; list &= list - 1, offset += 4)
		store(ctx, regs[ctz32(list)], plus(base, offset), MO_UL);
}

TRANS(ldm, load_list(ctx, MAKE_64BIT_MASK(a->z, a->imm), X));
TRANS(stm, store_list(ctx, MAKE_64BIT_MASK(a->z, a->imm), X));

static uint32_t registers_of(const arg_list *a)
{
	return (BIT(a->low) - 1) << 4 | a->lr << CSKY_LR | (BIT(a->high) - 1) << 16 | a->r28 << 28;
}

static bool trans_push(DisasContext *ctx, arg_list *a)
{
	TCGv sp = plus(regs[CSKY_SP], -4 * ctpop32(registers_of(a)));

	store_list(ctx, registers_of(a), sp);
	tcg_gen_mov_tl(regs[CSKY_SP], sp);
	return true;
}

static bool trans_pop(DisasContext *ctx, arg_list *a)
{
	load_list(ctx, registers_of(a), regs[CSKY_SP]);
	tcg_gen_addi_tl(regs[CSKY_SP], regs[CSKY_SP], 4 * ctpop32(registers_of(a)));
	return jump_to_register(ctx, regs[CSKY_LR]);
}

static bool trans_ldex_w(DisasContext *ctx, arg_zxi *a)
{
	TCGv address = OFFSET;

	load(ctx, reserved_value, address, MO_UL);
	tcg_gen_mov_tl(reserved_address, address);
	tcg_gen_mov_tl(Z, reserved_value);
	return true;
}

/* It succeeds, and gives one, if there has been no exception and the word is as it was. */
static bool trans_stex_w(DisasContext *ctx, arg_zxi *a)
{
	TCGv stored = tcg_temp_new(), found = tcg_temp_new();
	TCGLabel *done = gen_new_label();

	tcg_gen_movi_tl(stored, 0);
	tcg_gen_brcond_tl(TCG_COND_NE, OFFSET, reserved_address, done);
	tcg_gen_atomic_cmpxchg_tl(found, reserved_address, reserved_value, Z,
				  ctx->mmu_idx, MO_LEUL);
	tcg_gen_setcond_tl(TCG_COND_EQ, stored, found, reserved_value);
	gen_set_label(done);
	tcg_gen_mov_tl(Z, stored);
	tcg_gen_movi_tl(reserved_address, -1);
	return true;
}
