/* swarm_trial VEHICLES POINTS SIDE HEIGHT LOSS SEED: the in-process fleet flies one random field in
 * layers, with shared heights and as a swarm. Prints the seconds to the last measurement as JSON. A
 * HEIGHT of 0 means that the points have no height. */
#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "tests/support/fleet.h"

struct way_to_fly {
    const char *name;
    const char *policy;
    bool shares_heights;
};

enum { MOST_LAYERS = 1 + (FLEET_CEILING_M - FLEET_LOWEST_HEIGHT_M) / FLEET_NARROWEST_SPACING_M };

static const struct way_to_fly WAYS[] = {
    { "layers", "fastest", false },
    { "shared", "fastest", true },
    { "swarm", FLEET_SWARM_POLICY, true },
};

static double fly(struct fleet_config config, const struct way_to_fly *way, double height_m)
{
    struct aircraft_config aircraft[FLEET_MAX_VEHICLES];
    struct buffer json = { 0 };

    /* The pads are laid out as `bandada sim` does it for each kind of fleet. */
    for (int i = 0; i < (int)config.vehicle_count; i++) {
        int row = way->shares_heights ? i / 25 : i;
        int place = way->shares_heights ? i % 25 : 0;
        int column = place % 2 ? (place + 1) / 2 : -place / 2;
        aircraft[i] = (struct aircraft_config){ .pad = { -FLEET_PAD_SPACING_M * row,
                                                         FLEET_PAD_SPACING_M * column } };
    }
    config.aircraft = aircraft;
    config.shares_heights = way->shares_heights;
    config.layer_spacing_m =
        config.vehicle_count <= 4 ? FLEET_LAYER_SPACING_M : FLEET_NARROWEST_SPACING_M;
    buffer_append_format(&json, "{\"policy\": \"%s\", \"points\": [1", way->policy);
    for (size_t id = 2; id <= config.point_count; id++) {
        buffer_append_format(&json, ", %zu", id);
    }
    buffer_append_format(&json, height_m > 0 ? "], \"height\": %g}" : "]}", height_m);

    struct fleet *fleet = fleet_new(config);
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, json.data));
    int64_t took_ms =
        json_integer_at(mission, "measuredAt") - json_integer_at(mission, "requestedAt");
    if (json_array_size(json_object_get(mission, "measurements")) != config.point_count) {
        fleet_fail(fleet, "not every point was measured");
    }
    json_decref(mission);
    fleet_free(fleet);
    buffer_free(&json);
    return (double)took_ms / 1000;
}

int main(int argc, char **argv)
{
    struct geo_offset points[FLEET_MOST_POINTS];

    if (argc != 7) {
        return EXIT_FAILURE;
    }
    const struct fleet_config config = { .vehicle_count = strtoul(argv[1], NULL, 10),
                                         .point_count = strtoul(argv[2], NULL, 10),
                                         .faults.loss = strtod(argv[5], NULL),
                                         .seed = strtoull(argv[6], NULL, 10),
                                         .points = points };
    double side_m = strtod(argv[3], NULL);
    struct random random = random_seeded(config.seed);
    const char *separator = "{";

    for (size_t i = 0; i < config.point_count; i++) {
        points[i].north_m = 30 + side_m * random_fraction(&random);
        points[i].east_m = side_m * (random_fraction(&random) - 0.5);
    }
    for (const struct way_to_fly *way = WAYS; way < WAYS + COUNT_OF(WAYS); way++) {

        if (way->shares_heights || config.vehicle_count <= MOST_LAYERS) {
            printf("%s\"%s\": %.1f", separator, way->name, fly(config, way, strtod(argv[4], NULL)));
            separator = ", ";
        }
    }
    puts("}");
    return EXIT_SUCCESS;
}
