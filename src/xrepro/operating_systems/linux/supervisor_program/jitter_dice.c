/* Which moments get a hold, and how long. All of it follows from the run's seed and the names of threads, and none of it
 * from the clock, so that a seed repeats its run as far as the program lets it.
 *
 * Most races need one thread to stand still while the others get far ahead, so long holds are few. Each run favours
 * some kinds of moment and some threads, and leaves others alone, since holds all over would cancel out. */
#include "jitter.h"

#include <stdlib.h>
#include <string.h>

/* The chance of a long hold at a thread's first such moment, in a run of middling strength that favours them. */
static const double chances[MOMENTS] = {
    [START] = 0.4,       [SPAWN] = 0.4,       [END] = 0.3,        [BEFORE_WAIT] = 0.2, [AFTER_WAIT] = 0.2,
    [AFTER_SLEEP] = 0.3, [BEFORE_SEND] = 0.2, [AFTER_SEND] = 0.2, [CALL] = 0.08,       [SIGNAL] = 0.2,
    [COMPUTING] = 0.3,   [BEFORE_STORE] = 0.9, [AFTER_STORE] = 0.9, [LIBRARY_CALL] = 0.6,
};
#define BRIEF_CHANCE 0.25
#define SPAWNING_CALLS 12
#define MOST_STORES 24

enum question { STRENGTH = 1, FAVOURED, SLOW, WALKS, IS_LONG, IS_BRIEF, SPAN, SCALE, PATIENT, DISTANCE, INTERRUPT };

static uint64_t seed;

uint64_t dice_mix(uint64_t one, uint64_t other) {
    uint64_t bits = one * 0x9e3779b97f4a7c15ULL + other + 1;
    for (int round = 0; round < 3; round++) bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93ULL;
    return bits ^ bits >> 32;
}

/* From 0 up to 1. */
static double roll(enum question question, uint64_t about) {
    return (dice_mix(dice_mix(seed, question), about) >> 11) / (double)(1ULL << 53);
}

/* From `least` up to 2^doublings times that, with each doubling as likely as the next. */
static double spread(double fraction, double least, int doublings) {
    int whole = fraction * doublings;
    return least * (1 << whole) * (1 + fraction * doublings - whole);
}

/* About 1 / sqrt(count). Nobody knows how many moments are to come, so the early ones must not take all. */
static double thinning(unsigned count) {
    double share = 1;
    for (count++; count > 1; count /= 2) share *= 0.7;
    return share;
}

/* Each run of a batch takes the next of the seeds. */
void dice_begin(void) {
    static char *rest;
    seed = strtoull(rest && *rest ? rest + 1 : options.seeds, &rest, 10);
    event_begin("jitter");
    event_number("seed", seed);
    event_end();
}

static bool walks(void) { return !options.emulated && roll(WALKS, 0) < 0.5; }

/* A run that walks has its long holds at one of the three kinds of place that a walk finds. A hold on the way there
 * would let the others get past it. Threads that are seldom or never walked are held as in any run. */
static double long_chance(const struct thread *thread, enum moment moment) {
    bool is_slow = roll(SLOW, thread->name) < 0.5;
    bool is_walked = walks() && thread->can_undo && !thread->is_go && thread->since_exec != 1;
    if (is_walked || moment >= BEFORE_STORE)
        return moment == BEFORE_STORE + (unsigned)(3 * roll(FAVOURED, 0)) ? chances[moment] * (is_slow ? 1 : 0.8) : 0;
    double chance = chances[moment] * spread(roll(STRENGTH, 0), 0.4, 2);
    if (moment > SPAWN && roll(FAVOURED, moment) < 0.35) chance *= 0.1;
    return chance * (is_slow ? 2.2 : 0.1) * thinning(thread->rank / 4);
}

struct hold dice_hold(struct thread *thread, enum moment moment) {
    bool is_at_call = moment >= BEFORE_WAIT && moment <= CALL;
    uint64_t where = dice_mix(moment, is_at_call ? thread->call : thread->spot);
    unsigned kind = is_at_call || moment >= BEFORE_STORE ? MOMENTS + where % (KINDS - MOMENTS) : moment, count = thread->counts[kind]++;
    uint64_t id = dice_mix(dice_mix(thread->name, kind), count) >> 16;
    struct hold hold = {id, count, moment, 0, false, false};
    double span = roll(SPAN, id), share = thinning(count / 2);
    /* qemu-user keeps a new thread back until its parent has made three more calls, so the next stand for the spawn. */
    bool is_spawning = options.emulated && thread->children > 1 && moment == CALL && thread->calls - 3 < SPAWNING_CALLS;
    if (is_spawning) moment = SPAWN, share = 1.0 / (thread->children - 1) / (thread->children - 1);
    if (options.only_holds) {
        hold.is_long = strstr(options.only_holds, hold_name(thread, &hold));
        hold.seconds = hold.is_long ? options.hold_seconds : 0;
    } else if (roll(IS_LONG, id) < long_chance(thread, moment) * share) {
        bool is_longest = roll(SCALE, id) < (moment >= COMPUTING ? 0.3 : 0.7);
        hold.seconds = is_longest ? spread(span, 0.1, 2) : spread(span, 0.0016, moment >= BEFORE_STORE ? 4 : 6);
        hold.is_long = true;
        /* With all others waiting, only the clock can tell. A program that is starting up seldom looks at it. */
        bool is_patient = roll(PATIENT, 0) < 0.2 && (thread->since_exec != 1 || roll(PATIENT, id) < 0.1);
        hold.may_end_early = moment != AFTER_SLEEP && moment != SIGNAL && !is_patient;
    } else if (roll(IS_BRIEF, id) < (moment == COMPUTING ? 1 : BRIEF_CHANCE * share)) {
        hold.seconds = spread(span, 16e-6, 7);
    }
    return hold;
}

/* How many of its next stores the thread is stepped through after this moment. For a signal, how many it comes late. */
int dice_walk(const struct thread *thread, const struct hold *after) {
    enum moment moment = after->moment;
    double share = thinning(after->count / 4) * thinning(thread->rank / 4), luck = roll(WALKS, after->id);
    if (moment == SIGNAL) return !options.emulated && luck < share ? spread(roll(DISTANCE, after->id), 1, 2) : 0;
    if (!walks() || moment == END || moment == BEFORE_WAIT || moment == BEFORE_SEND) return 0;
    if (thread->is_go && moment != COMPUTING) return 0; /* after a call, the stores are all its runtime's */
    return thread->since_exec != 1 && luck < (moment == CALL ? 0.2 : 0.8) * share ? MOST_STORES : 0;
}

/* For how long the thread may now compute before it is stopped. */
double dice_interrupt(const struct thread *thread) {
    uint64_t place = dice_mix(thread->name, thread->calls + ((uint64_t)thread->counts[COMPUTING] << 32));
    return spread(roll(INTERRUPT, place), 30e-6, 10);
}
