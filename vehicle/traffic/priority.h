/* Decides which of two vehicles gives way: the vehicle with the lower priority. A priority is one
 * number. From its highest bits down, it holds the urgency, the age of the goal (older is higher),
 * the vehicle's id (lower is higher), and a count that falls each time the priority is inherited.
 */
#pragma once

#include <stdint.h>

enum urgency { URGENCY_WORK = 1, URGENCY_LANDING, URGENCY_LOW_BATTERY, URGENCY_ESCAPE };

/* `since_ms` is when the goal was set, in the fleet's time. */
uint32_t priority_of(enum urgency urgency, int64_t since_ms, uint32_t vehicle_id);

/* A vehicle that steps aside inherits a priority just below that of the vehicle which asked. It can
 * then make other vehicles step aside in turn, but not the vehicle which asked. */
uint32_t priority_inherited(uint32_t priority);
