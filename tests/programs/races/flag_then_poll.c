/* A daemon tests the flag that SIGTERM sets, and then polls. */
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t stopping;
static int wake[2];

static void stop(int number) {
    stopping = 1;
    write(wake[1], "", 1);
}

static void serve(int socket, int fixed) {
    char packet;
    pipe(wake);
    struct pollfd ready[] = {{socket, POLLIN}, {wake[0], POLLIN}};
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = stop}, NULL);
    while (!stopping)
        if (poll(ready, fixed ? 2 : 1, -1) > 0 && ready[0].revents) { /* late */
            read(socket, &packet, 1);
            write(socket, &packet, 1);
        }
    _exit(0);
}

int main(int count, char **words) {
    int ends[2], status;
    char packet = 0;
    socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
    pid_t daemon = fork();
    if (!daemon) serve(ends[1], count > 1);
    write(ends[0], &packet, 1);
    read(ends[0], &packet, 1);
    usleep(10000); /* the daemon is stopped some time after its last packet */
    kill(daemon, SIGTERM); /* does not wait */
    waitpid(daemon, &status, 0);
    return status != 0;
}
