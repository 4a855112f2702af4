#include "core/script/heap.h"

#include <stdlib.h>

#include "core/base/memory.h"

struct heap_block {
    LIST_ENTRY(heap_block) neighbours;
    _Alignas(max_align_t) char bytes[];
};

void *heap_resize(struct heap *heap, void *block, size_t old_size, size_t new_size)
{
    struct heap_block *old = block ? (struct heap_block *)block - 1 : NULL;

    if (new_size > old_size && new_size - old_size > heap->limit_bytes - heap->used_bytes) {
        return NULL;
    }
    if (old) {
        LIST_REMOVE(old, neighbours);
    }
    if (new_size == 0) {
        heap->used_bytes -= old_size;
        free(old);
        return NULL;
    }
    struct heap_block *moved = memory_require(realloc(old, sizeof *moved + new_size));
    LIST_INSERT_HEAD(&heap->blocks, moved, neighbours);
    heap->used_bytes = heap->used_bytes - old_size + new_size;
    return moved->bytes;
}

void heap_release(struct heap *heap)
{
    for (struct heap_block *block = LIST_FIRST(&heap->blocks), *next; block; block = next) {
        next = LIST_NEXT(block, neighbours);
        free(block);
    }
    *heap = (struct heap){ .limit_bytes = heap->limit_bytes };
}
