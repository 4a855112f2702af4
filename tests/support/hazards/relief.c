#include "tests/support/hazards/relief.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sql/site/site.h"
#include "tests/support/unit.h"

enum { RANDOM_STREAM = 0x72656c69, FINEST_CELL_M = 8, COARSEST_CELL_M = 30 };

/* Among the pads, the ground is this much less steep than it would be. */
static const double LEVELLED = 0.15;
static const double SLOPE_LENGTH_M = 250;

static double between(struct relief *relief, double least, double most)
{
    return least + (most - least) * random_fraction(&relief->random);
}

static bool one_in(struct relief *relief, uint32_t count)
{
    return random_below(&relief->random, count) == 0;
}

static struct geo_offset any_direction(struct relief *relief)
{
    return plane_moved((struct geo_offset){ 0 }, between(relief, 0, 2 * M_PI), 1);
}

static double dot(struct geo_offset a, struct geo_offset b)
{
    return a.north_m * b.north_m + a.east_m * b.east_m;
}

static struct geo_offset scaled(struct geo_offset offset, double factor)
{
    return (struct geo_offset){ offset.north_m * factor, offset.east_m * factor };
}

/* `spot` is measured from the pads' centre. */
static double shape_m(const struct relief *relief, struct geo_offset spot)
{
    double height_m = relief->slope_height_m / 2 * tanh(dot(spot, relief->uphill) / SLOPE_LENGTH_M);

    for (const struct ridge *ridge = relief->ridges; ridge < relief->ridges + relief->ridge_count;
         ridge++) {
        struct geo_offset off = plane_between(ridge->centre, spot);
        struct geo_offset across = { -ridge->along.east_m, ridge->along.north_m };
        struct geo_offset units = { dot(off, ridge->along) / ridge->length_m,
                                    dot(off, across) / ridge->width_m };
        height_m += ridge->height_m * exp(-dot(units, units) / 2);
    }
    return height_m;
}

static double true_altitude_m(void *context, struct geo_point place)
{
    const struct relief *relief = context;
    struct geo_offset spot =
        plane_between(relief->pads_centre, plane_project(&relief->plane, place));
    double distance_m = fmax(sqrt(dot(spot, spot)), relief->pads_radius_m);

    spot = scaled(spot, 1 - (1 - LEVELLED) * relief->pads_radius_m / distance_m);
    return FLEET_DATUM_M + relief->base_m + shape_m(relief, spot);
}

/* It is negative where the model has no data. */
static double distance_inside_model_m(const struct relief *relief, struct geo_point place)
{
    struct geo_offset spot = plane_project(&relief->plane, place);
    double edge_m = FLEET_MODEL_REACH_M - fmax(fabs(spot.north_m), fabs(spot.east_m));

    return relief->hole_radius_m > 0
               ? fmin(edge_m, plane_distance_m(spot, relief->hole) - relief->hole_radius_m)
               : edge_m;
}

static double model_altitude_m(void *context, struct geo_point place)
{
    return distance_inside_model_m(context, place) < 0 ? NAN : true_altitude_m(context, place);
}

static struct fleet_model choose_model(struct relief *relief)
{
    return (struct fleet_model){ { model_altitude_m, relief },
                                 between(relief, FINEST_CELL_M, COARSEST_CELL_M) };
}

static void enclose_pads(struct relief *relief, const struct fleet_config *config)
{
    for (size_t i = 0; i < config->vehicle_count; i++) {
        struct geo_offset share =
            scaled(config->aircraft[i].pad, 1 / (double)config->vehicle_count);
        relief->pads_centre.north_m += share.north_m;
        relief->pads_centre.east_m += share.east_m;
    }
    for (size_t i = 0; i < config->vehicle_count; i++) {
        relief->pads_radius_m =
            fmax(relief->pads_radius_m,
                 20 + plane_distance_m(relief->pads_centre, config->aircraft[i].pad));
    }
}

/* No flank of one ridge is steeper than about 3 in 5. */
static void add_ridge(struct relief *relief, double distance_m, double height_m)
{
    struct ridge *ridge = &relief->ridges[relief->ridge_count++];

    ridge->centre = scaled(any_direction(relief), distance_m);
    ridge->along = any_direction(relief);
    ridge->width_m = fmax(fabs(height_m), 20) * between(relief, 1, 2);
    ridge->length_m = ridge->width_m * between(relief, 1, 5);
    ridge->height_m = height_m;
}

