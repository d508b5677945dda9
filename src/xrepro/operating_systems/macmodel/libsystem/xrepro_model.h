/* What the files that the model shares with the trait `icache` expect beside them. See libsystem_build.py. */
#pragma once
#include "libsystem.h"

#define cannot_model not_modelled

static inline void checks_ended(const char *rule) { log_line(".checks-ended", rule); }

static inline uint64_t set_signal_mask(int how, uint64_t mask) {
    uint64_t old;
    return syscall(SYS_rt_sigprocmask, how, &mask, &old, sizeof mask), old;
}
