/* The true shape of the ground in a simulation. */
#pragma once

#include "core/geo/terrain.h"

/* `altitude_m` gives a finite altitude above sea level at every place. It is NULL on flat ground.
 */
struct landscape {
    double (*altitude_m)(void *context, struct geo_point place);
    void *context;
};

/* Ground that is just as a site's elevation model says. */
struct modelled_ground {
    const struct terrain *terrain; /* without cells on a flat site */
    double datum_m;                /* the altitude of the ground wherever the model has no data */
};

double modelled_ground_altitude_m(const struct modelled_ground *ground, struct geo_point place);

/* The landscape points to `ground`. */
struct landscape modelled_ground_landscape(const struct modelled_ground *ground);
