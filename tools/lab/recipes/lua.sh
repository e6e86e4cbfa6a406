# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Lua: the program that make run profiles.

mkdir /out/bin
read -r cc options <<<"$COMPILER"
read -ra flags <<<"$options"
sources=()
for file in /source/src/*.c; do
	[ "${file##*/}" = luac.c ] || sources+=("$file")
done
# Debian's luaconf.h wants a header that only its own build makes.
echo '#define DEB_HOST_MULTIARCH ""' >lua5.4-deb-multiarch.h
"$cc" -O2 -g -I. -DLUA_USE_POSIX "${flags[@]}" -static -o /out/bin/lua "${sources[@]}" -lm
