/* The guest's first process. It waits, and is saved waiting. Each restored copy runs one job and powers off.
 * What it says on the kernel's console, which no job can write to unless it is root, is the job's result. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/random.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#define BLOCK 4096
#define TIME_DIGITS 20
#define SEED_BYTES 32
#define MUST(call) must((call) >= 0, #call)
#define NINE_P "trans=virtio,version=9p2000.L,msize=512000,access=any"

static struct { char **argv, **env, *cwd; int user, first, terminal; struct winsize size; } job;
static int console = 2;

static void power_off(void) {
    tcdrain(console);
    reboot(RB_POWER_OFF);
    _exit(125);
}

static void must(int held, const char *what) {
    if (held) return;
    dprintf(console, "\nxrepro: failed: %s: %s\n", what, strerror(errno));
    power_off();
}

static char *text(const char *format, const char *name) {
    char *result;
    MUST(asprintf(&result, format, name, name, name));
    return result;
}

static void mount_at(const char *source, const char *place, const char *type, long flags, const char *options) {
    mkdir(place, 0755);
    must(mount(source, place, type, flags, options) == 0, text("mounting %s", place));
}

static int await_device(const char *path, int flags) {
    int device;
    for (int round = 0; (device = open(path, flags | O_CLOEXEC)) < 0; round++) must(round < 3000, path), usleep(10000);
    return device;
}

static void set(const char *path, const char *value) {
    int file = open(path, O_WRONLY);
    must(file >= 0 && write(file, value, strlen(value)) > 0, path);
    close(file);
}

static void boot(void) {
    mount_at("dev", "/dev", "devtmpfs", 0, NULL);
    mount_at("proc", "/proc", "proc", 0, NULL);
    MUST(console = fcntl(2, F_DUPFD_CLOEXEC, 3));
    for (int number = 0;; number++) {
        char name[32];
        snprintf(name, sizeof name, "/%d.ko", number);
        int module = open(name, O_RDONLY);
        if (module < 0) break;
        MUST(syscall(SYS_finit_module, module, "", 0));
        close(module), unlink(name);
    }
    set("/proc/sys/kernel/core_pattern", "\n"); /* the supervisor takes snapshots itself */
    MUST(sethostname("xrepro", 6));
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    MUST(ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback));
}

/* A mounted 9p folder would forbid saving the guest, so the start comes by a disk. It brings the time and a
 * seed, without which every copy would draw the same random numbers. */
static void await_start(void) {
    static char block[BLOCK] __attribute__((aligned(BLOCK)));
    int disk = await_device("/dev/vda", O_RDONLY | O_DIRECT);
    dprintf(console, "\nxrepro: ready\n");
    while (pread(disk, block, BLOCK, 0) != BLOCK || !block[0]) usleep(5000);
    MUST(clock_settime(CLOCK_REALTIME, &(struct timespec){.tv_sec = atoll(block)}));
    struct { int bits, size; char data[SEED_BYTES]; } seed = {8 * SEED_BYTES, SEED_BYTES, {0}};
    memcpy(seed.data, block + TIME_DIGITS, SEED_BYTES);
    int random = await_device("/dev/urandom", O_RDWR);
    MUST(ioctl(random, RNDADDENTROPY, &seed));
    MUST(ioctl(random, RNDRESEEDCRNG));
}

static void mount_root(void) {
    mount_at("lent", "/lent", "9p", MS_RDONLY, NINE_P ",cache=loose");
    mount_at("kept", "/kept", "9p", 0, NINE_P);
    mount_at("/lent/root", "/root", NULL, MS_BIND, NULL);
    mount_at("/dev", "/root/dev", NULL, MS_BIND, NULL);
    mount_at("pts", "/root/dev/pts", "devpts", 0, "ptmxmode=666");
    mount_at("queues", "/root/dev/mqueue", "mqueue", 0, NULL);
    mount_at("sys", "/root/sys", "sysfs", 0, NULL);
    mount_at("work", "/root/xrepro", "tmpfs", 0, "mode=755");
    /* One tmpfs holds all that a job writes. It counts as the job's memory, so that limit is met first. */
    mount_at("scratch", "/changes", "tmpfs", 0, "size=100%,nr_inodes=1g");
    const char *scratch[][2] = {{"/changes/.tmp", "/root/tmp"}, {"/changes/.var", "/root/var/tmp"},
                                {"/changes/.shm", "/root/dev/shm"}};
    for (int i = 0; i < 3; i++) {
        MUST(mkdir(scratch[i][0], 0)), MUST(chmod(scratch[i][0], 01777));
        mount_at(scratch[i][0], scratch[i][1], NULL, MS_BIND, NULL);
    }
    const char *links[][2] = {{"", "fd"}, {"/0", "stdin"}, {"/1", "stdout"}, {"/2", "stderr"}};
    for (int i = 0; i < 4; i++) MUST(symlink(text("/proc/self/fd%s", links[i][0]), text("/dev/%s", links[i][1])));
}

