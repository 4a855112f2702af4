#include "vehicle/separation/layers_manual.h"

#include "core/base/memory.h"
#include "core/flight/space.h"

static const double AT_ITS_HEIGHT_M = MARGIN_HEIGHT_HOLDING_M;

/* A ground that is set up for shared heights passes on last known states that have no intent. */
static bool has_layer(const struct neighbour *other)
{
    return !other->traffic.is_present;
}

static double top_of(const struct neighbour *other)
{
    return fmax(fmax(other->intent.return_height_m, other->intent.target_height_m),
                fmax(other->position.height_m, surroundings_space_top_m(&other->intent)));
}

/* The distance to the area that a vehicle of a lower layer may fly over, on its leg or on its way
 * home. The area is the triangle of its position, its target and its pad, grown to hold the
 * space of its order. If the site has zones, the vehicle may detour anywhere. */
static double distance_to_flight_area_m(const struct surroundings *around,
                                        const struct neighbour *other, struct geo_offset spot)
{
    const struct geo_point corners[] = { other->position.point, other->intent.target,
                                         other->intent.pad };
    struct geo_point place = geo_moved(around->here.point, spot);

    if (around->zones->count) {
        return 0;
    }
    if (other->intent.space_radius_m == 0) {
        return plane_distance_to_triangle_m(place, corners);
    }
    const struct cleared_space space = { { other->intent.target, other->intent.space_end },
                                         .count = 2,
                                         .radius_m = other->intent.space_radius_m };
    const struct space_hull hull = space_hull_build(&space, corners, COUNT_OF(corners));
    return space_hull_gap_m(&hull, place, place);
}

static double distance_to_route_home_m(const struct surroundings *around, struct geo_offset from,
                                       struct work_area column)
{
    struct router *router = around->router;
    struct geo_point start = geo_moved(around->here.point, from);
    struct geo_point home = around->autopilot->home;
    struct geo_point turns[AUTOPILOT_MAX_ITEMS];
    size_t count = router_measure(router, start, home).turn_count;
    double least_m = INFINITY;

    if (count >= COUNT_OF(turns)) {
        return 0;
    }
    router_list_turns(router, start, home, turns);
    turns[count] = home;
    for (size_t i = 0; i <= count; from = surroundings_offset_of(around, turns[i++])) {
        least_m = fmin(least_m, surroundings_work_gap_m(column, from,
                                                        surroundings_offset_of(around, turns[i])));
    }
    return least_m;
}

/* A column is where another vehicle climbs or descends. The route home from the spot must avoid the
 * column too, because nobody will clear that route when a failsafe needs it. */
static bool keeps_clear_of_area(const struct surroundings *around, struct work_area column,
                                struct geo_offset spot)
{
    return surroundings_keeps_clear(surroundings_work_gap_m(column, spot, spot),
                                    surroundings_work_gap_m(column, MANUAL_HERE, MANUAL_HERE),
                                    MANUAL_BESIDE_M) &&
           surroundings_keeps_clear(distance_to_route_home_m(around, spot, column),
                                    distance_to_route_home_m(around, MANUAL_HERE, column),
                                    MANUAL_BESIDE_M);
}

static bool keeps_clear_of_column(const struct surroundings *around, struct geo_point place,
                                  struct geo_offset spot)
{
    struct geo_offset column = surroundings_offset_of(around, place);

    return keeps_clear_of_area(around, (struct work_area){ column, column, 0 }, spot);
}

/* In layers, a vehicle with a lower id flies lower, so this vehicle keeps above it or away from it.
 * A vehicle with a higher id flies higher, and matters only where it comes down through this layer.
 */
bool layers_manual_is_spot_clear(const struct surroundings *around, const struct neighbour *other,
                                 struct geo_offset spot)
{
    const struct mesh_intent *intent = &other->intent;
    double height_m = around->here.height_m;
    double below_layer_m = intent->return_height_m - AT_ITS_HEIGHT_M;

    if (!has_layer(other)) {
        return true;
    }
    if (other->id < around->config->id) {
        double now_m = distance_to_flight_area_m(around, other, MANUAL_HERE);
        return height_m >=
                   top_of(other) + surroundings_over_or_under_m(around) - MARGIN_HEIGHT_HOLDING_M ||
               (now_m > 0 &&
                surroundings_keeps_clear(distance_to_flight_area_m(around, other, spot), now_m,
                                         MANUAL_BESIDE_M));
    }
    return keeps_clear_of_column(around, intent->pad, spot) &&
           (intent->target_height_m > below_layer_m ||
            keeps_clear_of_area(around, surroundings_work_area(around, intent), spot)) &&
           (other->position.height_m > below_layer_m ||
            keeps_clear_of_column(around, other->position.point, spot));
}

static bool is_over_flight_area(const struct surroundings *around, const struct neighbour *other)
{
    return fmin(distance_to_flight_area_m(around, other, MANUAL_HERE),
                distance_to_flight_area_m(around, other,
                                          surroundings_offset_of(around, around->reach))) <
           MANUAL_BESIDE_M - 1;
}

static bool is_over_work_area(const struct surroundings *around, const struct mesh_intent *intent)
{
    if (intent->space_radius_m == 0) {
        return surroundings_is_over(around, intent->target, MANUAL_BESIDE_M);
    }
    return surroundings_work_gap_m(surroundings_work_area(around, intent), MANUAL_HERE,
                                   surroundings_offset_of(around, around->reach)) < MANUAL_BESIDE_M;
}

void layers_manual_bound_height(const struct surroundings *around, const struct neighbour *other,
                                struct height_bound *floor, struct height_bound *ceiling)
{
    if (!has_layer(other)) {
        return;
    }
    if (other->id > around->config->id) {
        surroundings_lower_bound(ceiling, config_cruise_height_m(around->config),
                                 MANUAL_BY_A_VEHICLE);
    } else if (is_over_flight_area(around, other)) {
        bool descends_here = is_over_work_area(around, &other->intent);
        if (around->here.height_m > top_of(other)) {
            surroundings_raise_bound(floor, top_of(other) + surroundings_over_or_under_m(around),
                                     MANUAL_BY_A_VEHICLE);
        } else {
            surroundings_lower_bound(
                ceiling,
                (descends_here ? other->intent.target_height_m : other->intent.return_height_m) -
                    surroundings_over_or_under_m(around),
                MANUAL_BY_A_VEHICLE);
        }
    }
}
