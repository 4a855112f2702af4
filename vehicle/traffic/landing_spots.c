#include "vehicle/traffic/landing_spots.h"

#include "core/config/margins.h"
#include "core/flight/heights.h"

static const double SEARCH_STEP_M = 1;

/* A route is planned with room to spare, so that the search in flight is sure to find its spots. */
enum { PLANNED_REACH_M = (int)LANDING_SPOTS_REACH_M - 5 };
static const double PLANNED_ROOM_M = MARGIN_BESIDE_M + 1;

/* A vehicle with no RTL height lands at the head of its claim when it has been silent for long. */
static bool has_landed_in_place(const struct neighbours *neighbours, const struct neighbour *other)
{
    const struct flight_limits *limits = &neighbours->config->limits;
    double silent_s = (double)(neighbours->clock->now_ms - other->heard_ms) / 1000;

    return other->traffic.state != TRAFFIC_PARKED && !heights_has_return(limits, other->id) &&
           silent_s >= heights_claim_vacated_s(limits);
}

void landing_spots_gather(struct landing_spots *spots, const struct neighbours *neighbours,
                          const struct plane *plane)
{
    spots->count = 0;
    spots->has_own = false;
    FOR_EACH_NEIGHBOUR (other, neighbours) {
        if (geo_is_fix(other->traffic.pad)) {
            spots->taken[spots->count++] = plane_project(plane, other->traffic.pad);
        }
        struct geo_point rest = descents_landing_place(&neighbours->descents[other->id]);
        if (geo_is_fix(rest)) {
            spots->taken[spots->count++] = plane_project(plane, rest);
        } else if (has_landed_in_place(neighbours, other)) {
            spots->taken[spots->count++] = plane_project(plane, other->traffic.claim.head);
        }
    }
}

static bool has_room(const struct landing_spots *spots, struct geo_offset spot, double room_m)
{
    for (size_t i = 0; i < spots->count; i++) {
        if (fabs(spots->taken[i].north_m - spot.north_m) < room_m &&
            plane_distance_m(spots->taken[i], spot) < room_m) {
            return false;
        }
    }
    return true;
}

bool landing_spots_is_free(const struct landing_spots *spots, struct geo_offset spot)
{
    return (spots->has_own && plane_distance_m(spots->own, spot) < SEARCH_STEP_M) ||
           has_room(spots, spot, MARGIN_BESIDE_M);
}

bool landing_spots_can_cross(const struct landing_spots *spots, struct geo_offset from,
                             struct geo_offset to)
{
    double length_m = plane_distance_m(from, to);
    double bearing_rad = plane_bearing_rad(from, to);
    int reached_m = 0;
    int next_m = PLANNED_REACH_M;

    while (next_m > reached_m && reached_m + PLANNED_REACH_M < length_m) {
        if (has_room(spots, plane_moved(from, bearing_rad, next_m), PLANNED_ROOM_M)) {
            reached_m = next_m;
            next_m += PLANNED_REACH_M;
        } else {
            next_m--;
        }
    }
    return next_m > reached_m;
}

double landing_spots_find(const struct landing_spots *spots, double bearing_rad, double first_m,
                          double last_m)
{
    int steps = (int)ceil(fabs(last_m - first_m) / SEARCH_STEP_M);

    for (int step = 0; step <= steps; step++) {
        double distance_m = steps ? first_m + (last_m - first_m) * step / steps : first_m;
        if (landing_spots_is_free(spots,
                                  plane_moved((struct geo_offset){ 0 }, bearing_rad, distance_m))) {
            return distance_m;
        }
    }
    return NAN;
}
