# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

link main.c js*.c regexp.c utf.c -lm
