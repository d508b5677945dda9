/* posix_spawn (xnu: kern_exec.c and libsyscall's posix_spawn.c), system and popen. */
#include "process.h"
#include "stdio/stream.h"

#define KNOWN_FLAGS (MAC_POSIX_SPAWN_RESETIDS | MAC_POSIX_SPAWN_SETPGROUP | MAC_POSIX_SPAWN_SETSIGDEF | MAC_POSIX_SPAWN_SETSIGMASK | \
                     MAC_POSIX_SPAWN_SETEXEC | MAC_POSIX_SPAWN_SETSID | MAC_POSIX_SPAWN_CLOEXEC_DEFAULT)
#define ITS ((struct settings *)*attributes)
#define SETTING(name, type, given, value) \
    int mac_posix_spawnattr_get##name(const mac_posix_spawnattr_t *attributes, type *its) { return ITS ? *its = ITS->name, 0 : MAC_EINVAL; } \
    int mac_posix_spawnattr_set##name(mac_posix_spawnattr_t *attributes, given its) { return ITS ? ITS->name = value, 0 : MAC_EINVAL; }

struct settings { short flags; pid_t pgroup; mac_sigset_t sigdefault, sigmask; };
struct action { enum { OPEN, CLOSE, COPY, INHERIT, ENTER_PATH, ENTER } kind; int file, from, flags, mode; char *path; };
struct actions { int count; struct action each[]; };
typedef mac_posix_spawn_file_actions_t list;

int mac_posix_spawnattr_init(mac_posix_spawnattr_t *attributes) { return *attributes = calloc(1, sizeof(struct settings)), 0; }
int mac_posix_spawnattr_destroy(mac_posix_spawnattr_t *attributes) { return ITS ? free(ITS), *attributes = NULL, 0 : MAC_EINVAL; }

SETTING(flags, short, short, its)
SETTING(pgroup, mac_pid_t, mac_pid_t, its)
SETTING(sigdefault, mac_sigset_t, const mac_sigset_t *, *its)
SETTING(sigmask, mac_sigset_t, const mac_sigset_t *, *its)

int mac_posix_spawn_file_actions_init(list *given) { return *given = calloc(1, sizeof(struct actions)), 0; }

int mac_posix_spawn_file_actions_destroy(list *given) {
    struct actions *actions = *given;
    if (!actions) return MAC_EINVAL;
    while (actions->count--) free(actions->each[actions->count].path);
    return free(actions), *given = NULL, 0;
}

static int add(list *given, struct action action) {
    struct actions *actions = *given;
    if (!actions) return MAC_EINVAL;
    if ((unsigned)action.file >= MAC_OPEN_MAX || (unsigned)action.from >= MAC_OPEN_MAX) return MAC_EBADF;
    *given = actions = realloc(actions, sizeof *actions + (actions->count + 1) * sizeof action);
    if (action.path) action.path = strdup(action.path);
    return actions->each[actions->count++] = action, 0;
}

int mac_posix_spawn_file_actions_addclose(list *given, int file) { return add(given, (struct action){CLOSE, .file = file}); }
int mac_posix_spawn_file_actions_adddup2(list *given, int from, int file) { return add(given, (struct action){COPY, file, .from = from}); }
int mac_posix_spawn_file_actions_addinherit_np(list *given, int file) { return add(given, (struct action){INHERIT, .file = file}); }
int mac_posix_spawn_file_actions_addfchdir_np(list *given, int file) { return add(given, (struct action){ENTER, .file = file}); }
int mac_posix_spawn_file_actions_addchdir_np(list *given, const char *path) { return add(given, (struct action){ENTER_PATH, .path = (char *)path}); }

int mac_posix_spawn_file_actions_addopen(list *given, int file, const char *path, int flags, mac_mode_t mode) {
    return add(given, (struct action){OPEN, file, 0, flags, mode, (char *)path});
}

static int perform(const struct action *action) {
    int from = action->from;
    switch (action->kind) {
    case ENTER_PATH: return checked(chdir(PATH(action->path)));
    case ENTER: return checked(fchdir(action->file));
    case CLOSE: return close(action->file), 0;
    case OPEN:
        if ((from = open_file(MAC_AT_FDCWD, action->path, action->flags, action->mode)) < 0) return -1;
        return from == action->file ? 0 : checked(dup2(from, action->file)) < 0 ? -1 : close(from);
    case COPY:
        if (checked(dup2(from, action->file)) < 0) return -1;
        __attribute__((fallthrough));
    default: return checked(fcntl(action->file, F_SETFD, 0));
    }
}

static int prepare(const struct actions *actions, const struct settings *settings) {
    int flags = settings->flags;
    if (flags & MAC_POSIX_SPAWN_CLOEXEC_DEFAULT && checked(close_range(0, ~0u, CLOSE_RANGE_CLOEXEC))) return -1;
    for (int i = 0; actions && i < actions->count; i++)
        if (perform(&actions->each[i])) return -1;
    if (flags & MAC_POSIX_SPAWN_SETPGROUP && checked(setpgid(0, settings->pgroup))) return -1;
    if (flags & MAC_POSIX_SPAWN_SETSID && checked(setsid()) < 0) return -1;
    if (flags & MAC_POSIX_SPAWN_RESETIDS && checked(setegid(getgid()) ?: seteuid(getuid()))) return -1;
    /* None of the parent's handlers may run in the child. */
    for (int mac = 1; mac < MAC_NSIG; mac++) {
        struct mac_sigaction action;
        bool is_reset = flags & MAC_POSIX_SPAWN_SETSIGDEF && settings->sigdefault >> (mac - 1) & 1;
        if (!mac_sigaction(mac, NULL, &action)) signal(signal_to_linux(mac), !is_reset && action.mac_sa_handler == SIG_IGN ? SIG_IGN : SIG_DFL);
    }
    return 0;
}

