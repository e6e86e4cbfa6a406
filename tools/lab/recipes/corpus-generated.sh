# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sources that all builds of a program for make accuracy share.

# shellcheck source=/dev/null
. "/src/tools/lab/accuracy/build/$PROGRAM-generated.sh"
