#include "core/base/random.h"

#include <stdlib.h>

/* SplitMix64's output function: each bit of the result depends on every bit given. */
static uint64_t scramble(uint64_t value)
{
    value += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

struct random random_seeded(uint64_t seed)
{
    /* Without scrambling, neighbouring seeds would start the linear generator on nearly the same
     * numbers. */
    uint64_t mixed = scramble(seed);

    return (struct random){ { (uint16_t)mixed, (uint16_t)(mixed >> 16), (uint16_t)(mixed >> 32) } };
}

double random_fraction(struct random *random)
{
    return erand48(random->state);
}

uint32_t random_below(struct random *random, uint32_t limit)
{
    return (uint32_t)(random_fraction(random) * limit);
}

double random_at(uint64_t seed, int64_t row, int64_t column)
{
    uint64_t cell = scramble(scramble(seed) + (uint64_t)row) + (uint64_t)column;
    struct random random = random_seeded(cell);

    return random_fraction(&random);
}
