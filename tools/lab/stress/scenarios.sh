# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# What the guests of make stress do. The lab appends a line that sets $seed and calls one.
set -e
exec 2>&1
PATH=/stress:$PATH
tracing=/sys/kernel/tracing
debug=/sys/kernel/debug

# together KIND:ROUNDS...
together() {
	local pids="" job

	echo "$(cut -d" " -f1 /proc/uptime): $*"
	for job; do
		seed=$((seed + 1))
		stress "${job%:*}" "$seed" "${job#*:}" &
		pids="$pids $!"
	done
	for job in $pids; do
		wait "$job"
	done
}

watch_everything() {
	stress sampler "$seed" 1
}

stop_watching() {
	killall -q stress || true
}

mixed() {
	if [ -e /dev/ram0 ]; then
		mkswap /dev/ram0 >/dev/null
		swapon /dev/ram0
	fi
	watch_everything
	together events:6 tasks:5 stacks:6 hotplug:4
	together rates:2 events:4 stacks:3
	stop_watching
	together count:2 stacks:4 tasks:3
	sysctl -qw kernel.perf_event_code_walk=0
	watch_everything
	together tasks:2 stacks:6
	stop_watching
}

waiting_samples() {
	together waiting:30 waiting:30 hotplug:6
	watch_everything
	together waiting:15 stacks:3 hotplug:3
	stop_watching
}

random_events() {
	together floods:2
	together events:25 events:25 hotplug:4
	together rates:4 rates:4
}

tracers() {
	printf '%s\n' 'p:kprobes/enter vfs_write' 'r:kprobes/leave do_filp_open' \
		>$tracing/kprobe_events
	printf '%s\n' "p:uprobes/enter /stress/stress:$(cat /stress/probed)" \
		"r:uprobes/leave /stress/stress:$(cat /stress/probed)" >$tracing/uprobe_events
	watch_everything
	together tasks:3 stacks:2 events:2
	# Not on C-SKY, whose compiler cannot have it. Stock Linux warns if the idle loop is traced.
	if grep -q function_graph $tracing/available_tracers; then
		echo 'hwpmu* perf_event_* perf_callchain* *sys_* vfs_* do_filp_open schedule' \
			>$tracing/set_ftrace_filter
		echo function_graph >$tracing/current_tracer
	fi
	together tasks:2 stacks:1 events:2
	echo nop >$tracing/current_tracer
	stop_watching
}

failed_allocations() {
	local kind

	for kind in failslab fail_page_alloc; do
		echo Y >$debug/$kind/task-filter
		echo N >$debug/$kind/ignore-gfp-wait
		echo 0 >$debug/$kind/verbose
		echo -1 >$debug/$kind/times
	done
	stress allocations "$seed" 1
	echo 3 >$debug/failslab/probability
	sh -c "echo 1 >/proc/self/make-it-fail; exec stress events $seed 20" 2>/dev/null || true
}

bad_interrupts() {
	together count:4
	together count:3 stacks:3
	together events:6 rates:1
}

little_memory() {
	perf record -q -a -g -o /dev/null -e cycles -c 500009 -- stress tasks "$seed" 10
	watch_everything
	# A hog that the kernel has to kill
	awk 'BEGIN { for (;;) hog[n++] = n }' 2>/dev/null &
	together tasks:15 stacks:15 events:15
	stop_watching
}

# With the node that the lab has spoilt, the PMU is refused or it works.
bad_device_tree() {
	ls /sys/bus/event_source/devices/*/overflow_mode >/dev/null 2>&1 || exit 0
	perf stat -e cycles true 2>&1 | grep -q 'not supported' && exit 0
	together events:4 rates:1
}

# They are here for their coverage: their tolerances are for kernels without checks.
selftests() {
	cd /sys/bus/event_source/devices
	cat ./*/overflow_mode ./*/cpus ./*/format/* ./*/events/* >/dev/null
	cd /selftests
	for test in code_walk deferred_sample replaced_code evicted_text bpf_chain privacy; do
		./$test >/dev/null 2>&1 || true
	done
	for reads_code in 1 0; do
		sysctl -qw kernel.perf_event_code_walk=$reads_code kernel.perf_cpu_time_max_percent=0
		for test in user_chain_*; do
			"./$test" -t known_chain_in_forked_child >/dev/null 2>&1 || true
		done
	done
}

save_coverage() {
	local file

	cd $debug/gcov/work
	find . -name '*.gcda' | while read -r file; do
		mkdir -p "/out/${file%/*}"
		cat "$file" >"/out/$file"
	done
}

# run SCENARIO
run() {
	[ ! -d $debug ] || mount -t debugfs none $debug
	[ ! -e $debug/kmemleak ] || echo scan=off >$debug/kmemleak
	"$1"
	stop_watching
	sleep 6
	stress count "$seed" 2
	[ -e $debug/kmemleak ] || return 0

	# An object is reported once two scans have found it unchanged.
	echo scan >$debug/kmemleak
	echo scan >$debug/kmemleak
	# Stock Linux leaks the names of some clocks at boot.
	if awk -v RS=unreferenced '/object/ && !/of_clk_init/' $debug/kmemleak | grep .; then
		echo "memory has leaked" >&2
		return 1
	fi
	save_coverage
}
