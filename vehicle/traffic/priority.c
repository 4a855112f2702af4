#include "vehicle/traffic/priority.h"

enum { HAND_BITS = 3, ID_BITS = 6, AGE_BITS = 16 };

static uint32_t inverted(uint64_t value, int bits)
{
    return ~value & ((UINT32_C(1) << bits) - 1);
}

/* The seconds wrap round. For a moment a new goal then outranks an old one, and all agree on that.
 */
uint32_t priority_of(enum urgency urgency, int64_t since_ms, uint32_t vehicle_id)
{
    uint32_t priority =
        (uint32_t)urgency << AGE_BITS | inverted((uint64_t)since_ms / 1000, AGE_BITS);

    priority = priority << ID_BITS | inverted(vehicle_id, ID_BITS);
    return priority << HAND_BITS | inverted(0, HAND_BITS);
}

uint32_t priority_handed_on(uint32_t priority)
{
    return priority & inverted(0, HAND_BITS) ? priority - 1 : priority;
}
