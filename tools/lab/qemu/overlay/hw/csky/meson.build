# SPDX-License-Identifier: GPL-2.0
csky_board_ss = ss.source_set()
csky_board_ss.add(when: 'CONFIG_CSKY_BOARD', if_true: files('board.c', 'board-dtb.c', 'mpintc.c'))

hw_arch += {'csky': csky_board_ss}
