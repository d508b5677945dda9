/* Compares each value with what the passing runs had at its site, and finds where a difference begins.
 * Two runs of a real program do not keep in step, so a value counts as different if they never had it there.
 * Its place in the order counts only where there is another reason to doubt it. */
#include "trace.h"

#define ORDERED 2048 /* of a site's values, so that a long run does not fill the filter */
#define AFTERMATH 1000 /* events after a branch differed, in which its function's new differences are its doing */
#define FUNCTIONS 4093

__thread label control;
static __thread label new_code; /* while this thread runs what the passing run did not */
static struct turn {
    label cause;
    uint64_t clock;
} turns[FUNCTIONS]; /* each function's last branch that differed */

static int has(uint64_t fact) {
    if (is_in_reference(fact)) return 1;
    remember(fact);
    return 0;
}

/* A `long` has other widths in the two cells, and the site does not say whether it is signed. */
static int has_value(uint64_t key, const struct site *site, uint64_t value) {
    int is_negative = site->kind_and_form >> 8 == 'i' && site->bits > 1 && site->bits < 64 && value >> (site->bits - 1);
    return has(mix(key, value)) | (is_negative && has(mix(key, value | ~0ull << site->bits)));
}

static void keep(struct record *record, uint64_t value) {
    record->value = value, record->occurrence = record->count - 1, record->began = trace->clock;
    record->flags = record->flags & OUT_OF_STEP ? record->flags & ~IN_STEP : record->flags | IN_STEP;
}

static label make_origin(struct record *record, uint64_t value, unsigned suspicion, label parent, uint32_t writer) {
    if (record->own && (suspicion == DORMANT || !(record->flags & DORMANT))) return record->own;
    uint32_t number = __atomic_add_fetch(&trace->origins, 1, __ATOMIC_RELAXED) % RECORDS;
    trace->by_label[number] = record - trace->record;
    keep(record, value);
    record->parent = parent, record->writer = writer, record->flags = (record->flags & ~DORMANT) | suspicion;
    return record->own = number | (suspicion & (PUNNED | NARROWED) ? STRONG : 0);
}

static label reached(label own, const struct site *site, int is_novel) {
    struct record *origin = origin_of(own);
    origin->last = trace->clock, origin->flags &= ~HEALED;
    if (is_novel && (site->kind_and_form & 255) == BRANCH) origin->last_turn = trace->clock;
    return own;
}

static label in_new_code(struct record *record, uint64_t value, label input, unsigned suspicion, uint32_t writer) {
    if (!new_code) new_code = make_origin(record, value, 0, control, 0);
    if (suspicion & PUNNED && input < STRONG && !control) return make_origin(record, value, suspicion, input, writer);
    unsigned kind = record->kind_and_form & 255;
    if (suspects & LEAVING && kind != LOAD && kind != CONVERSION && kind != BRANCH)
        return make_origin(record, value, LEAVING, input ? input : new_code, 0);
    return input ? input : new_code;
}

label observe(struct site *site, uint64_t value, label input, unsigned suspicion, uint32_t writer) {
    struct record *record = record_of(site);
    if (record == trace->record || !site->line) return input;
    uint64_t key = record->key, occurrence = record->count++;
    unsigned form = site->kind_and_form >> 8, kind = site->kind_and_form & 255;
    trace->clock++, trace->latest = site->record;
    if (occurrence < FIRST_VALUES) record->first[occurrence] = value;
    if (form == 'i' && site->bits >= 64 && IS_WIDE(value)) remember(FACT(key, WIDE));
    if (form == 'i' && site->bits >= 64 && IS_HIGH(value)) remember(FACT(key, HIGH));

    int is_known = record->flags & KNOWN, is_novel = !has_value(key, site, value);
    int is_misplaced = occurrence < ORDERED && !has_value(mix(key + 2, occurrence), site, value);
    if (!reference) return 0;
    suspicion &= suspects;
    if (suspicion == DORMANT) return input || new_code ? input : make_origin(record, value, DORMANT, 0, 0);
    if (!is_known && kind == CONVERSION && !new_code) /* the types differ, and not the code */
        return suspicion && input < STRONG ? reached(make_origin(record, value, suspicion, 0, 0), site, 0) : input;
    if (!is_known) return reached(in_new_code(record, value, input, suspicion, writer), site, 0);
    new_code = 0;
    if (is_novel) remember(FACT(key, NOISY));
    if (is_misplaced) remember(FACT(key, UNORDERED));

    int has_order = occurrence < ORDERED && !(record->flags & UNORDERED);
    if (record->flags & NOISY || (!is_novel && (form == 'p' || !form))) return input;
    if (record->flags & HIGH && site->bits == 32 && IS_HIGH(value) && suspects & DORMANT && is_in_reference(mix(key, value)))
        return input ? input : make_origin(record, value, DORMANT, 0, 0);
    if (input && !is_novel && !(has_order && is_misplaced)) origin_of(input)->flags |= HEALED;
    if (!is_novel && !has_order) return kind == BRANCH ? 0 : input;
    if (!is_novel && !is_misplaced) return 0;

    if (record->flags & WIDE && site->bits == 32 && is_novel && kind != LOAD) suspicion |= NARROWED & suspects;
    struct turn *turn = &turns[record->name % FUNCTIONS];
    label cause = input ? input : control;
    label parent = input ? input : trace->clock - turn->clock < AFTERMATH ? turn->cause : 0;
    int is_news = is_novel || !(record->flags & OUT_OF_STEP);
    if (!(record->flags & OUT_OF_STEP)) keep(record, value);
    if (input && is_news && !suspicion) origin_of(input)->flags |= ESCAPED;
    if (suspicion ? input < STRONG : !cause && is_news)
        cause = make_origin(record, value, suspicion, parent, writer);
    if (cause && kind == BRANCH) *turn = (struct turn){cause, trace->clock};
    record->flags |= OUT_OF_STEP;
    return cause ? reached(cause, site, is_novel) : 0;
}
