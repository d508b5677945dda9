/* What a system call is for, as far as the order of threads goes. */
#include "jitter.h"
#include "kernel.h"
#include "watch.h"

#include <linux/audit.h>
#include <linux/futex.h>
#include <time.h>
#include <unistd.h>

#define GET_SYSCALL_INFO 0x420e /* from Linux 5.3 on */
#define NONE -1
#define FIRST_WIDE_TIME 403 /* among i386's calls */
#define FOR_EVER 1e12
#define LEAST_SLEEP 0.0004
#define POLL_SECONDS 0.006

struct info { uint8_t stop; uint32_t arch; uint64_t pc, stack, number, arguments[6]; };

/* Which argument limits a wait. A pointer is null for no limit, and a number of milliseconds is negative. */
#define POINTER(n) (n)
#define MILLISECONDS(n) (8 + (n))

static const struct call { long number, on_i386; enum purpose purpose; int limit; } calls[] = {
    {SYS_futex, 240, WAITS, POINTER(3)},       {NONE, 422, WAITS, POINTER(3)},
    {SYS_wait4, 114, WAITS, NONE},             {SYS_waitid, 284, WAITS, NONE},
    {SYS_read, 3, WAITS, NONE},                {SYS_readv, 145, WAITS, NONE},
    {SYS_ppoll, 309, WAITS, POINTER(2)},       {SYS_pselect6, 308, WAITS, POINTER(4)},
    {SYS_rt_sigsuspend, 179, WAITS, NONE},     {SYS_rt_sigtimedwait, 177, WAITS, POINTER(2)},
    {SYS_flock, 143, WAITS, NONE},             {SYS_epoll_pwait, 319, WAITS, MILLISECONDS(3)},
    {SYS_nanosleep, 162, WAITS, POINTER(0)},   {SYS_clock_nanosleep, 267, WAITS, POINTER(2)},
    {NONE, 407, WAITS, POINTER(2)},
    {SYS_write, 4, SENDS, NONE},               {SYS_writev, 146, SENDS, NONE},
    {SYS_close, 6, SENDS, NONE},               {SYS_kill, 37, SENDS, NONE},
    {SYS_tgkill, 270, SENDS, NONE},            {SYS_execve, 11, SENDS, NONE},
    {SYS_exit, 1, ENDS, NONE},                 {SYS_exit_group, 252, ENDS, NONE},
    {SYS_setitimer, 104, SETS_TIMER, NONE},    {SYS_timer_settime, 260, SETS_TIMER, NONE},
    {SYS_timerfd_settime, 325, SETS_TIMER, NONE},
#ifdef SYS_accept
    {SYS_accept, NONE, WAITS, NONE},           {SYS_accept4, 364, WAITS, NONE},
    {SYS_recvfrom, 371, WAITS, NONE},          {SYS_recvmsg, 372, WAITS, NONE},
    {SYS_sendto, 369, SENDS, NONE},            {SYS_sendmsg, 370, SENDS, NONE},
    {SYS_connect, 362, SENDS, NONE},           {SYS_listen, 363, SENDS, NONE},
    {SYS_bind, 361, SENDS, NONE},              {SYS_shutdown, 373, SENDS, NONE},
#endif
#ifdef SYS_pause /* newer architectures have only the calls above */
    {SYS_pause, 29, WAITS, NONE},              {SYS_poll, 168, WAITS, MILLISECONDS(2)},
    {SYS_epoll_wait, 256, WAITS, MILLISECONDS(3)},
#endif
#ifdef SYS_select
    {SYS_select, 142, WAITS, POINTER(4)},
#endif
};

static bool is_one_of(const struct call *call, long on_i386, long with_wide_time) {
    return call->on_i386 == on_i386 || call->on_i386 == with_wide_time;
}

/* For how long a wait can last. */
static double seconds_of(pid_t tid, const struct call *call, const struct info *info) {
    if (call->limit == NONE) return FOR_EVER;
    uint64_t limit = info->arguments[call->limit % 8];
    if (call->limit >= MILLISECONDS(0)) return (int)limit < 0 ? FOR_EVER : (int)limit / 1e3;
    if (!limit) return FOR_EVER;
    long whole = ptrace(PTRACE_PEEKDATA, tid, limit, 0), part = ptrace(PTRACE_PEEKDATA, tid, limit + sizeof(long), 0);
    if (sizeof(long) == 8 && info->arch == AUDIT_ARCH_I386 && info->number < FIRST_WIDE_TIME) part = (int64_t)whole >> 32, whole = (int)whole;
    double seconds = whole + (int)part / (call->on_i386 == 142 ? 1e6 : 1e9);
    bool is_deadline = is_one_of(call, 240, 422) ? (info->arguments[1] & FUTEX_CMD_MASK) != FUTEX_WAIT
                                                 : is_one_of(call, 267, 407) && info->arguments[1] & TIMER_ABSTIME;
    return is_deadline ? seconds - watch_clock(seconds > 1e9 ? CLOCK_REALTIME : CLOCK_MONOTONIC) : seconds;
}

static void note_entry(struct thread *thread, const struct call *call, const struct info *info) {
    int operation = info->arguments[1] & FUTEX_CMD_MASK;
    bool is_futex = is_one_of(call, 240, 422);
    bool wakes = is_futex && operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET && operation != FUTEX_LOCK_PI;
    thread->purpose = wakes ? SENDS : call->purpose;
    if (thread->purpose != WAITS) return;
    double seconds = seconds_of(thread->tid, call, info);
    thread->wakes_at = now() + seconds;
    /* Python asks again for its interpreter's lock every 5 ms. That is one wait, and no sleep. */
    thread->polls = is_futex && seconds < POLL_SECONDS ? thread->polls + 1 : 0;
    if (thread->polls > 2) thread->wakes_at = FOR_EVER;
    else if (seconds >= LEAST_SLEEP && seconds < FOR_EVER && !thread->polls) thread->purpose = SLEEPS;
}

/* For a thread that has stopped at a call. The purpose is known only as it enters. */
enum call_stop read_call(struct thread *thread) {
    struct info info;
    if (syscall(SYS_ptrace, (long)GET_SYSCALL_INFO, (long)thread->tid, sizeof info, &info) <= 0) return UNKNOWN_STOP;
    thread->call_pc = info.pc;
    if (info.stop != CALL_ENTRY) {
        if (thread->purpose == SLEEPS && now() < thread->wakes_at - LEAST_SLEEP) thread->purpose = WAITS; /* it was woken */
        return CALL_EXIT;
    }
    thread->purpose = OTHER, thread->call = info.number, thread->wakes_at = FOR_EVER;
    if (sizeof(long) == 8 && !(info.arch & __AUDIT_ARCH_64BIT) && info.arch != AUDIT_ARCH_I386) return CALL_ENTRY;
    for (const struct call *call = calls; call < calls + sizeof calls / sizeof *calls; call++)
        if ((long)info.number == (info.arch == AUDIT_ARCH_I386 ? call->on_i386 : call->number)) note_entry(thread, call, &info);
    return CALL_ENTRY;
}
