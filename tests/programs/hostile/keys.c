/* keys COMMAND...: runs it with a new session keyring that holds a key. Without one: says whether it has that key. */
#include <linux/keyctl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv) {
    const long ring = KEY_SPEC_SESSION_KEYRING;
    if (argc == 1) return puts(syscall(SYS_keyctl, KEYCTL_SEARCH, ring, "user", "test", 0L) < 0 ? "none" : "found") < 0;
    syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL);
    syscall(SYS_add_key, "user", "test", "secret", 6L, ring);
    return execvp(argv[1], argv + 1);
}
