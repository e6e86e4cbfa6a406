# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A kernel in which gcov counts the objects in $COUNTED, with their notes.

read -ra counted <<<"$COUNTED"
MAKEFLAGS=$(printf 'GCOV_PROFILE_%s=y ' "${counted[@]##*/}")
export MAKEFLAGS
. /src/tools/lab/recipes/linux.sh

for object in "${counted[@]}"; do
	[ ! -e "$object" ] || install -D "${object%.o}.gcno" "/out/notes/${object%.o}.gcno"
done
