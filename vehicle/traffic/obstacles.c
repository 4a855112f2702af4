#include "vehicle/traffic/obstacles.h"

#include "core/flight/heights.h"
#include "vehicle/state.h"

static const double OVER_OR_UNDER_M = 7;
static const double NO_NEARER_M = 0.05;

struct span span_start(struct span span)
{
    span.to = span.from;
    return span;
}

double span_gap_m(const struct span *a, const struct span *b)
{
    if (a->low_m >= b->high_m + OVER_OR_UNDER_M || b->low_m >= a->high_m + OVER_OR_UNDER_M) {
        return INFINITY;
    }
    return plane_gap_m(a->from, a->to, b->from, b->to);
}

bool obstacle_bars(const struct obstacle *obstacle, const struct span *way,
                   const struct span *start, double clearance_m)
{
    double gap_m = span_gap_m(&obstacle->span, way);

    return gap_m < clearance_m &&
           (!start || gap_m < span_gap_m(&obstacle->span, start) - NO_NEARER_M);
}

struct span scene_span(const struct scene *scene, const struct claim *claim)
{
    return (struct span){ SCENE_HERE, plane_project(&scene->plane, claim->head), claim->low_m,
                          claim->high_m };
}

static void add(struct scene *scene, const struct neighbour *other, enum obstacle_kind kind,
                struct span span)
{
    scene->obstacles[scene->count++] =
        (struct obstacle){ other->id, kind, other->traffic.priority, span };
}

static double longest_return_s(const struct vehicle *vehicle, const struct neighbour *other)
{
    const struct vehicle_config *config = &vehicle->config;

    double way_m = geo_distance_m(other->traffic.claim.head, other->traffic.pad) *
                   (vehicle->fence.router ? HEIGHTS_ROUND_ZONES : 1);

    return heights_returning_s(&config->limits, &config->mesh.schedule, other->id, way_m);
}

/* The level part of its way home is above us all. That leaves where it climbs, and its pad. */
static void add_blind(struct scene *scene, const struct vehicle *vehicle,
                      const struct neighbour *other, struct span claimed)
{
    double silent_s = (double)(vehicle->now_ms - other->heard_ms) / 1000;
    struct geo_offset pad = plane_project(&scene->plane, other->traffic.pad);

    if (silent_s < heights_leaving_s(&vehicle->config.limits, claimed.low_m) &&
        claimed.low_m < heights_top_m(&vehicle->config.limits) + OVER_OR_UNDER_M) {
        add(scene, other, OBSTACLE_BLIND, claimed);
    }
    if (geo_is_fix(other->traffic.pad) && silent_s < longest_return_s(vehicle, other)) {
        add(scene, other, OBSTACLE_BLIND, (struct span){ pad, pad, SCENE_BOTTOM_M, INFINITY });
    }
}

static void add_neighbour(struct scene *scene, const struct vehicle *vehicle,
                          const struct neighbour *other)
{
    static const enum obstacle_kind kinds[] = {
        [TRAFFIC_MOVING] = OBSTACLE_MOVING,
        [TRAFFIC_HOVERING] = OBSTACLE_STANDING,
        [TRAFFIC_BUSY] = OBSTACLE_BUSY,
    };
    const struct mesh_traffic *traffic = &other->traffic;
    bool is_silent = vehicle->now_ms - other->heard_ms >= COMPANY_PATIENCE_MS;
    struct span span = scene_span(scene, &traffic->claim);

    span.from = plane_project(&scene->plane, other->position.point);
    if (traffic->state != TRAFFIC_PARKED && (is_silent || traffic->state == TRAFFIC_UNCONTROLLED)) {
        add_blind(scene, vehicle, other, span);
        return;
    }
    if (traffic->state != TRAFFIC_PARKED) {
        add(scene, other, kinds[traffic->state], span);
    }
    if (traffic->priority && !is_silent) {
        span.to = plane_project(&scene->plane, traffic->requested);
        span.high_m = INFINITY;
        add(scene, other, OBSTACLE_WISH, span);
    }
}

void scene_draw(struct scene *scene, const struct vehicle *vehicle)
{
    scene->plane = plane_at(vehicle->autopilot.state.place);
    scene->count = 0;
    FOR_EACH_NEIGHBOUR (other, vehicle) {
        add_neighbour(scene, vehicle, other);
    }
}
