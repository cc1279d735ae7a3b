#include "gainsay_trace.h"
#include "task_queue.h"

/* Stops the queue while its worker has found nothing to do, and is not asleep yet. */
int main(void) {
    gainsay_hold("before the wait");
    struct task_queue *queue = task_queue_start();
    gainsay_await("before the wait");
    /* This does not return while the worker is held, so the gate opens by itself. */
    task_queue_stop(queue);
    return 0;
}
