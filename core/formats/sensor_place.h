/* Where a fixed sensor stands, and where it stood before each time that it was moved. */
#pragma once

#include "core/base/fields.h"
#include "core/geo/geo.h"

struct sensor_place {
    struct geo_point point; /* GEO_NOWHERE unless the sensor is fixed */
    double height_m;        /* NAN if it is not known */
    /* NULL, or a list of {"until", "latitude", "longitude", "height"}, oldest first. An entry with
     * only `until` is a time in which the sensor was not fixed. */
    json_t *former;
};

#define SENSOR_NOT_FIXED ((struct sensor_place){ GEO_NOWHERE, NAN, NULL })

/* Rows for fields_read. */
#define SENSOR_PLACE_FIELDS(place)                                                                 \
    FIELD_PLACE((place).point),                                                                    \
    {                                                                                              \
        "height", .real = &(place).height_m, .min = -10000, .max = 10000                           \
    }

/* Finishes reading a place whose fields have been read from `object`: applies the object's nulls,
 * and checks the whole. */
bool sensor_place_finish_reading(struct sensor_place *place, const json_t *object,
                                 struct error *err);

/* Returns the list of former places, as a new reference, of a sensor that goes from `old` to `new`
 * at that time. A sensor's first place also stands for all earlier times. */
json_t *sensor_place_former_after_move(const struct sensor_place *old,
                                       const struct sensor_place *new, int64_t now_ms,
                                       struct error *err);

/* Returns the place at that time, with no `former`. */
struct sensor_place sensor_place_at(const struct sensor_place *place, int64_t time_ms);
