/* Allocation that succeeds or ends the program: input sizes are bounded at the edges, so running
 * out of memory is a fault of the machine, and the supervisor restarts us. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns `allocated`, a library's fresh allocation, unless it is NULL. */
void *memory_require(void *allocated) __attribute__((returns_nonnull));

/* Zeroed room for `count` items, which may be none. */
void *memory_new(size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Returns `items`, moved if need be, with room for at least `wanted` of them. */
void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull));
