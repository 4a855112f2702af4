#include "core/base/random.h"

#include <stdlib.h>

struct random random_seeded(uint64_t seed)
{
    /* Neighbouring seeds would start a linear generator on nearly the same numbers. */
    uint64_t mixed = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);

    mixed ^= mixed >> 29;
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
