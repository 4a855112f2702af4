/* What a vehicle tells the others while it comes down unbidden, so that they can clear the space
 * beneath it. After t seconds, the vehicle is expected on the line from `place + t * wind` to that
 * place plus `coast`, give or take `error + t * spread`. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/geo/geo.h"

enum descent_cause {
    DESCENT_NONE,
    DESCENT_LANDING, /* the autopilot lands in place, for a failsafe or for a pilot */
    DESCENT_ADRIFT,  /* the autopilot has lost its position, so the wind carries the aircraft */
    DESCENT_PILOT,   /* a pilot flies the aircraft down */
    DESCENT_SINKING, /* the aircraft loses height although nothing has told it to */
    DESCENT_CAUSE_COUNT
};

struct mesh_descent {
    enum descent_cause cause;
    struct geo_point place; /* the status's own position may be stale */
    struct geo_offset coast;
    struct geo_offset wind_m_s;
    double error_m;
    double spread_m_s;
};

/* The wind is weaker near the ground, and an airframe with much drag overrates it. So a path that
 * is only reckoned falls short of the wind by this share, and is as much more doubtful. */
#define DESCENT_WIND_SHORTFALL 0.15

enum { DESCENT_NUMBERS = 9 };

/* `origin` is the status's position. Returns how many numbers to send, without trailing zeros. */
size_t descent_encode(const struct mesh_descent *descent, struct geo_point origin,
                      int32_t numbers[DESCENT_NUMBERS]);

/* Returns false if a number is out of range. An unknown cause is read as sinking. */
bool descent_decode(const int32_t *numbers, size_t count, struct geo_point origin,
                    struct mesh_descent *descent);
