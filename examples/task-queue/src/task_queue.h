#ifndef TASK_QUEUE_H
#define TASK_QUEUE_H

#include <stdbool.h>

struct task_queue;

/* Returns NULL if there is no memory, or no thread. */
struct task_queue *task_queue_start(void);

/* Returns false if the queue is full. */
bool task_queue_submit(struct task_queue *queue, void (*run)(void *), void *argument);

void task_queue_drain(struct task_queue *queue);

void task_queue_stop(struct task_queue *queue);

#endif
