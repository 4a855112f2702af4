/* A script's memory: capped, and freed all at once, whatever state the script was left in. */
#pragma once

#include <stddef.h>
#include <sys/queue.h>

struct heap {
    size_t limit_bytes;
    size_t used_bytes;
    LIST_HEAD(, heap_block) blocks;
};

/* As realloc, but NULL past the limit. A NULL block has an `old_size` of 0. */
void *heap_resize(struct heap *heap, void *block, size_t old_size, size_t new_size);

void heap_release(struct heap *heap);
