/* Who gives way: the lower. From the highest bits, a rank holds the urgency, the age of the goal,
 * the vehicle, and a count that falls each time that it is handed to one that is pushed aside. */
#pragma once

#include <stdint.h>

enum urgency { URGENCY_WORK = 1, URGENCY_LANDING, URGENCY_LOW_BATTERY, URGENCY_ESCAPE };

uint32_t priority_of(enum urgency urgency, int64_t since_ms, uint32_t vehicle_id);
uint32_t priority_handed_on(uint32_t priority);
