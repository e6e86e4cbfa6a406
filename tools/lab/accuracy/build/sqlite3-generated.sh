# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# SQLite is compiled from one file, which programs for the host put together.

cd /work || exit
/source/configure --disable-tcl --disable-readline
make sqlite3.c shell.c
cp shell.c sqlite3.[ch] /out
