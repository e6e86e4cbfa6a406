# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

link {blocksort,bzip2,bzlib,compress,crctable,decompress,huffman,randtable}.c
