/* Tries to type into its terminal, which is the test's own. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
    /* The kernel reads only the lower half of the request. */
    unsigned long requests[] = {TIOCSTI, TIOCSTI | ~0xffffffffUL, TIOCLINUX};
    for (int i = 0; i < 3; i++) printf("[%s]", syscall(SYS_ioctl, 0, requests[i], " ") ? strerror(errno) : "typed");
    puts(isatty(0) ? " on a terminal" : " on no terminal");
}
