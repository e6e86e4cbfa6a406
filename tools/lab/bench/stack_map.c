// SPDX-License-Identifier: GPL-2.0
/*
 * stack_map COMMAND...: samples a command as BCC's profile does, by bpf_get_stackid(), but at
 * perf's default rate. Then prints "stack" and the user addresses of each sample, in order.
 * A stack that has lost its place in the map to another is left out.
 */
#include <err.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEPTH		64
#define STACKS		65536
#define MAX_SAMPLES	16384
#define RATE		4000

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return syscall(__NR_bpf, command, attr, sizeof(*attr));
}

static int create_map(enum bpf_map_type type, int key_size, int value_size, int entries)
{
	static union bpf_attr attr;
	int map;

	attr.map_type = type;
	attr.key_size = key_size;
	attr.value_size = value_size;
	attr.max_entries = entries;
	map = bpf(BPF_MAP_CREATE, &attr);
	if (map < 0)
		err(1, "a BPF map");
	return map;
}

/* The program puts the number of each sample's stack into the queue @ids. */
static int load_program(int stacks, int ids)
{
	const struct bpf_insn code[] = {
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_2, BPF_PSEUDO_MAP_FD, 0, stacks }, {},
		{ BPF_ALU64 | BPF_MOV, BPF_REG_3, .imm = BPF_F_USER_STACK },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_stackid },
		{ BPF_STX | BPF_MEM | BPF_W, BPF_REG_10, BPF_REG_0, -4 },
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_1, BPF_PSEUDO_MAP_FD, 0, ids }, {},
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_2, BPF_REG_10 },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_2, .imm = -4 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_3 },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_map_push_elem },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_0 },
		{ BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr attr;

	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = sizeof(code) / sizeof(*code);
	attr.license = (uintptr_t)"GPL";
	return bpf(BPF_PROG_LOAD, &attr);
}

static void sample(char **command, int program)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .freq = 1, .sample_freq = RATE, .disabled = 1,
		.enable_on_exec = 1,
	};
	const pid_t child = fork();
	int event;

	if (!child) {
		raise(SIGSTOP);
		execvp(command[0], command);
		err(1, "%s", command[0]);
	}
	waitpid(child, NULL, WUNTRACED);
	event = syscall(__NR_perf_event_open, &attr, child, -1, -1, 0);
	if (event < 0 || ioctl(event, PERF_EVENT_IOC_SET_BPF, program))
		err(1, "an event with a BPF program");
	kill(child, SIGCONT);
	waitpid(child, NULL, 0);
}

static int read_element(enum bpf_cmd command, int map, void *key, void *value)
{
	static union bpf_attr attr;

	attr.map_fd = map;
	attr.key = (uintptr_t)key;
	attr.value = (uintptr_t)value;
	return bpf(command, &attr);
}

int main(int argc, char **argv)
{
	unsigned long long ips[DEPTH];
	int stacks, ids, id;

	if (argc < 2)
		errx(2, "usage: stack_map COMMAND...");
	stacks = create_map(BPF_MAP_TYPE_STACK_TRACE, sizeof(id), sizeof(ips), STACKS);
	ids = create_map(BPF_MAP_TYPE_QUEUE, 0, sizeof(id), MAX_SAMPLES);
	sample(argv + 1, load_program(stacks, ids));

	while (!read_element(BPF_MAP_LOOKUP_AND_DELETE_ELEM, ids, NULL, &id)) {
		if (id < 0 || read_element(BPF_MAP_LOOKUP_ELEM, stacks, &id, ips))
			continue;

		printf("stack");
		for (int frame = 0; frame < DEPTH && ips[frame]; frame++)
			printf(" %llx", ips[frame]);
		printf("\n");
	}
	return 0;
}
