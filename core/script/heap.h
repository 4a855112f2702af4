/* A script's memory allocator. It has a size limit, and frees everything at once, whatever state
 * the script was left in. */
#pragma once

#include <stddef.h>
#include <sys/queue.h>

struct heap {
    size_t limit_bytes;
    size_t used_bytes;
    LIST_HEAD(, heap_block) blocks;
};

/* Like realloc, but returns NULL if the limit would be exceeded. A NULL block has an `old_size` of
 * 0. */
void *heap_resize(struct heap *heap, void *block, size_t old_size, size_t new_size);

void heap_release(struct heap *heap);