/* Programs search PATH by trying each place, and a fork costs much under QEMU. An action that opens a file must still happen. */
static bool is_in_vain(const char *path, const struct actions *actions) {
    for (int i = 0; actions && i < actions->count; i++)
        if (actions->each[i].kind == OPEN && strcmp(actions->each[i].path, "/dev/null")) return false;
    return *path == '/' && access(PATH(path), F_OK) && errno == ENOENT;
}

static int spawn(pid_t *process, bool searches, const char *path, const list *actions, const mac_posix_spawnattr_t *attributes,
                 char *const *arguments, char *const *environment) {
    const struct settings *settings = attributes && ITS ? ITS : &(struct settings){0};
    int ends[2], error = 0, saved = program_errno;
    sigset_t all, mask;
    if (settings->flags & ~KNOWN_FLAGS) not_modelled("posix_spawn's flag %#x", settings->flags & ~KNOWN_FLAGS);
    if (is_in_vain(path, actions ? *actions : NULL)) return MAC_ENOENT;
    int reader = HIDDEN(pipe2(ends, O_CLOEXEC) ?: ends[0]);
    if (reader < 0) return error_to_mac(errno);
    int writer = HIDDEN(ends[1]);
    sigfillset(&all), pthread_sigmask(SIG_BLOCK, &all, &mask);
    bool replaces = settings->flags & MAC_POSIX_SPAWN_SETEXEC;
    pid_t child = replaces ? 0 : fork(); /* after _Fork, the lock that glibc takes to set SIGABRT may stay held */
    if (child < 0) error = error_to_mac(errno);
    if (!child) {
        sigset_t its = mask;
        if (settings->flags & MAC_POSIX_SPAWN_SETSIGMASK) mask_to_linux(settings->sigmask, &its);
        if (!prepare(actions ? *actions : NULL, settings) && !pthread_sigmask(SIG_SETMASK, &its, NULL))
            searches ? execute_from(getenv("PATH"), path, arguments, environment) : execute(path, arguments, environment);
        write(writer, &program_errno, sizeof error);
        if (!replaces) _exit(127);
    }
    close_hidden(writer);
    if (read(reader, &error, sizeof error) > 0 && child > 0) waitpid(child, NULL, 0);
    close_hidden(reader);
    if (!error && process) *process = child;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return program_errno = saved, error;
}

int mac_posix_spawn(mac_pid_t *process, const char *path, const list *actions, const mac_posix_spawnattr_t *attributes,
                    char *const *arguments, char *const *environment) {
    return spawn(process, false, path, actions, attributes, arguments, environment);
}

int mac_posix_spawnp(mac_pid_t *process, const char *name, const list *actions, const mac_posix_spawnattr_t *attributes,
                     char *const *arguments, char *const *environment) {
    return spawn(process, true, name, actions, attributes, arguments, environment);
}

static int start_shell(pid_t *child, const char *command, const list *actions, struct settings *settings) {
    return spawn(child, false, "/bin/sh", actions, (void *[]){settings}, (char *[]){"sh", "-c", (char *)command, NULL}, environ);
}

static int await(pid_t child) {
    int status;
    while (mac_waitpid(child, &status, 0) < 0)
        if (program_errno != MAC_EINTR) return -1;
    return status;
}

int mac_system(const char *command) {
    struct settings settings = {.flags = MAC_POSIX_SPAWN_SETSIGDEF | MAC_POSIX_SPAWN_SETSIGMASK};
    struct mac_sigaction ignore = {.mac_sa_handler = SIG_IGN}, old[2];
    pid_t child;
    if (!command) return 1;
    for (int i = 0; i < 2; i++) {
        mac_sigaction(MAC_SIGINT + i, &ignore, &old[i]); /* and SIGQUIT */
        if (old[i].mac_sa_handler != SIG_IGN) mac_sigaddset(&settings.sigdefault, MAC_SIGINT + i);
    }
    mac_sigprocmask(MAC_SIG_BLOCK, &(mac_sigset_t){1 << (MAC_SIGCHLD - 1)}, &settings.sigmask);
    int status = start_shell(&child, command, NULL, &settings) ? 127 << 8 : await(child);
    mac_sigaction(MAC_SIGINT, &old[0], NULL), mac_sigaction(MAC_SIGQUIT, &old[1], NULL);
    mac_sigprocmask(MAC_SIG_SETMASK, &settings.sigmask, NULL);
    return status;
}

MAC_FILE *mac_popen(const char *command, const char *mode) {
    bool is_two_way = strchr(mode, '+'), reads = *mode == 'r';
    int ends[2];
    list actions;
    if (!is_two_way && (mode[1] || (!reads && *mode != 'w'))) return fail(MAC_EINVAL), NULL;
    if (checked(is_two_way ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) : pipe2(ends, O_CLOEXEC))) return NULL;
    MAC_FILE *file = mac_fdopen(ends[!reads], is_two_way ? "r+" : mode);
    mac_posix_spawn_file_actions_init(&actions);
    mac_posix_spawn_file_actions_adddup2(&actions, ends[reads], reads);
    if (is_two_way) mac_posix_spawn_file_actions_adddup2(&actions, ends[reads], !reads);
    int error = start_shell(&file->_extra->child, command, &actions, NULL);
    mac_posix_spawn_file_actions_destroy(&actions), close(ends[reads]);
    return error ? mac_fclose(file), fail(error), NULL : file;
}

int mac_pclose(MAC_FILE *file) {
    pid_t child = file->_extra->child;
    return child ? file->_extra->child = 0, mac_fclose(file), await(child) : -1;
}
