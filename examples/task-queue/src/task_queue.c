#include "task_queue.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { CAPACITY = 4 };

struct task {
    void (*run)(void *);
    void *argument;
};

struct task_queue {
    pthread_mutex_t lock;
    pthread_cond_t has_work, is_idle;
    pthread_t worker;
    struct task tasks[CAPACITY];
    int first, waiting, unfinished;
    atomic_bool stopping;
};

/* Called with the lock held, which it drops while the task runs. */
static void run_first(struct task_queue *queue) {
    struct task task = queue->tasks[queue->first];
    queue->first = (queue->first + 1) % CAPACITY;
    queue->waiting--;
    pthread_mutex_unlock(&queue->lock);
    task.run(task.argument);
    pthread_mutex_lock(&queue->lock);
    queue->unfinished--;
    if (queue->unfinished == 0) {
        pthread_cond_broadcast(&queue->is_idle);
    }
}

static void *work(void *argument) {
    struct task_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    for (;;) {
        if (queue->waiting > 0) {
            run_first(queue);
            continue;
        }
        if (atomic_load(&queue->stopping)) {
            break;
        }
        pthread_cond_wait(&queue->has_work, &queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

struct task_queue *task_queue_start(void) {
    struct task_queue *queue = calloc(1, sizeof *queue);
    if (queue == NULL) {
        return NULL;
    }
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->has_work, NULL);
    pthread_cond_init(&queue->is_idle, NULL);
    if (pthread_create(&queue->worker, NULL, work, queue) != 0) {
        free(queue);
        return NULL;
    }
    return queue;
}

bool task_queue_submit(struct task_queue *queue, void (*run)(void *), void *argument) {
    pthread_mutex_lock(&queue->lock);
    bool has_room = queue->waiting < CAPACITY;
    if (has_room) {
        queue->tasks[(queue->first + queue->waiting) % CAPACITY] = (struct task){run, argument};
        queue->waiting++;
        queue->unfinished++;
        pthread_cond_signal(&queue->has_work);
    }
    pthread_mutex_unlock(&queue->lock);
    return has_room;
}

void task_queue_drain(struct task_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (queue->unfinished > 0) {
        pthread_cond_wait(&queue->is_idle, &queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
}

void task_queue_stop(struct task_queue *queue) {
    /* The flag is atomic, so it needs no lock. */
    atomic_store(&queue->stopping, true);
    pthread_cond_broadcast(&queue->has_work);
    pthread_join(queue->worker, NULL);
    pthread_cond_destroy(&queue->is_idle);
    pthread_cond_destroy(&queue->has_work);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}
