/* The true shape of the ground in a simulation. */
#pragma once

#include "core/geo/terrain.h"

/* `altitude_m` gives a finite altitude above sea level at every place. It is NULL on flat ground.
 */
struct landscape {
    double (*altitude_m)(void *context, struct geo_point place);
    void *context;
};
