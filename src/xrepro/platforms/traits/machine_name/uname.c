/* Gives the machine the name that is asked for, or else that of a common one that it is not. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

int uname(struct utsname *names) {
    if (syscall(SYS_uname, names)) return -1;
    const char *name = getenv("XREPRO_MACHINE_NAME");
    if (!name) name = strcmp(names->machine, "x86_64") ? "x86_64" : "aarch64";
    snprintf(names->machine, sizeof names->machine, "%s", name);
    return 0;
}
