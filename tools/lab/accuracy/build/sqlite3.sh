# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

link -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION /generated/{shell,sqlite3}.c -lm
