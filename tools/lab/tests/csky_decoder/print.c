// SPDX-License-Identifier: GPL-2.0
/* For each word on standard input, prints what the C-SKY model decodes it as, with its fields. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define DisasContext void

static uint32_t extract32(uint32_t word, int start, int length)
{
	return word << (32 - start - length) >> (32 - length);
}

static int32_t sextract32(uint32_t word, int start, int length)
{
	return (int32_t)(word << (32 - start - length)) >> (32 - length);
}

static uint32_t deposit32(uint32_t low, int start, int length, uint32_t high)
{
	return extract32(low, 0, start) | high << start;
}

#include "fields.h"
#include "decoder.h"
#include "printers.h"

int main(void)
{
	uint32_t word;

	while (scanf("%x", &word) == 1)
		puts(decode(NULL, word) ? "" : "none");
	return 0;
}
