# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# Debian's luaconf.h wants a header that only its own build makes.
echo '#define DEB_HOST_MULTIARCH ""' >/work/lua5.4-deb-multiarch.h
link -I/work -DLUA_USE_POSIX src/l[!u]*.c src/l{ua,undump,utf8lib}.c -lm
