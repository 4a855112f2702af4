/* Repeatable random numbers for simulation. Not for secrets. */
#pragma once

#include <stdint.h>

struct random {
    unsigned short state[3];
};

struct random random_seeded(uint64_t seed);

/* From 0 up to, but not including, 1. */
double random_fraction(struct random *random);

/* From 0 to limit - 1. */
uint32_t random_below(struct random *random, uint32_t limit);

/* From 0 up to 1. The same seed, row and column always give the same number. */
double random_at(uint64_t seed, int64_t row, int64_t column);