/* One feature has the whole relief, and the others are smaller. */
static void choose_shape(struct relief *relief)
{
    double relief_m = one_in(relief, 6) ? between(relief, 100, 160) : between(relief, 10, 60);
    uint32_t kind = random_below(&relief->random, 4);

    relief->uphill = any_direction(relief);
    relief->slope_height_m = relief_m * (kind == 0 ? 1.2 : between(relief, 0, 0.3));
    if (kind > 0) {
        double distance_m = kind == 1 ? between(relief, 0, 30) : between(relief, 60, 220);
        bool is_hollow = one_in(relief, kind == 1 ? 2 : 4);
        add_ridge(relief, distance_m, is_hollow ? -relief_m : relief_m);
    }
    for (uint32_t left = random_below(&relief->random, RELIEF_MOST_RIDGES); left > 0; left--) {
        double distance_m = between(relief, 40, 300);
        add_ridge(relief, distance_m, relief_m * between(relief, -0.3, 0.3));
    }
    /* The datum is usually near the pads' level. */
    relief->base_m = one_in(relief, 4) ? between(relief, -40, 15) : between(relief, -3, 3);
    relief->base_m -= shape_m(relief, (struct geo_offset){ 0 });
}

static void choose_hole(struct relief *relief)
{
    double bearing_rad = between(relief, 0, 2 * M_PI);

    relief->hole_radius_m = between(relief, 20, 70);
    relief->hole = plane_moved(relief->pads_centre, bearing_rad,
                               relief->pads_radius_m + relief->hole_radius_m +
                                   between(relief, 3 * COARSEST_CELL_M, 200));
}

/* Other choices go by the seed's remainders after 2 to 6, and must not be tied to this one. */
static bool has_hills(uint64_t seed)
{
    return seed % 13 % 3 == 1;
}

void relief_choose(struct relief *relief, struct fleet_config *config)
{
    const char *forced = getenv("HILLS");

    *relief = (struct relief){ .random = random_seeded(config->seed ^ RANDOM_STREAM),
                               .plane = plane_at(FLEET_ORIGIN) };
    relief->is_hilly = forced ? strcmp(forced, "0") != 0 : has_hills(config->seed);
    if (!relief->is_hilly) {
        return;
    }
    enclose_pads(relief, config);
    choose_shape(relief);
    if (one_in(relief, 3)) {
        choose_hole(relief);
    }
    if (one_in(relief, 4)) {
        relief->replace_ms = FLEET_START_MS + llround(between(relief, 30000, 200000));
    }
    config->landscape = (struct landscape){ true_altitude_m, relief };
    config->model = choose_model(relief);
}

void relief_start(struct relief *relief, struct fleet *fleet)
{
    struct error err;

    relief->fleet = fleet;
    for (int64_t id = 1; relief->is_hilly && id <= (int64_t)fleet->config.point_count; id++) {
        if (one_in(relief, 5)) {
            json_t *changes =
                json_pack("{s:f}", "heightAboveGround", round(between(relief, 22, 70)));
            assert_succeeds(
                json_discard(site_part_change(fleet->db, KIND_POINT, id, changes, &err)), err);
            json_decref(changes);
        }
    }
}

void relief_tend(struct relief *relief)
{
    struct fleet *fleet = relief->fleet;

    if (!relief->is_hilly) {
        return;
    }
    if (relief->replace_ms && fleet->now_ms >= relief->replace_ms &&
        ground_disk_fault(&fleet->disk) == DISK_SOUND) {
        relief->replace_ms = 0;
        fleet_store_model(fleet, choose_model(relief));
    }
    /* A cell that is partly in the hole may have data. */
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        if (aircraft->truth.armed && !aircraft->is_piloted && !aircraft->is_forced_down &&
            distance_inside_model_m(relief, aircraft->truth.place) < -COARSEST_CELL_M * M_SQRT1_2) {
            fleet_fail(fleet, "vehicle %" PRIu32 " flies where the model has no data",
                       aircraft->id);
        }
    }
}

struct terrain_range relief_range(const struct relief *relief, struct geo_point from,
                                  struct geo_point to, double beside_m)
{
    enum { STEP_M = 8 };
    struct geo_offset start = plane_project(&relief->plane, from);
    struct geo_offset end = plane_project(&relief->plane, to);
    double bearing_rad = plane_bearing_rad(start, end);
    int beside = (int)ceil(beside_m / STEP_M);
    int length = (int)ceil(plane_distance_m(start, end) / STEP_M);
    struct terrain_range range = { INFINITY, -INFINITY };

    for (int along = -beside; along <= length + beside; along++) {
        struct geo_offset middle = plane_moved(start, bearing_rad, along * STEP_M);
        for (int across = -beside; across <= beside; across++) {
            struct geo_point place = plane_place(
                &relief->plane, plane_moved(middle, bearing_rad + M_PI_2, across * STEP_M));
            double height_m = fleet_ground_m(relief->fleet, place) - FLEET_DATUM_M;
            if (distance_inside_model_m(relief, place) < 0) {
                return (struct terrain_range){ NAN, NAN };
            }
            range =
                (struct terrain_range){ fmin(range.low_m, height_m), fmax(range.high_m, height_m) };
        }
    }
    return range;
}
