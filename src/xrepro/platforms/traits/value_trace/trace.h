/* The file that all processes of a traced run share. diagnosis/lines/trace_file.py reads it. Its size is fixed. */
#include <stdint.h>

#define RECORDS (1 << 18)
#define FIRST_VALUES 16
#define NAME_BYTES (4 << 20)
#define FILTER_BYTES (16 << 20)

/* Names the origin that a differing value descends from. The larger of two wins: the stronger, then the newer. */
typedef uint32_t label;
#define STRONG (1u << 30)

enum kind { LOAD = 1, STORE, ARITHMETIC, CONVERSION, CALL, BRANCH, RETURN, COPY, STEP };

/* One instruction, as instrument.awk describes it. */
struct site {
    uint32_t record; /* 0 until it has run */
    uint32_t line, spot;
    uint32_t kind_and_form, bits;
    uint32_t place; /* bytes from here to "path\tfunction" */
};

enum flag {
    KNOWN = 1,         /* the passing run has it */
    NOISY = 2,         /* two passing runs gave it other values */
    UNORDERED = 4,     /* or the same in another order */
    WIDE = 8,          /* a passing run needed more than 32 bits here */
    OUT_OF_STEP = 16,  /* its values have not all been the passing run's, in order */
    PUNNED = 32,       /* as an origin: it read memory that was written in other units */
    IN_STEP = 64,      /* all its values before that one agreed */
    PATCHED = 128,     /* as an origin: only a part of that memory was written so */
    NARROWED = 256,    /* as an origin: it has 32 bits, and needed more */
    PRINTED = 512,     /* as an origin: what descends from it was written out */
    ESCAPED = 1024,    /* as an origin: what descends from it differed in code that both runs have */
    HIGH = 2048,       /* a passing run had a value here that fits 32 bits only without a sign */
    DORMANT = 4096,    /* as an origin: it is such a value in 32 bits, and wrong only if it is used with a sign */
    MISCALLED = 8192,  /* a call whose function takes or returns other types. Its value is 1 if one side is variadic */
    LEAVING = 16384,   /* as an origin: it makes or passes on a value, in code that the passing run lacks */
    HEALED = 32768,    /* as an origin: the latest value that descends from it agreed */
};

/* What a run saw at one site. An origin is a site whose value differed although its inputs did not. */
struct record {
    uint64_t key, count, first[FIRST_VALUES];
    uint64_t value, occurrence;      /* when it first differed, or became an origin */
    uint64_t began, last, last_turn; /* the clock then, at its last differing descendant, and at such a branch */
    uint32_t line, kind_and_form, bits, name, flags;
    label own, parent;
    uint32_t writer; /* the record that wrote what it read */
};

struct trace {
    uint64_t clock, latest; /* the count of events, and the record of the last */
    uint32_t records, origins, name_bytes, is_full;
    unsigned char filter[FILTER_BYTES]; /* a Bloom filter of what each site did */
    char names[NAME_BYTES];
    uint32_t by_key[2 * RECORDS], by_label[RECORDS];
    struct record record[RECORDS];
};

#pragma GCC visibility push(hidden)
extern struct trace *trace;
extern const unsigned char *reference; /* the passing runs' filter, if this run is compared with them */
extern unsigned suspects;              /* the flags that the cause can give an origin */
extern __thread label control;         /* of the last branch, if that differed */

struct record *record_of(struct site *site);
struct record *origin_of(label);
uint64_t mix(uint64_t, uint64_t);
int is_in_reference(uint64_t fact);
void remember(uint64_t fact);
label observe(struct site *site, uint64_t value, label input, unsigned suspicion, uint32_t writer);
#pragma GCC visibility pop

/* What the filter can say of a site, beside its values. */
#define FACT(key, flag) mix((key) + 1, flag)
#define IS_WIDE(value) ((value) + (1u << 31) >= 3ull << 31) /* for 32 bits, with a sign or without */
#define IS_HIGH(value) ((value) >> 31 == 1)
static inline label newer(label one, label other) { return one > other ? one : other; }
