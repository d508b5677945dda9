/* A new thread signals the main thread, which may not have reached sigsuspend yet. */
#include <pthread.h>
#include <signal.h>

static pthread_t first;

static void notice(int number) { (void)number; }

static void *send_alarm(void *unused) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = notice}, NULL);
    pthread_kill(first, SIGALRM); /* does not wait */
    return unused;
}

int main(int count, char **words) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGALRM);
    if (count > 1) pthread_sigmask(SIG_BLOCK, &set, NULL);
    pthread_t helper;
    first = pthread_self();
    pthread_create(&helper, NULL, send_alarm, NULL);
    sigemptyset(&set);
    sigsuspend(&set); /* late */
    pthread_join(helper, NULL);
}
