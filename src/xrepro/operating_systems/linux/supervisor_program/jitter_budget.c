/* Keeps a run within three times its own length and a second. Each expense has a sum to begin with, and earns a share of
 * the time that the program has had to itself. The shares leave room for delays that we cause and cannot see. */
#include "jitter.h"

static const struct { double first, share; } allowances[EXPENSES] = {
    [LONG_HOLDS] = {0.5, 0.5},
    [BRIEF_HOLDS] = {0.04, 0.07},
    [FOLLOWING] = {0.16, 0.25},
    [STEPPING] = {0.2, 0.08},
};

static double began, spent[EXPENSES], total, told;

void budget_begin(void) {
    began = now(), total = told = 0;
    for (int i = 0; i < EXPENSES; i++) spent[i] = 0;
}

/* No stretch of time is spent twice. */
void budget_spend(enum expense expense, double seconds) { spent[expense] += seconds, total += seconds; }

double budget_left(enum expense expense) {
    return allowances[expense].first + allowances[expense].share * (now() - began - total) - spent[expense];
}

/* What has been spent since the last call, which does not count toward a hang. A program that forks for ever keeps us
 * busy whatever the budget, so there is an end to that. */
double jitter_take_time(void) {
    double most = 1 + 2 * options.timeout, before = told;
    told = total < most ? total : most;
    return told - before;
}
