/* Sites with round hills, and the assertions that their tests share. Every step is also checked
 * against the true ground, by tests/support/rules/terrain_rules.c. */
#pragma once

#include "core/base/memory.h"
#include "sql/site/lift.h"
#include "tests/support/flights.h"

/* The pads run eastwards from the origin. A hill is round and smooth, and a list of hills ends with
 * one that has no radius. */
struct hill {
    struct geo_offset centre;
    double height_m;
    double radius_m;
};

static const struct hill HILL[] = { { { 300, 0 }, 60, 200 }, { .radius_m = 0 } };
static const struct hill LEVEL[] = { { .radius_m = 0 } };

/* No level suits both. */
static const struct hill HILL_AND_VALLEY[] = { { { 200, 0 }, 60, 150 },
                                               { { -200, 0 }, -70, 150 },
                                               { .radius_m = 0 } };
static const struct geo_offset TOP_AND_BOTTOM[] = { { 200, 0 }, { -200, 0 }, { 200, 30 } };

static const struct geo_offset UP_THE_HILL[] = { { 60, 0 },   { 110, 60 },  { 150, -40 },
                                                 { 200, 30 }, { 250, -20 }, { 300, 0 },
                                                 { 80, 120 }, { 70, -90 } };

static inline double altitude_m(void *context, struct geo_point place)
{
    struct geo_offset spot = geo_between(FLEET_ORIGIN, place);
    double sum_m = FLEET_DATUM_M;

    for (const struct hill *hill = context; hill->radius_m > 0; hill++) {
        double share = fmin(plane_distance_m(spot, hill->centre) / hill->radius_m, 1);
        sum_m += hill->height_m * (1 + cos(M_PI * share)) / 2;
    }
    return sum_m;
}

static inline struct landscape landscape_of(const struct hill *hills)
{
    return (struct landscape){ altitude_m, (void *)hills };
}

#define ON(hills, list)                                                                            \
    .landscape = landscape_of(hills), .points = (list), .point_count = COUNT_OF(list),             \
    .layer_spacing_m = FLEET_LAYER_SPACING_M

static inline int32_t stored_lift_m(struct fleet *fleet)
{
    struct error err;
    int32_t lift_m;

    assert_succeeds(lift_load(fleet->db, &lift_m, &err), err);
    return lift_m;
}

/* 0 if the vehicle has no such field. */
static inline double reported(struct fleet *fleet, uint32_t id, const char *field)
{
    json_t *known = ground_fleet(fleet->ground);
    const json_t *drone = json_array_get(json_object_get(known, "drones"), id - 1);
    double value = json_number_value(json_object_get(drone, field));

    json_decref(known);
    return value;
}

static inline void assert_refused(struct fleet *fleet, const char *json, const char *words)
{
    struct error err;

    assert_int_equal(fleet_try_request(fleet, json, &err), 0);
    assert_contains(err.message, words);
}

static inline void assert_all_measured(struct fleet *fleet, int64_t id, size_t count,
                                       const char *words)
{
    json_t *mission = fleet_finish(fleet, id);

    assert_mentions(mission, words);
    assert_each_measured_once(fleet, mission, count);
}

static inline double above_ground_m(const struct fleet *fleet, const json_t *measurement)
{
    const json_t *at = json_object_get(measurement, "position");
    const struct geo_point place = { json_number_value(json_object_get(at, "latitude")),
                                     json_number_value(json_object_get(at, "longitude")) };

    return FLEET_DATUM_M + json_number_value(json_object_get(at, "height")) -
           fleet_ground_m(fleet, place);
}

static inline void assert_read_above_ground(struct fleet *fleet, const json_t *mission,
                                            double wanted_m, double tolerance_m)
{
    const json_t *measurements = json_object_get(mission, "measurements");

    assert_state(mission, "done");
    assert_true(json_array_size(measurements) > 0);
    for (size_t i = 0; i < json_array_size(measurements); i++) {
        assert_near(above_ground_m(fleet, json_array_get(measurements, i)), wanted_m, tolerance_m);
    }
}
