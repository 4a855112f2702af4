#include "vehicle/separation/layers_refuge.h"

#include "core/base/memory.h"
#include "core/config/margins.h"
#include "vehicle/separation/layers_manual.h"
#include "vehicle/separation/terrain_guard.h"

/* A column that ends this far below a vehicle, or less, is still a threat. The vehicle in the next
 * layer up is further above it than that. */
static const double LAYER_TOLERANCE_M = 2;

/* The candidates are at each of these distances, on each of these bearings. */
enum { BEARINGS = 16 };
static const double DISTANCES_M[] = { 5, 10, 15, 22, 32, 48, 70 };

static const double SPARE_ROOM_M = 3;
static const double LIKELY_SHARE = 0.25; /* of a column's radius */
static const double SAMPLE_STEP_M = 2;

/* A cost is in metres of flight. */
static const double COST_PER_METRE_SHORT = 6;
static const double COST_PER_METRE_DEEPER = 12;
static const double BREACH_COST_M = 30;
static const double CHANGE_OF_MIND_COST_M = 15;

static double vertical_gap_m(const struct vehicle_config *config)
{
    return (double)config->limits.layer_spacing_m - LAYER_TOLERANCE_M;
}

void layers_refuge_find_threats(const struct neighbours *neighbours, struct geo_point here,
                                double low_m, struct threats *threats)
{
    const struct plane plane = plane_at(here);
    struct descent_column columns[DESCENT_MAX_COLUMNS];

    threats->count = 0;
    for (int64_t id = 1; id < neighbours->config->mesh.schedule.slot_count; id++) {
        size_t count = descents_list_columns(&neighbours->descents[id], neighbours->clock->now_ms,
                                             &plane, columns);
        for (size_t i = 0; i < count && threats->count < COUNT_OF(threats->columns); i++) {
            if (low_m < columns[i].top_m + vertical_gap_m(neighbours->config)) {
                threats->columns[threats->count++] = columns[i];
            }
        }
    }
}

/* With `doubt` 0, this is measured from the expected paths alone. */
static double distance_m(const struct threats *threats, struct geo_offset from,
                         struct geo_offset to, double doubt)
{
    double least_m = INFINITY;

    for (const struct descent_column *column = threats->columns;
         column < threats->columns + threats->count; column++) {
        least_m = fmin(least_m,
                       plane_gap_m(from, to, column->from, column->to) - doubt * column->radius_m);
    }
    return least_m;
}

double layers_refuge_room_m(const struct threats *threats, struct geo_offset from,
                            struct geo_offset to)
{
    return distance_m(threats, from, to, 1) - MARGIN_BESIDE_M;
}

static double zone_room_m(const struct surroundings *around, struct geo_offset spot)
{
    return zones_edge_distance_m(
        around->zones, geo_moved(around->here.point, spot),
        fmin(around->here.height_m, config_cruise_height_m(around->config)));
}

static bool keeps_to_zones(const struct surroundings *around, struct geo_offset from,
                           struct geo_offset to)
{
    int steps = around->zones->count ? (int)ceil(plane_distance_m(from, to) / SAMPLE_STEP_M) : 0;
    double bearing_rad = plane_bearing_rad(from, to);
    double now_m = zone_room_m(around, from);

    for (int step = 1; step <= steps; step++) {
        struct geo_offset spot =
            plane_moved(from, bearing_rad, plane_distance_m(from, to) * step / steps);
        if (!surroundings_keeps_clear(zone_room_m(around, spot), now_m, ZONE_MARGIN_M)) {
            return false;
        }
    }
    return true;
}

static bool is_descending(const struct surroundings *around, const struct neighbour *other)
{
    return around->neighbours->descents[other->id].descent.cause != DESCENT_NONE;
}

/* Whether the neighbour is at this vehicle's height, or is on its way through that height. */
static bool may_be_level(const struct surroundings *around, const struct neighbour *other)
{
    double gap_m = vertical_gap_m(around->config);
    double low_m = other->position.height_m;
    double high_m = low_m;

    if (other->is_flying) {
        high_m = fmax(high_m, other->intent.return_height_m);
        struct geo_offset at = surroundings_offset_of(around, other->position.point);
        if (surroundings_work_gap_m(surroundings_work_area(around, &other->intent), at, at) <
                MANUAL_BESIDE_M ||
            geo_distance_m(other->position.point, other->intent.pad) < MANUAL_BESIDE_M) {
            low_m = -INFINITY;
        }
    }
    high_m = fmax(high_m, surroundings_space_top_m(&other->intent));
    return around->here.height_m > low_m - gap_m && around->here.height_m < high_m + gap_m;
}

static bool keeps_from_line(struct geo_offset from, struct geo_offset to, struct geo_offset a,
                            struct geo_offset b)
{
    return surroundings_keeps_clear(plane_gap_m(from, to, a, b),
                                    plane_distance_to_segment_m(from, a, b), MARGIN_BESIDE_M);
}

