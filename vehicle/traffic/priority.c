#include "vehicle/traffic/priority.h"

enum { INHERITANCE_BITS = 3, ID_BITS = 6, AGE_BITS = 16 };

static uint32_t inverted(uint64_t value, int bits)
{
    return ~value & ((UINT32_C(1) << bits) - 1);
}

/* The count of seconds wraps round. A new goal then briefly has a higher priority than an old goal.
 * That does no harm, because every vehicle sees the same order. */
uint32_t priority_of(enum urgency urgency, int64_t since_ms, uint32_t vehicle_id)
{
    uint32_t priority =
        (uint32_t)urgency << AGE_BITS | inverted((uint64_t)since_ms / 1000, AGE_BITS);

    priority = priority << ID_BITS | inverted(vehicle_id, ID_BITS);
    return priority << INHERITANCE_BITS | inverted(0, INHERITANCE_BITS);
}

uint32_t priority_inherited(uint32_t priority)
{
    return priority & inverted(0, INHERITANCE_BITS) ? priority - 1 : priority;
}
