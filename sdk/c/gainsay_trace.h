/* Logging and gates for C and C++ code that cannot be stepped. docs/recorded.md describes them.
 *
 * Nothing here takes a lock or waits without a limit, so it can delay a thread and never hang one. Without
 * $GAINSAY_TRACES nothing is logged. It needs POSIX, and GCC or Clang. */
#ifndef GAINSAY_TRACE_H
#define GAINSAY_TRACE_H

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* For the project's source, each on a line of its own. gainsay puts a mark in place of the "-". */
#define GAINSAY_EVENT(...) GAINSAY_EVENT_("-", __VA_ARGS__)
#define GAINSAY_BEGIN() ((void)(gainsay_thread_.began = GAINSAY_ADD_(gainsay_.clock)))
#define GAINSAY_GATE(name) GAINSAY_GATE_("-", name)
#define GAINSAY_FAILPOINT(name, assignment) GAINSAY_FAILPOINT_("-", name, assignment)
#define GAINSAY_RESET(...) GAINSAY_RESET_("-", )

#define GAINSAY_EVENT_(mark, ...) gainsay_log_("event", mark, __VA_ARGS__)
#define GAINSAY_GATE_(mark, name) gainsay_pass_(mark, name)
#define GAINSAY_FAILPOINT_(mark, name, assignment) ((void)(gainsay_fails_(mark, name) && ((assignment), 1)))
#define GAINSAY_RESET_(mark, ...) gainsay_reset_(mark)

