# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash

awk 'BEGIN { for (i = 0; i < 1500; i++) printf "%x line %d of %d\n", i * 7919 % 10007, i, i % 37 }' >in
cat >job <<'EOF'
box=/corpus/bin/busybox
i=0
while [ $i -lt 1000 ]; do i=$((i + 1)); case $i in *7) word="$word${i%7}";; esac; done
$box awk '{ sum[$5] += $3; n += length($1) } END { for (k in sum) print k, sum[k] }' in
$box sed 's/\([a-f]\)\([0-9]\)/\2\1/' in >changed
$box sort -k5n -k1 in | $box uniq -c | $box grep 'a.*e'
$box diff in changed || [ $? = 1 ]
$box tar -cf - in changed | $box gzip | $box gunzip | $box sha1sum
EOF
profile /corpus/bin/busybox ash -e job
