# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# make_touched MAKE OBJECTS: compiles those of the objects that the configuration has.
# Kbuild compiles any object that is named, so a dry run of their folders has to tell which.
make_touched() {
	local objects folders wanted

	read -ra objects <<<"$2"
	mapfile -t folders < <(printf '%s\n' "${objects[@]}" |
			       grep -oE '^((arch|drivers)/)?[^/]+/' | sort -u)
	"$1" prepare
	# The later steps of a dry run can fail for want of files that it has not made.
	"$1" -n -k "${folders[@]}" >dry-run 2>&1 || :
	mapfile -t wanted < <(grep -oP ' -c -o \K\S+' dry-run |
			      grep -xFf <(printf '%s\n' "${objects[@]}") | sort -u)
	[ "${#wanted[@]}" = 0 ] || "$1" "${wanted[@]}"
}
