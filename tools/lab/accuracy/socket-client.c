// SPDX-License-Identifier: GPL-2.0
/* socket-client PATH: sends each line of its input to a local server, and waits for an answer. */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const int server = socket(AF_UNIX, SOCK_STREAM, 0);
	static char text[1 << 16];

	if (argc != 2)
		errx(2, "usage: socket-client PATH");

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", argv[1]);
	if (connect(server, (struct sockaddr *)&address, sizeof(address)))
		err(1, "%s", argv[1]);

	while (fgets(text, sizeof(text), stdin)) {
		if (write(server, text, strlen(text)) < 0 || read(server, text, sizeof(text)) < 0)
			err(1, "%s", argv[1]);
	}
	return 0;
}
