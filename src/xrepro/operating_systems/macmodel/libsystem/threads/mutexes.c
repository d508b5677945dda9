/* Mutexes (libpthread, pthread_mutex.c). A Mac knows one by its signature, so zeros are not a mutex. */
#include "threads.h"

#define ATTRIBUTES_SIGNATURE 0x4d545841
#define ITS ((struct mutex_attributes *)attributes)
#define IF_VALID(condition, ...) (ITS->signature == ATTRIBUTES_SIGNATURE && (condition) ? (__VA_ARGS__, 0) : MAC_EINVAL)
#define ATTRIBUTE(name, field, condition) \
    int mac_pthread_mutexattr_get##name(const mac_pthread_mutexattr_t *attributes, int *value) { return IF_VALID(true, *value = ITS->field); } \
    int mac_pthread_mutexattr_set##name(mac_pthread_mutexattr_t *attributes, int value) { return IF_VALID(condition, ITS->field = value); }

struct mutex { long signature; uint32_t lock, depth; pid_t owner; };
struct mutex_attributes { long signature; int16_t ceiling; int8_t type, sharing, protocol, policy; };

/* By type. These are what the static initialisers hold. */
static const long signatures[] = {mac__PTHREAD_MUTEX_SIG_init, mac__PTHREAD_ERRORCHECK_MUTEX_SIG_init, mac__PTHREAD_RECURSIVE_MUTEX_SIG_init};

bool is_signed(long *signature, long wanted, const char *what) {
    if (*signature == wanted) return true;
    if (!RULE("signatures")) return *signature = wanted, true;
    refused("signatures", "this %s was never initialised, or has been destroyed", what);
    return false;
}

/* -1 if it is no mutex. */
static int type_of(struct mutex *mutex) {
    for (size_t type = 0; type < COUNT(signatures); type++)
        if (mutex->signature == signatures[type]) return type;
    bool is_plain = mutex->signature == mac__PTHREAD_FIRSTFIT_MUTEX_SIG_init || is_signed(&mutex->signature, *signatures, "mutex");
    return is_plain ? MAC_PTHREAD_MUTEX_NORMAL : -1;
}

static inline int lock(struct mutex *mutex, bool may_wait) {
    int type = type_of(mutex);
    if (type < 0) return MAC_EINVAL;
    if (type != MAC_PTHREAD_MUTEX_NORMAL && mutex->owner == this_thread->host_id) {
        if (type == MAC_PTHREAD_MUTEX_ERRORCHECK) return may_wait ? MAC_EDEADLK : MAC_EBUSY;
        return mutex->depth == USHRT_MAX - 1 ? MAC_EAGAIN : (mutex->depth++, 0);
    }
    if (may_wait) take_lock(&mutex->lock);
    else if (!REPLACE(&mutex->lock, 0, 1)) return MAC_EBUSY;
    mutex->owner = this_thread->host_id; /* a deadlock's report reads it too */
    return 0;
}

int mac_pthread_mutex_lock(mac_pthread_mutex_t *mutex) { return lock((void *)mutex, true); }
int mac_pthread_mutex_trylock(mac_pthread_mutex_t *mutex) { return lock((void *)mutex, false); }

int mac_pthread_mutex_unlock(mac_pthread_mutex_t *given) {
    struct mutex *mutex = (void *)given;
    int type = type_of(mutex);
    if (type < 0) return MAC_EINVAL;
    if (type != MAC_PTHREAD_MUTEX_NORMAL) {
        if (mutex->owner != this_thread->host_id) return MAC_EPERM;
        if (mutex->depth) return mutex->depth--, 0;
    }
    mutex->owner = 0;
    return drop_lock(&mutex->lock), 0;
}

int mac_pthread_mutex_init(mac_pthread_mutex_t *mutex, const mac_pthread_mutexattr_t *attributes) {
    if (attributes && !is_signed(&ITS->signature, ATTRIBUTES_SIGNATURE, "set of a mutex's attributes")) return MAC_EINVAL;
    return *mutex = (mac_pthread_mutex_t){.__sig = signatures[attributes ? ITS->type : 0]}, 0;
}

int mac_pthread_mutex_destroy(mac_pthread_mutex_t *given) {
    struct mutex *mutex = (void *)given;
    return type_of(mutex) < 0 ? MAC_EINVAL : LOAD(&mutex->lock) ? MAC_EBUSY : (mutex->signature = 0);
}

int mac_pthread_mutexattr_init(mac_pthread_mutexattr_t *attributes) {
    *ITS = (struct mutex_attributes){ATTRIBUTES_SIGNATURE, .sharing = MAC_PTHREAD_PROCESS_PRIVATE, .policy = MAC_PTHREAD_MUTEX_POLICY_FIRSTFIT_NP};
    return 0;
}

int mac_pthread_mutexattr_destroy(mac_pthread_mutexattr_t *attributes) { return IF_VALID(true, ITS->signature = 0); }

ATTRIBUTE(type, type, value >= 0 && value <= MAC_PTHREAD_MUTEX_RECURSIVE)
ATTRIBUTE(pshared, sharing, value == MAC_PTHREAD_PROCESS_PRIVATE || value == MAC_PTHREAD_PROCESS_SHARED)
/* These three are hints to the scheduler. */
ATTRIBUTE(protocol, protocol, value >= 0 && value <= MAC_PTHREAD_PRIO_PROTECT)
ATTRIBUTE(prioceiling, ceiling, value >= -999 && value <= 999)
ATTRIBUTE(policy_np, policy, value == MAC_PTHREAD_MUTEX_POLICY_FAIRSHARE_NP || value == MAC_PTHREAD_MUTEX_POLICY_FIRSTFIT_NP)
