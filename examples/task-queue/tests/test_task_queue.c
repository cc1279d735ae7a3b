#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "task_queue.h"

static char letters[8];

static void append(void *letter) { strcat(letters, letter); }

static void tasks_run_in_order(void) {
    struct task_queue *queue = task_queue_start();
    letters[0] = '\0';
    assert(task_queue_submit(queue, append, "a"));
    assert(task_queue_submit(queue, append, "b"));
    assert(task_queue_submit(queue, append, "c"));
    task_queue_drain(queue);
    assert(strcmp(letters, "abc") == 0);
    task_queue_stop(queue);
}

static void an_idle_worker_takes_new_work(void) {
    struct task_queue *queue = task_queue_start();
    letters[0] = '\0';
    for (size_t round = 1; round <= 5; round++) {
        assert(task_queue_submit(queue, append, "x"));
        task_queue_drain(queue);
        assert(strlen(letters) == round);
    }
    task_queue_stop(queue);
}

int main(void) {
    tasks_run_in_order();
    an_idle_worker_takes_new_work();
    puts("ok");
    return 0;
}
