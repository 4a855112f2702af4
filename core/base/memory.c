#include "core/base/memory.h"

#include <stdlib.h>

#include "core/base/log.h"

void *memory_require(void *allocated)
{
    if (!allocated) {
        log_error("out of memory");
        abort();
    }
    return allocated;
}

void *memory_new(size_t count, size_t item_size)
{
    return memory_require(calloc(count ? count : 1, item_size));
}

void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    if (items && wanted <= *capacity) {
        return items;
    }
    size_t doubled = *capacity ? *capacity * 2 : 16;
    *capacity = wanted > doubled ? wanted : doubled;
    return memory_require(reallocarray(items, *capacity, item_size));
}
