# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

link -DNOZOPFLI -I/zlib -pthread {pigz,try,yarn}.c \
	/zlib/{adler32,crc32,deflate,infback,inffast,inflate,inftrees,trees,zutil}.c -lm