/* The neighbour may be anywhere in the space of its order, at any of the space's heights. */
static bool keeps_from_space(const struct surroundings *around, const struct mesh_intent *intent,
                             struct geo_offset from, struct geo_offset to)
{
    const struct work_area area = surroundings_work_area(around, intent);
    double gap_m = vertical_gap_m(around->config);

    return area.radius_m == 0 || around->here.height_m <= intent->target_height_m - gap_m ||
           around->here.height_m >= intent->space_top_m + gap_m ||
           surroundings_keeps_clear(surroundings_work_gap_m(area, from, to),
                                    surroundings_work_gap_m(area, from, from), MARGIN_BESIDE_M);
}

/* A neighbour whose layer is at this height may also fly its leg, or fly home from either end. */
static bool keeps_from_neighbour(const struct surroundings *around, const struct neighbour *other,
                                 struct geo_offset from, struct geo_offset to)
{
    struct geo_offset at = surroundings_offset_of(around, other->position.point);
    struct geo_offset target = surroundings_offset_of(around, other->intent.target);
    struct geo_offset pad = surroundings_offset_of(around, other->intent.pad);

    if (!other->is_flying || fabs(other->intent.return_height_m - around->here.height_m) >=
                                 vertical_gap_m(around->config)) {
        return keeps_from_line(from, to, at, at);
    }
    return keeps_from_line(from, to, at, target) && keeps_from_line(from, to, at, pad) &&
           keeps_from_line(from, to, target, pad);
}

static bool keeps_from_neighbours(const struct surroundings *around, struct geo_offset from,
                                  struct geo_offset to)
{
    FOR_EACH_NEIGHBOUR (other, around->neighbours) {
        if (!is_descending(around, other) && may_be_level(around, other) &&
            !(keeps_from_neighbour(around, other, from, to) &&
              keeps_from_space(around, &other->intent, from, to))) {
            return false;
        }
    }
    return true;
}

/* At such a spot the vehicle is as safe as inside its clearance, even if its computer dies. */
static bool keeps_layer_rules(const struct surroundings *around, struct geo_offset spot)
{
    FOR_EACH_NEIGHBOUR (other, around->neighbours) {
        if (other->is_flying && !is_descending(around, other) &&
            !layers_manual_is_spot_clear(around, other, spot)) {
            return false;
        }
    }
    return true;
}

static double terrain_cost_m(const struct surroundings *around, struct geo_offset stop,
                             struct geo_offset spot, double breach_cost_m)
{
    const struct terrain_guard guard = { around->config, around->autopilot, around->zones };
    const double costs_m[] = {
        [ESCAPE_CLEAR] = 0, [ESCAPE_TIGHT] = breach_cost_m, [ESCAPE_BARRED] = INFINITY
    };
    const struct mesh_position *here = &around->here;

    return costs_m[terrain_guard_judge_escape(&guard, geo_moved(here->point, stop),
                                              geo_moved(here->point, spot), here->height_m)];
}

/* A vehicle should not cross the expected path in order to reach the other side of it. */
static double cost_m(const struct threats *threats, struct geo_offset stop, struct geo_offset spot)
{
    double short_m = fmax(0, SPARE_ROOM_M - layers_refuge_room_m(threats, spot, spot));
    double deeper_m = fmin(distance_m(threats, stop, stop, 0), MARGIN_BESIDE_M) -
                      fmin(distance_m(threats, stop, spot, 0), MARGIN_BESIDE_M);

    return plane_distance_m(stop, spot) + COST_PER_METRE_SHORT * short_m +
           COST_PER_METRE_DEEPER * deeper_m;
}

struct geo_offset layers_refuge_find(const struct surroundings *around,
                                     const struct threats *threats, struct geo_offset stop,
                                     struct geo_offset chosen)
{
    struct geo_offset best = stop;
    double least_m = cost_m(threats, stop, stop);
    /* Breaking the layers' rules has a risk of its own, which only a likely collision outweighs. */
    double breach_cost_m =
        distance_m(threats, stop, stop, LIKELY_SHARE) < MARGIN_BESIDE_M ? BREACH_COST_M : INFINITY;

    for (size_t i = 0; i <= BEARINGS * COUNT_OF(DISTANCES_M); i++) {
        struct geo_offset spot =
            i == 0 ? chosen
                   : plane_moved(stop, 2 * M_PI * (double)(i % BEARINGS) / BEARINGS,
                                 DISTANCES_M[(i - 1) / BEARINGS]);
        double spot_m = cost_m(threats, stop, spot) - (i == 0 ? CHANGE_OF_MIND_COST_M : 0);
        if (spot_m >= least_m || !keeps_from_neighbours(around, stop, spot) ||
            !keeps_to_zones(around, stop, spot) || !keeps_to_zones(around, MANUAL_HERE, spot)) {
            continue;
        }
        spot_m += keeps_layer_rules(around, spot) ? 0 : breach_cost_m;
        spot_m += terrain_cost_m(around, stop, spot, breach_cost_m);
        if (spot_m < least_m) {
            least_m = spot_m;
            best = spot;
        }
    }
    return best;
}
