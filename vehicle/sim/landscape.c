#include "vehicle/sim/landscape.h"

double modelled_ground_altitude_m(const struct modelled_ground *ground, struct geo_point place)
{
    double altitude_m = terrain_altitude_m(ground->terrain, place);

    return isnan(altitude_m) ? ground->datum_m : altitude_m;
}

static double altitude_of_model_m(void *ground, struct geo_point place)
{
    return modelled_ground_altitude_m(ground, place);
}

struct landscape modelled_ground_landscape(const struct modelled_ground *ground)
{
    return (struct landscape){ ground->terrain->cells ? altitude_of_model_m : NULL,
                               (void *)ground };
}
