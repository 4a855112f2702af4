#include "core/geo/simplify/cost_queue.h"

#include "core/base/memory.h"

void cost_queue_add(struct cost_queue *queue, struct cost_queue_entry entry)
{
    size_t at = queue->count++;

    queue->entries = memory_grow(queue->entries, &queue->capacity, queue->count, sizeof entry);
    for (; at > 0 && entry.cost < queue->entries[(at - 1) / 2].cost; at = (at - 1) / 2) {
        queue->entries[at] = queue->entries[(at - 1) / 2];
    }
    queue->entries[at] = entry;
}

bool cost_queue_take(struct cost_queue *queue, struct cost_queue_entry *cheapest)
{
    struct cost_queue_entry *entries = queue->entries;
    size_t at = 0;

    if (queue->count == 0) {
        return false;
    }
    *cheapest = entries[0];

    const struct cost_queue_entry last = entries[--queue->count];
    for (size_t child = 1; child < queue->count; at = child, child = 2 * at + 1) {
        child += child + 1 < queue->count && entries[child + 1].cost < entries[child].cost;
        if (last.cost <= entries[child].cost) {
            break;
        }
        entries[at] = entries[child];
    }
    entries[at] = last;
    return true;
}
