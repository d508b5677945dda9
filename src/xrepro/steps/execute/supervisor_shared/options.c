/* The options of both supervisors. Each ignores those of the other. */
#include "supervisor.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct options options = {.slowdown = 1, .guest_pc = "", .scripts = "", .cores = ""};

/* Returns the command. */
char **parse_options(char **argv) {
    for (; argv[0] && argv[1] && strcmp(argv[0], "--"); argv += 2) {
        const char *name = argv[0], *value = argv[1];
        if (!strcmp(name, "--out")) options.out = value;
        else if (!strcmp(name, "--timeout")) options.timeout = atof(value);
        else if (!strcmp(name, "--grace")) options.grace = atof(value);
        else if (!strcmp(name, "--snapshots")) options.max_snapshots = atol(value);
        else if (!strcmp(name, "--snapshot-bytes")) options.max_snapshot_bytes = atoll(value);
        else if (!strcmp(name, "--output-bytes")) options.max_output_bytes = atoll(value);
        else if (!strcmp(name, "--collected-bytes")) options.max_collected_bytes = atoll(value);
        else if (!strcmp(name, "--emulated")) options.emulated = atoi(value);
        else if (!strcmp(name, "--guest-pc")) options.guest_pc = value;
        else if (!strcmp(name, "--slowdown")) options.slowdown = atof(value);
        else if (!strcmp(name, "--exits")) options.max_exits = atol(value);
        else if (!strcmp(name, "--large-exits")) options.large_exits = atoi(value);
        else if (!strcmp(name, "--model-faults")) options.model_faults = atoi(value);
        else if (!strcmp(name, "--attaching")) options.attaching = atoi(value);
        else if (!strcmp(name, "--runs")) options.runs = atol(value);
        else if (!strcmp(name, "--seeds")) options.seeds = value;
        else if (!strcmp(name, "--only-holds")) options.only_holds = value;
        else if (!strcmp(name, "--hold-seconds")) options.hold_seconds = atof(value);
        else if (!strcmp(name, "--hold-stacks")) options.hold_stacks = atoi(value);
        else if (!strcmp(name, "--scripts")) options.scripts = value;
        else if (!strcmp(name, "--cores")) options.cores = value;
        else if (!strcmp(name, "--core-room")) options.core_room = atoll(value);
        else if (!strcmp(name, "--report-seconds")) options.report_seconds = atof(value);
        else if (!strcmp(name, "--watch") && options.watch_count < MAX_LIST)
            options.watch[options.watch_count++] = value;
        else if (!strcmp(name, "--ignore") && options.ignore_count < MAX_LIST)
            options.ignore[options.ignore_count++] = value;
        else if (!strcmp(name, "--collect") && argv[2] && options.collect_count < MAX_LIST) {
            options.collect[options.collect_count][0] = value;
            options.collect[options.collect_count++][1] = argv[2];
            argv++;
        } else break;
    }
    errno = EINVAL;
    if (!options.out || !argv[0] || strcmp(argv[0], "--") || !argv[1]) die("bad arguments");
    return argv + 1;
}

bool is_ignored(const char *program) {
    const char *unwrapped = strncmp(program, "lt-", 3) ? program : program + 3; /* libtool's name for it */
    for (int i = 0; i < options.ignore_count; i++)
        if (!fnmatch(options.ignore[i], program, 0) || !fnmatch(options.ignore[i], unwrapped, 0)) return true;
    return false;
}
