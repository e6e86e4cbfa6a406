// SPDX-License-Identifier: GPL-2.0
/* Reading text, for the analysis and for the decoders. */
#include "internal.h"

/* The slow path of frame_read_word() */
bool frame_move_window(struct frame_text *text, unsigned long addr)
{
	if (addr < text->start || addr >= text->end)
		return false;
	if (text->move_window(text, addr))
		return true;

	text->window_size = 0;
	text->read_failed = true;
	return false;
}

/* Read the 16 bits at @addr, whose bit 0 is ignored. */
bool frame_read_half(struct frame_text *text, unsigned long addr, u32 *half)
{
	const bool is_upper = (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? ~addr : addr) & 2;
	u32 word;

	if (!frame_read_word(text, addr & ~3UL, &word))
		return false;

	*half = is_upper ? word >> 16 : (u16)word;
	return true;
}
