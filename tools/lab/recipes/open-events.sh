# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guest's part of make registers.

mkdir /out/bin
"$CC" -O2 -Wall -Wextra -Werror -static -s -o /out/bin/open-events \
	/src/tools/lab/registers/open-events.c