static void own_folder(const char *path) {
    MUST(mkdir(path, 0755));
    MUST(chown(path, job.user, job.user));
}

static void mount_private(const char *name) {
    own_folder(text("/changes/%s", name));
    own_folder(text("/changes/%s.work", name));
    char *options = text("lowerdir=/lent/shares/%s,upperdir=/changes/%s,workdir=/changes/%s.work", name);
    mount_at("overlay", text("/root/xrepro/%s", name), "overlay", 0, options);
}

/* The file is a list of names and values, each ended by a zero byte. */
static void read_job(void) {
    struct stat status;
    MUST(stat("/lent/job/job", &status));
    FILE *file = fopen("/lent/job/job", "re");
    char *all = malloc(status.st_size);
    must(file && fread(all, status.st_size, 1, file) == 1, "reading the job");
    char **argv = job.argv = calloc(status.st_size, sizeof *argv), **env = job.env = calloc(status.st_size, sizeof *env);
    for (char *name = all, *value; name < all + status.st_size; name = value + strlen(value) + 1) {
        value = name + strlen(name) + 1;
        const char *shared = !strcmp(name, "read") ? "/lent/shares/%s" : !strcmp(name, "write") ? "/kept/%s" : NULL;
        if (shared) mount_at(text(shared, value), text("/root/xrepro/%s", value), NULL, MS_BIND, NULL);
        else if (!strcmp(name, "private")) mount_private(value);
        else if (!strcmp(name, "argument")) *argv++ = value;
        else if (!strcmp(name, "variable")) *env++ = value;
        else if (!strcmp(name, "cwd")) job.cwd = value;
        else if (!strcmp(name, "user")) job.user = atoi(value);
        else if (!strcmp(name, "first")) job.first = atoi(value);
        else if (!strcmp(name, "terminal")) job.terminal = sscanf(value, "%hu %hu", &job.size.ws_col, &job.size.ws_row);
    }
    own_folder("/root/tmp/home");
}

static void become_job(int port, int output) {
    int input = job.terminal ? port : open("/lent/job/input", O_RDONLY | O_CLOEXEC);
    MUST(setsid());
    if (job.terminal) MUST(ioctl(port, TIOCSCTTY, 1)), MUST(ioctl(port, TIOCSWINSZ, &job.size)), output = port;
    MUST(fchown(output, job.user, job.user)); /* or /dev/stdout could not be opened */
    MUST(dup2(input, 0)), MUST(dup2(output, 1)), MUST(dup2(output, 2));
    mount_at("proc", "/root/proc", "proc", 0, NULL);
    if (!job.user) { /* a tracer, which may open a descriptor for each probe */
        mount_at("tracing", "/root/sys/kernel/tracing", "tracefs", 0, NULL);
        mount_at("debug", "/root/sys/kernel/debug", "debugfs", 0, NULL);
        MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1 << 17, 1 << 17}));
    }
    MUST(chdir("/root")), MUST(mount(".", "/", NULL, MS_MOVE, NULL)), MUST(chroot("."));
    MUST(setgroups(0, NULL)), MUST(setgid(job.user)), MUST(setuid(job.user));
    MUST(chdir(job.cwd));
    environ = job.env;
    execvp(job.argv[0], job.argv);
    perror(job.argv[0]);
    _exit(127);
}

static void relay(int from, int port) {
    static char buffer[1 << 16];
    for (ssize_t size; (size = read(from, buffer, sizeof buffer)) > 0;)
        for (ssize_t done = 0, more; done < size; done += more) MUST(more = write(port, buffer + done, size - done));
    _exit(0);
}

int main(void) {
    umask(022);
    boot();
    int port = await_device("/dev/hvc0", O_RDWR | O_NOCTTY), output[2], status = 0;
    await_start();
    mount_root();
    read_job();

    struct termios mode;
    MUST(tcgetattr(port, &mode));
    if (!job.terminal) cfmakeraw(&mode);
    MUST(tcsetattr(port, TCSANOW, &mode));
    MUST(pipe2(output, O_CLOEXEC));
    pid_t copier = fork();
    if (copier == 0) close(output[1]), relay(output[0], port);
    if (job.first) MUST(unshare(CLONE_NEWPID));
    pid_t child = fork();
    if (child == 0) become_job(port, output[1]);
    MUST(copier), MUST(child);
    close(output[1]);
    for (pid_t ended = 0; ended != child;) MUST(ended = wait(&status));

    /* What the job left running may hold the pipe open. The copier alone goes on, to empty it. */
    kill(-1, SIGSTOP);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    kill(copier, SIGCONT);
    waitpid(copier, NULL, 0);
    tcdrain(port);
    dprintf(console, "\nxrepro: status %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    power_off();
}
