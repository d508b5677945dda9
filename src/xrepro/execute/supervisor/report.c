/* The list of events, written as they happen. */
#include "supervisor.h"

#include <signal.h>

static FILE *report;

void report_open(void) {
    if (report) fclose(report);
    report = fopen(path_of("%s/events", options.out), "we");
    if (!report) die("cannot write the list of events");
}

void event_begin(const char *name) { fprintf(report, "{\"event\":\"%s\"", name); }

void event_text(const char *key, const char *value) {
    fprintf(report, ",\"%s\":\"", key);
    for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
        if (*at < 0x20 || *at == '"' || *at == '\\')
            fprintf(report, "\\u%04x", *at);
        else
            fputc(*at, report);
    }
    fputc('"', report);
}

void event_number(const char *key, long long value) { fprintf(report, ",\"%s\":%lld", key, value); }

void event_end(void) {
    fputs("}\n", report);
    fflush(report);
}

/* Numbers differ between systems, so only names leave this program. */
const char *signal_name(int number) {
#define NAME(signal) case signal: return #signal
    switch (number) {
        NAME(SIGSEGV); NAME(SIGBUS); NAME(SIGILL); NAME(SIGFPE); NAME(SIGTRAP); NAME(SIGABRT); NAME(SIGSYS);
        NAME(SIGKILL); NAME(SIGTERM); NAME(SIGINT); NAME(SIGHUP); NAME(SIGQUIT); NAME(SIGPIPE); NAME(SIGALRM);
        NAME(SIGUSR1); NAME(SIGUSR2); NAME(SIGXCPU); NAME(SIGXFSZ); NAME(SIGPROF); NAME(SIGVTALRM);
    }
    return path_of("signal %d", number);
}

bool is_fault(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE || number == SIGTRAP ||
           number == SIGABRT || number == SIGSYS;
}
