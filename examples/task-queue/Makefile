CFLAGS = -std=c11 -Wall -Wextra -pthread -Isrc

all: build/test_task_queue

test: all
	build/test_task_queue

build/test_task_queue: tests/test_task_queue.c src/task_queue.c src/task_queue.h
	mkdir -p build
	$(CC) $(CFLAGS) -o $@ tests/test_task_queue.c src/task_queue.c

.PHONY: all test