#define GAINSAY_ADD_(counter) __atomic_add_fetch(&(counter), 1, __ATOMIC_SEQ_CST)
#define GAINSAY_GET_(place) __atomic_load_n(&(place), __ATOMIC_SEQ_CST)
#define GAINSAY_SET_(place, value) __atomic_store_n(&(place), value, __ATOMIC_SEQ_CST)
#define GAINSAY_SWAP_(place, old, value) \
    __atomic_compare_exchange_n(&(place), &(old), value, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
#define GAINSAY_SHARED_ __attribute__((weak, visibility("default")))
enum { GAINSAY_MOST_ = 1024 };

/* A gate, a failpoint, or a kind of thread. */
struct gainsay_name_ {
    const char *text;
    long holds, held, released, arrived, awaited, failures, threads;
};
struct gainsay_process_ {
    long clock, round;
    struct gainsay_name_ names[GAINSAY_MOST_];
    const void *objects[GAINSAY_MOST_];
};
struct gainsay_own_ {
    long began, round, process, thread;
    unsigned long space;
    int number;
};
GAINSAY_SHARED_ struct gainsay_process_ gainsay_;
GAINSAY_SHARED_ __thread struct gainsay_own_ gainsay_thread_;

static inline struct gainsay_name_ *gainsay_named_(const char *text) {
    for (int at = 0; at < GAINSAY_MOST_; at++) {
        const char *found = NULL;
        if (GAINSAY_SWAP_(gainsay_.names[at].text, found, text) || strcmp(found, text) == 0) return &gainsay_.names[at];
    }
    abort();
}

/* Notes the numbers by which gainsay finds this thread from outside the sandbox. Without /proc, any unique one does. */
static inline void gainsay_identify_(struct gainsay_own_ *own, long unique) {
    FILE *file = fopen("/proc/thread-self/stat", "r");
    struct stat space;
    if (!file || fscanf(file, "%ld", &own->thread) != 1) own->thread = unique;
    if (file) fclose(file);
    own->space = stat("/proc/self/ns/pid", &space) == 0 ? (unsigned long)space.st_ino : 0;
    own->process = getpid();
}

/* One write of one line: thread, start, end, kind, mark, text. The file is opened anew, as the code may close any. */
__attribute__((format(printf, 3, 4))) static inline void gainsay_log_(const char *kind, const char *mark,
                                                                      const char *format, ...) {
    struct gainsay_own_ *own = &gainsay_thread_;
    long end = GAINSAY_ADD_(gainsay_.clock), start = end;
    const char *folder = getenv("GAINSAY_TRACES");
    char line[4096], path[4096];
    int saved_errno = errno, cancel_state, length, file;
    va_list values;
    if (!folder) return;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (strcmp(kind, "event") == 0 && own->began) start = own->began, own->began = 0;
    if (own->process != getpid()) gainsay_identify_(own, end);
    length = snprintf(line, sizeof line, "%ld %ld %ld %s %s ", own->thread, start, end, kind, mark);
    va_start(values, format);
    length += vsnprintf(line + length, sizeof line - (size_t)length, format, values);
    va_end(values);
    if (length >= (int)sizeof line) length = snprintf(line, sizeof line, "an event is longer than 4000 bytes");
    line[length++] = '\n';
    snprintf(path, sizeof path, "%s/%lu-%ld", folder, own->space, own->process);
    file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (file < 0 || write(file, line, (size_t)length) != length) abort();
    close(file);
    pthread_setcancelstate(cancel_state, &cancel_state);
    errno = saved_errno;
}

/* Waits until the counter reaches `wanted`, or for $GAINSAY_GATE_SECONDS. */
static inline int gainsay_wait_(long *counter, long wanted) {
    const char *seconds = getenv("GAINSAY_GATE_SECONDS");
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    for (long naps = (seconds ? atol(seconds) : 2) * 200; naps > 0 && GAINSAY_GET_(*counter) < wanted; naps--) {
        poll(NULL, 0, 5);
    }
    pthread_setcancelstate(cancel_state, &cancel_state);
    errno = saved_errno;
    return GAINSAY_GET_(*counter) >= wanted;
}

/* Takes one from a counter that is above zero. */
static inline int gainsay_take_(long *counter) {
    long left = GAINSAY_GET_(*counter);
    while (left > 0 && !GAINSAY_SWAP_(*counter, left, left - 1)) {}
    return left > 0;
}

static inline void gainsay_pass_(const char *mark, const char *name) {
    struct gainsay_name_ *gate = gainsay_named_(name);
    long ticket = gainsay_take_(&gate->holds) ? GAINSAY_ADD_(gate->held) : 0;
    gainsay_log_(ticket ? "held" : "passed", mark, "%s", name);
    GAINSAY_ADD_(gate->arrived);
    if (ticket) gainsay_wait_(&gate->released, ticket);
}

static inline int gainsay_fails_(const char *mark, const char *name) {
    int fails = gainsay_take_(&gainsay_named_(name)->failures);
    if (fails) gainsay_log_("event", mark, "%s", name);
    return fails;
}

static inline void gainsay_reset_(const char *mark) {
    for (int at = 0; at < GAINSAY_MOST_; at++) {
        GAINSAY_SET_(gainsay_.names[at].threads, 0);
        GAINSAY_SET_(gainsay_.objects[at], (const void *)NULL);
    }
    GAINSAY_ADD_(gainsay_.round);
    gainsay_log_("reset", mark, "reset");
}

/* For the values of an event. Threads of one kind, and objects, are numbered from 1 as they first appear. */
static inline int gainsay_self(const char *kind) {
    long round = GAINSAY_GET_(gainsay_.round) + 1;
    if (gainsay_thread_.round != round) {
        gainsay_thread_.round = round;
        gainsay_thread_.number = (int)GAINSAY_ADD_(gainsay_named_(kind)->threads);
    }
    return gainsay_thread_.number;
}

static inline int gainsay_id(const void *object) {
    for (int at = 0; object && at < GAINSAY_MOST_; at++) {
        const void *found = NULL;
        if (GAINSAY_SWAP_(gainsay_.objects[at], found, object) || found == object) return at + 1;
    }
    return object ? -1 : 0;
}

#define gainsay_bool(condition) ((condition) ? "true" : "false")

/* For a test. Stops the next thread that comes to the gate. Each call stops one more. */
static inline void gainsay_hold(const char *name) {
    struct gainsay_name_ *gate = gainsay_named_(name);
    if (GAINSAY_GET_(gate->holds) == 0 && GAINSAY_GET_(gate->held) <= GAINSAY_GET_(gate->released)) {
        GAINSAY_SET_(gate->awaited, GAINSAY_GET_(gate->arrived));
    }
    GAINSAY_ADD_(gate->holds);
}

/* Waits until one more thread has come to the gate. Returns 0 if none came in time. */
static inline int gainsay_await(const char *name) {
    struct gainsay_name_ *gate = gainsay_named_(name);
    return gainsay_wait_(&gate->arrived, GAINSAY_ADD_(gate->awaited));
}

/* Lets the thread go that was stopped first. */
static inline void gainsay_release(const char *name) { GAINSAY_ADD_(gainsay_named_(name)->released); }

/* Makes the failpoint fail once more. */
static inline void gainsay_fail(const char *name) { GAINSAY_ADD_(gainsay_named_(name)->failures); }

#endif
