// SPDX-License-Identifier: GPL-2.0
/*
 * lab-port ADDRESS files|status: send standard input to the host.
 * lab-port ADDRESS stdout: run /script, send its output and exit as it does.
 * lab-port ADDRESS power-off
 */
#define _GNU_SOURCE
#include <endian.h>
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../qemu/overlay/hw/misc/lab-port.h"

#define OUTPUT	"/run/stdout"

static const char *const register_names[] = {
	[LAB_PORT_STDOUT] = "stdout",
	[LAB_PORT_FILES] = "files",
	[LAB_PORT_STATUS] = "status",
	[LAB_PORT_POWER_OFF] = "power-off",
};

static void write_register(char *port, unsigned int index, uint32_t value)
{
	uint32_t *registers = (uint32_t *)(port + LAB_PORT_BUFFER_SIZE);

	__atomic_store_n(&registers[index], htole32(value), __ATOMIC_SEQ_CST);
}

static ssize_t forward(char *port, unsigned int index, int fd)
{
	ssize_t length = read(fd, port, LAB_PORT_BUFFER_SIZE);

	if (length > 0)
		write_register(port, index, length);
	return length;
}

/* Send what is new in the file. "> /dev/stdout" empties it, which shows in its old end. */
static void forward_news(char *port, int file)
{
	static char sent[256];
	static ssize_t length;
	char now[sizeof(sent)];
	off_t end = lseek(file, 0, SEEK_CUR);

	if (pread(file, now, length, end - length) != length || memcmp(now, sent, length))
		lseek(file, 0, SEEK_SET);

	while (forward(port, LAB_PORT_STDOUT, file) > 0)
		continue;

	end = lseek(file, 0, SEEK_CUR);
	length = end < (off_t)sizeof(sent) ? end : (off_t)sizeof(sent);
	length = pread(file, sent, length, end - length);
}

/*
 * The output is a plain file. Given a pipe, perf record would write its data
 * there instead of to perf.data, and on a terminal perf report adds colours.
 */
static int run_script(char *port)
{
	int output = open(OUTPUT, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
	int file = open(OUTPUT, O_RDONLY | O_CLOEXEC), status;
	struct pollfd watch[2] = { { .events = POLLIN }, { .events = POLLIN } };
	char changes[4096];
	pid_t script;

	watch[0].fd = inotify_init1(IN_CLOEXEC);
	if (file < 0 || inotify_add_watch(watch[0].fd, OUTPUT, IN_MODIFY) < 0)
		err(125, OUTPUT);

	script = fork();
	if (!script) {
		dup2(output, STDOUT_FILENO);
		setsid();
		execl("/bin/sh", "sh", "/script", NULL);
		err(125, "sh");
	}

	/* Get there ahead of the script's next write. */
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
	watch[1].fd = syscall(SYS_pidfd_open, script, 0);
	if (watch[1].fd < 0)
		err(125, "cannot start the script");
	while (poll(watch, 2, -1) > 0 && !watch[1].revents &&
	       read(watch[0].fd, changes, sizeof(changes)) > 0)
		forward_news(port, file);

	waitpid(script, &status, 0);
	kill(-1, SIGKILL);
	forward_news(port, file);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv)
{
	unsigned int index = 0;
	ssize_t length;
	char *port;

	while (argc == 3 && index <= LAB_PORT_POWER_OFF && strcmp(argv[2], register_names[index]))
		index++;
	if (argc != 3 || index > LAB_PORT_POWER_OFF)
		errx(2, "usage: lab-port ADDRESS stdout|files|status|power-off");

	port = mmap(NULL, LAB_PORT_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
		    open("/dev/mem", O_RDWR | O_SYNC | O_CLOEXEC), strtoull(argv[1], NULL, 0));
	if (port == MAP_FAILED)
		err(1, "cannot map %s from /dev/mem", argv[1]);

	if (index == LAB_PORT_POWER_OFF) {
		write_register(port, index, 0);
		pause();
	}
	if (index == LAB_PORT_STDOUT)
		return run_script(port);

	while ((length = forward(port, index, STDIN_FILENO)) > 0)
		continue;
	if (length < 0)
		err(1, "read");
	return 0;
}
