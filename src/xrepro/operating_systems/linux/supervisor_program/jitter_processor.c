/* All that jitter knows of processors. On others it holds threads only at system calls and signals. */
#include "jitter.h"
#include "kernel.h"

#include <elf.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/user.h>

#define FIRST_RESTART 512 /* ERESTARTSYS, and the four results like it */
#define RESTARTS 5

#if defined(__x86_64__)
enum { FRAME = 4, RESULT = 10, CALL_NUMBER = 15, PC = 16, SEGMENT = 17, STACK = 19, CALL_LENGTH = 2, I386_GETPID = 20 };

static bool get_registers(pid_t tid, uint64_t *registers) { return !ptrace(PTRACE_GETREGS, tid, 0, registers); }
static bool is_narrow(const uint64_t *registers) { return registers[SEGMENT] == 0x23; }
static uint64_t link_register(const uint64_t *registers) { return (void)registers, 0; }

void replace_call(pid_t tid, const struct place *place) {
    ptrace(PTRACE_POKEUSER, tid, 8L * CALL_NUMBER, is_narrow(place->registers) ? (long)I386_GETPID : (long)SYS_getpid);
}

void return_to_call(pid_t tid, struct place *place) {
    uint64_t *registers = place->registers;
    registers[RESULT] = registers[CALL_NUMBER], registers[CALL_NUMBER] = -1, registers[PC] -= CALL_LENGTH;
    ptrace(PTRACE_SETREGS, tid, 0, registers);
}

bool set_breakpoints(pid_t tid, const uint64_t *addresses, int count) {
    long enabled = 0;
    for (int i = 0; i < count; i++)
        if (!ptrace(PTRACE_POKEUSER, tid, offsetof(struct user, u_debugreg) + 8 * i, addresses[i])) enabled |= 1 << 2 * i;
    return !ptrace(PTRACE_POKEUSER, tid, offsetof(struct user, u_debugreg[7]), enabled) && enabled;
}

/* The usual stores: mov, arithmetic on memory, exchanges, and SSE's moves. */
static enum instruction classify(uint64_t word, const uint64_t *registers) {
    unsigned char bytes[16] = {0}, *at = bytes, extension = 0;
    memcpy(bytes, &word, sizeof word);
    while (*at == 0x66 || *at == 0xf0 || *at == 0xf2 || *at == 0xf3) at++;
    if (!is_narrow(registers) && *at >> 4 == 4) extension = *at++;
    unsigned code = *at == 0x0f ? 0x100 | *++at : *at, operand = at[1], variant = operand >> 3 & 7, base = operand & 7;
    if (code == 0x105 || code == 0x134 || code == 0xcc || code == 0xcd || code == 0xf1 || code == 0x9c || code == 0x9d) return UNSAFE;
    if ((code | 1) == 0xc3) return RETURNS;
    bool writes = (code < 0x38 && (code & 6) == 0) || (code >= 0x86 && code <= 0x89) || code == 0xc6 || code == 0xc7 ||
                  (code >= 0x80 && code <= 0x83 && variant != 7) || ((code | 1) == 0xff && variant < 2) ||
                  code == 0x111 || code == 0x129 || code == 0x17f || code == 0x1d6 || (code | 1) == 0x1b1 || (code | 1) == 0x1c1;
    if (!writes || operand >> 6 == 3) return PLAIN;
    if (base == 4) base = at[2] & 7;
    /* Optimised code keeps any pointer in the frame register. */
    bool in_frame = base == 5 && operand >> 6 && registers[FRAME] - registers[STACK] < 1 << 20;
    return !(extension & 1) && (base == 4 || in_frame) ? PLAIN : STORES;
}
#elif defined(__aarch64__)
enum { RESULT = 0, LINK = 30, STACK = 31, PC = 32, REGISTERS = 34, CALL_LENGTH = 4 };
enum { BREAKPOINT_SET = 0x402, SYSTEM_CALL_SET = 0x404, USER_BREAKPOINT = 0x1e5 };

/* Fails for a 32-bit program. */
static bool get_registers(pid_t tid, uint64_t *registers) {
    struct iovec room = {registers, 8 * REGISTERS};
    return !ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &room) && room.iov_len == 8 * REGISTERS;
}

static bool set(pid_t tid, long kind, void *values, size_t size) {
    struct iovec room = {values, size};
    return !ptrace(PTRACE_SETREGSET, tid, kind, &room);
}

static bool is_narrow(const uint64_t *registers) { return (void)registers, false; }
static uint64_t link_register(const uint64_t *registers) { return registers[LINK]; }

void replace_call(pid_t tid, const struct place *place) { (void)place, set(tid, SYSTEM_CALL_SET, &(int){SYS_getpid}, sizeof(int)); }

void return_to_call(pid_t tid, struct place *place) {
    place->registers[PC] -= CALL_LENGTH;
    set(tid, NT_PRSTATUS, place->registers, 8 * REGISTERS), set(tid, SYSTEM_CALL_SET, &(int){-1}, sizeof(int));
}

bool set_breakpoints(pid_t tid, const uint64_t *addresses, int count) {
    struct { uint64_t information; struct { uint64_t address; uint32_t control, padding; } each[BREAKPOINTS]; } state = {0};
    for (int i = 0; i < count; i++) state.each[i].address = addresses[i] & ~3ULL, state.each[i].control = USER_BREAKPOINT;
    return set(tid, BREAKPOINT_SET, &state, sizeof state);
}

static enum instruction classify(uint64_t word, const uint64_t *registers) {
    uint32_t code = word, base = code >> 5 & 31;
    (void)registers;
    /* An exception, or an exclusive load, whose store fails after every step. */
    if (code >> 24 == 0xd4 || (code & 0x3fc00000) == 0x08400000) return UNSAFE;
    if (code >> 16 == 0xd65f) return RETURNS;
    bool is_literal = (code & 0x3b000000) == 0x18000000;
    return (code & 0x0a400000) == 0x08000000 && !is_literal && base != 31 && base != 29 ? STORES : PLAIN;
}
#endif

#if defined(__x86_64__) || defined(__aarch64__)
bool read_place(pid_t tid, struct place *place) {
    uint64_t *registers = place->registers;
    if (!get_registers(tid, registers)) return false;
    place->pc = registers[PC], place->stack = registers[STACK], place->link = link_register(registers);
    place->word_size = is_narrow(registers) ? 4 : 8;
    long code = ptrace(PTRACE_PEEKTEXT, tid, place->pc, 0);
    bool calls_again = (uint32_t)-registers[RESULT] - FIRST_RESTART < RESTARTS;
    place->next = code == -1 || calls_again ? UNSAFE : classify(code, registers);
    return true;
}
#else
bool read_place(pid_t tid, struct place *place) { return (void)tid, (void)place, false; }
void replace_call(pid_t tid, const struct place *place) { (void)tid, (void)place; }
void return_to_call(pid_t tid, struct place *place) { (void)tid, (void)place; }
bool set_breakpoints(pid_t tid, const uint64_t *addresses, int count) { return (void)tid, (void)addresses, (void)count, false; }
#endif
