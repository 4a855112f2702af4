#include "vehicle/traffic/return_plan.h"

#include "core/flight/heights.h"
#include "vehicle/traffic/acknowledgements.h"
#include "vehicle/traffic/obstacles.h"

/* A neighbour is suspected of having failed once it has missed this many statuses, which a lossy
 * channel seldom causes. On a fast radio, that is well before the neighbour is given up. */
enum { SUSPECT_AFTER_CYCLES = 10, SUSPECT_AFTER_AT_LEAST_MS = 2000 };

static bool could_return(const struct geofence *geofence, const struct neighbours *neighbours,
                         const struct neighbour *other)
{
    double silent_s = (double)(neighbours->clock->now_ms - other->heard_ms) / 1000;

    return other->traffic.state != TRAFFIC_PARKED && geo_is_fix(other->traffic.pad) &&
           heights_has_return(&neighbours->config->limits, other->id) &&
           silent_s < obstacles_longest_return_s(neighbours->config, other, geofence->router);
}

static bool is_suspect(const struct neighbours *neighbours, const struct neighbour *other)
{
    int64_t silent_ms = neighbours->clock->now_ms - other->heard_ms;

    return other->traffic.state == TRAFFIC_UNCONTROLLED ||
           silent_ms >= ACKNOWLEDGEMENTS_TIMEOUT_MS ||
           (silent_ms >= SUSPECT_AFTER_AT_LEAST_MS &&
            silent_ms >= SUSPECT_AFTER_CYCLES * config_cycle_ms(neighbours->config));
}

static bool failed_first(const struct neighbour *other, int64_t lost_ms)
{
    return other->traffic.state == TRAFFIC_UNCONTROLLED ||
           lost_ms - other->heard_ms >= ACKNOWLEDGEMENTS_TIMEOUT_MS;
}

static void add_neighbour(struct return_plan *plan, const struct neighbours *neighbours,
                          const struct neighbour *other, const struct return_path *own,
                          const struct return_path *path, int64_t lost_ms)
{
    const struct flight_limits *limits = &neighbours->config->limits;
    bool crosses_its_climb = return_path_crosses_climb(own, path, limits);
    bool crosses_its_descent = return_path_crosses_descent(own, path, limits);
    bool is_climb_crossed = return_path_crosses_climb(path, own, limits);
    bool is_descent_crossed = return_path_crosses_descent(path, own, limits);

    if (!crosses_its_climb && !crosses_its_descent && !is_climb_crossed && !is_descent_crossed) {
        return;
    }
    plan->needs_timetable = true;
    plan->meets_silent |= is_suspect(neighbours, other);
    plan->is_blocked |= failed_first(other, lost_ms) &&
                        (crosses_its_descent || (is_climb_crossed && !own->is_over_pad));
    if (crosses_its_climb) {
        plan->cross_after_s =
            fmax(plan->cross_after_s, heights_cross_after_s(limits, own->high_m, path->low_m));
    }
    if (is_descent_crossed) {
        plan->descend_after_s = fmax(plan->descend_after_s,
                                     heights_descend_after_s(limits, path->high_m, path->length_m));
    }
}

struct return_plan return_plan_make(const struct geofence *geofence,
                                    const struct neighbours *neighbours,
                                    const struct return_path *own, int64_t lost_ms)
{
    struct return_plan plan = { 0 };

    FOR_EACH_NEIGHBOUR (other, neighbours) {
        if (could_return(geofence, neighbours, other)) {
            const struct return_path path =
                return_path_of(geofence, other->id, other->position.point, &other->traffic);
            add_neighbour(&plan, neighbours, other, own, &path, lost_ms);
        }
    }
    return plan;
}

bool return_plan_is_needed(const struct geofence *geofence, const struct neighbours *neighbours)
{
    FOR_EACH_NEIGHBOUR (other, neighbours) {
        if (is_suspect(neighbours, other) && could_return(geofence, neighbours, other)) {
            return true;
        }
    }
    return false;
}
