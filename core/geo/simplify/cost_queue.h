/* A priority queue of numbered things, from which the cheapest is taken first. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct cost_queue_entry {
    double cost;
    size_t first; /* what these two numbers mean is up to the caller */
    size_t second;
};

/* A zeroed queue is empty. The caller frees `entries`. */
struct cost_queue {
    struct cost_queue_entry *entries;
    size_t count;
    size_t capacity;
};

void cost_queue_add(struct cost_queue *queue, struct cost_queue_entry entry);

/* Returns false if the queue is empty. */
bool cost_queue_take(struct cost_queue *queue, struct cost_queue_entry *cheapest);
