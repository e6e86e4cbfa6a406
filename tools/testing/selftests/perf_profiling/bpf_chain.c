// SPDX-License-Identifier: GPL-2.0
/* bpf_get_stackid() gives the user chains that perf's own samples have. */
#include <linux/bpf.h>
#include <linux/filter.h>

#include "landmark.h"

#define DEPTH	32
#define STACKS	4096

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	const int result = syscall(__NR_bpf, command, attr, sizeof(*attr));

	return result < 0 ? -errno : result;
}

static int create_stack_map(void)
{
	static union bpf_attr attr = {
		.map_type = BPF_MAP_TYPE_STACK_TRACE,
		.key_size = sizeof(__u32),
		.value_size = DEPTH * sizeof(__u64),
		.max_entries = STACKS,
	};

	return bpf(BPF_MAP_CREATE, &attr);
}

static int load_program(int map)
{
	const struct bpf_insn code[] = {
		BPF_LD_MAP_FD(BPF_REG_2, map),
		BPF_MOV64_IMM(BPF_REG_3, BPF_F_USER_STACK),
		BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_stackid),
		BPF_MOV64_IMM(BPF_REG_0, 0),
		BPF_EXIT_INSN(),
	};
	static union bpf_attr attr;

	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = ARRAY_SIZE(code);
	attr.license = (uintptr_t)"GPL";
	return bpf(BPF_PROG_LOAD, &attr);
}

static bool read_stack(int map, __u32 id, __u64 *ips)
{
	static union bpf_attr attr;

	attr.map_fd = map;
	attr.key = (uintptr_t)&id;
	attr.value = (uintptr_t)ips;
	return !bpf(BPF_MAP_LOOKUP_ELEM, &attr);
}

static bool is_in_spin(__u64 ip)
{
	return ip >= SECTION_START(spin_text) && ip < SECTION_END(spin_text);
}

/* The program's event records no chain, so the helper has to make a walk of its own. */
TEST(stack_map_has_the_same_callers)
{
	const int map = create_stack_map();
	unsigned int whole = 0;
	struct ring for_bpf;
	struct chain chain;
	__u64 ips[DEPTH];

	if (map == -EPERM || access("/proc/sys/kernel/unprivileged_bpf_disabled", F_OK))
		SKIP(return, "this user or this kernel has no BPF");
	ASSERT_GE(map, 0);
	ASSERT_EQ(ring_open_periodic(&for_bpf, event_attr(0, 0)), 0);
	ASSERT_EQ(ioctl(for_bpf.fd, PERF_EVENT_IOC_SET_BPF, load_program(map)), 0);

	start_event(for_bpf.fd);
	ASSERT_EQ(sample(spin), 0);
	stop_event(for_bpf.fd);

	do {
		ASSERT_TRUE(ring_next_chain(&ring, PERF_CONTEXT_USER, &chain));
	} while (!is_in_spin(chain.ips[0]));
	ASSERT_LT(chain.length, DEPTH);
	ASSERT_GT(chain.length, 4);
	ASSERT_EQ(chain.ips[2], landmark);

	for (__u32 id = 0; id < STACKS; id++) {
		if (!read_stack(map, id, ips) || !is_in_spin(ips[0]))
			continue;

		/* BPF cannot wait for a rule, so its first chains are short. */
		whole += !!ips[chain.length - 1];
		for (unsigned int frame = 1; frame < DEPTH && ips[frame]; frame++)
			EXPECT_EQ(ips[frame], frame < chain.length ? chain.ips[frame] : 0);
	}
	EXPECT_GT(whole, 0);
}

int main(int argc, char **argv)
{
	return run_if_kernel_reads_code(argc, argv);
}
