# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The server forks to become a daemon, and again for each snapshot.

awk 'BEGIN {
	for (i = 1; i <= 500; i++) {
		printf "SET key%d value%d\nZADD ranks %d name%d\nHSET h%d f%d %d\n", i, i, i * 7919 % 1009,
		       i, i % 20, i, i
		printf "ZRANGE ranks 0 9\nEVAL \"return #redis.call(\047hkeys\047, \047h3\047)\" 0\n"
		if (i % 100 == 0)
			print "BGSAVE"
	}
	print "SHUTDOWN NOSAVE"
}' >in
profile sh -ec '/corpus/bin/redis-server --daemonize yes --port 0 --unixsocket /tmp/socket
		until [ -S socket ]; do sleep 1; done; socket-client socket <in'
