# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The client of the server in make accuracy.

mkdir /out/bin
"$CC" -O2 -Wall -Wextra -Werror -static -s -o /out/bin/socket-client \
	/src/tools/lab/accuracy/socket-client.c
