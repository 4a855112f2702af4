/* Allocation that succeeds or ends the program. Input sizes are limited where input arrives, so
 * running out of memory is a fault of the machine, and the supervisor restarts the program. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns `allocated`, which a library has just allocated. Ends the program if it is NULL. */
void *memory_require(void *allocated) __attribute__((returns_nonnull));

/* Returns zeroed memory for `count` items. `count` may be 0. */
void *memory_new(size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Returns `items`, reallocated if necessary, with capacity for at least `wanted` items. */
void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull));
