/* What a system call is for, as far as the order of threads goes. */
#include "jitter.h"
#include "kernel.h"

#include <linux/audit.h>
#include <linux/futex.h>
#include <unistd.h>

#define GET_SYSCALL_INFO 0x420e /* from Linux 5.3 on */
#define NONE -1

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
    {SYS_nanosleep, 162, SLEEPS, NONE},        {SYS_clock_nanosleep, 267, SLEEPS, NONE},
    {NONE, 407, SLEEPS, NONE},                 {SYS_sched_yield, 158, SLEEPS, NONE},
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
#ifdef SYS_alarm
    {SYS_alarm, 27, SETS_TIMER, NONE},
#endif
};

static enum purpose purpose_of(const struct call *call, const uint64_t *arguments) {
    if (call->on_i386 == 240 || call->on_i386 == 422) {
        int operation = arguments[1] & FUTEX_CMD_MASK;
        if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET && operation != FUTEX_LOCK_PI) return SENDS;
    }
    if (call->limit == NONE) return call->purpose;
    uint64_t limit = arguments[call->limit % 8];
    return (call->limit < MILLISECONDS(0) ? limit != 0 : (int)limit > 0) ? SLEEPS : WAITS;
}

/* For a thread that has stopped at a call. The purpose is known only as it enters. */
enum call_stop read_call(struct thread *thread) {
    struct { uint8_t stop; uint32_t arch; uint64_t pc, stack, number, arguments[6]; } info;
    if (syscall(SYS_ptrace, (long)GET_SYSCALL_INFO, (long)thread->tid, sizeof info, &info) <= 0) return UNKNOWN_STOP;
    thread->call_pc = info.pc;
    if (info.stop != CALL_ENTRY) return CALL_EXIT;
    thread->purpose = OTHER;
    if (sizeof(long) == 8 && !(info.arch & __AUDIT_ARCH_64BIT) && info.arch != AUDIT_ARCH_I386) return CALL_ENTRY;
    for (const struct call *call = calls; call < calls + sizeof calls / sizeof *calls; call++)
        if ((long)info.number == (info.arch == AUDIT_ARCH_I386 ? call->on_i386 : call->number))
            thread->purpose = purpose_of(call, info.arguments);
    return CALL_ENTRY;
}
