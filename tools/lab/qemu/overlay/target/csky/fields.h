/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What insns.decode does to the fields of an instruction. */
#ifndef CSKY_FIELDS_H
#define CSKY_FIELDS_H

static int plus1(DisasContext *ctx, int field)
{
	return field + 1;
}

static int halves(DisasContext *ctx, int field)
{
	return field * 2;
}

static int words(DisasContext *ctx, int field)
{
	return field * 4;
}

static int lowest_bit(DisasContext *ctx, int field)
{
	return __builtin_ctz(field | 8);
}

/* From the width less one, and below that the lowest bit */
static int size_to_msb(DisasContext *ctx, int field)
{
	return field / 32 + field % 32;
}

/* The second form of lrw goes on where the first ends, and counts down. */
static int far_literal(DisasContext *ctx, int field)
{
	return (255 - field) * 4;
}

#endif
