/* The true sky of a simulation: the built-in clouds, or a recording. The simulated sensors, the sky
 * trial and GET /sky all read it here, so they agree exactly. No estimator or policy may see it. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/config/data_folder.h"
#include "core/equipment/equipment.h"
#include "core/geo/geo.h"

/* Where `bandada sim` keeps its sky, in the data folder. */
#define SKY_FILE DATA_RUN "/sky"

/* A sky that is zeroed but for its seed is the built-in clouds. A sky borrows its numbers. */
struct sky {
    uint64_t seed;
    int64_t start_ms;                          /* when a recording's first row is played */
    char magnitude[EQUIPMENT_MAGNITUDE_BYTES]; /* these two are "" for irradiance in W/m2 */
    char unit[EQUIPMENT_UNIT_BYTES];
    size_t column_count; /* 0 for the built-in clouds */
    size_t row_count;
    const struct geo_point *places; /* of each column */
    const double *rows;             /* each has its seconds from the first row, then its values */
};

const char *sky_magnitude(const struct sky *sky);
const char *sky_unit(const struct sky *sky);

/* Names what a recording holds. Either name may be NULL, for the default. */
bool sky_set_magnitude(struct sky *sky, const char *magnitude, const char *unit, struct error *err);

/* The time from a recording's first row to its last. The built-in clouds last for INFINITY. */
double sky_length_s(const struct sky *sky);

/* A recording gives the value of the nearest column, interpolated between rows. After its last row,
 * it starts again. */
double sky_value(const struct sky *sky, struct geo_point place, int64_t time_ms);

/* A place whose column has been looked up, for reading the same place often. */
struct sky_spot {
    struct geo_point place;
    size_t column;
    bool is_known; /* false if a recording has no column for this very place */
};
struct sky_spot sky_spot_at(const struct sky *sky, struct geo_point place);
double sky_spot_value(const struct sky *sky, const struct sky_spot *spot, int64_t time_ms);

/* The file is for the programs of one simulation on one machine. sky_load maps it until the
 * program ends. */
bool sky_save(const struct sky *sky, const char *path, struct error *err);
bool sky_load(struct sky *sky, const char *path, struct error *err);
