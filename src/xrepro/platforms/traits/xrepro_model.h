/* For the code of traits. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A case may clear its environment. Every host that isolates a case keeps the folder at one path. */
static inline const char *logs_folder(void) { return getenv("XREPRO_LOGS") ?: "/xrepro/out/logs"; }

/* Makes the run `skipped`, whatever becomes of it. `what` completes "cannot model ...". */
static inline void cannot_model(const char *what) {
    char path[4096];
    snprintf(path, sizeof path, "%s/cannot-model", logs_folder());
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    dprintf(file, "xrepro: cannot model %s\n", what);
    close(file);
}

/* Says that some of a model's checks have ended early. A signal handler may call it, and no thread is cancelled in it. */
static inline void checks_ended(const char *model) {
    char path[512];
    snprintf(path, sizeof path, "%s/.checks-ended", logs_folder());
    long file = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    if (file >= 0) syscall(SYS_write, file, path, sprintf(path, "%s\n", model)), syscall(SYS_close, file);
}
