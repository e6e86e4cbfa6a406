# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The calculator runs its own tests first. Then every fourth line throws.

awk 'BEGIN {
	for (i = 1; i <= 150; i++)
		printf "sin(%d)^2 + max(a, %d, b)\na = %d / 7\nsum(1, 2, a) < 9 ? 1 : 0\n(1 + %d\n",
		       i, i, i, i
	print "quit"
}' >in
profile /corpus/bin/muparser <in
