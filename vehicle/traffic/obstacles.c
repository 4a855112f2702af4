#include "vehicle/traffic/obstacles.h"

#include "core/config/margins.h"
#include "core/flight/heights.h"
#include "vehicle/traffic/acknowledgements.h"

static const double GAP_TOLERANCE_M = 0.05;

/* A claim reaches beyond its vehicle by at least the height-holding error, upwards and downwards.
 */
static double vertical_clearance_m(const struct vehicle_config *config)
{
    return (double)config->limits.layer_spacing_m - 2 * MARGIN_HEIGHT_HOLDING_M;
}

double obstacles_gap_m(const struct obstacle *obstacle, const struct span *span)
{
    const struct span *other = &obstacle->span;

    if (other->low_m >= span->high_m + obstacle->vertical_clearance_m ||
        span->low_m >= other->high_m + obstacle->vertical_clearance_m) {
        return INFINITY;
    }
    return plane_gap_m(other->from, other->to, span->from, span->to) - other->radius_m;
}

bool obstacles_block(const struct obstacle *obstacle, const struct span *path,
                     const struct span *start, double clearance_m)
{
    double gap_m = obstacles_gap_m(obstacle, path);

    return gap_m < clearance_m &&
           (!start || gap_m < obstacles_gap_m(obstacle, start) - GAP_TOLERANCE_M);
}

struct span obstacles_span_of(const struct obstacles *obstacles, const struct claim *claim)
{
    return (struct span){ TRAFFIC_HERE, plane_project(&obstacles->plane, claim->head), claim->low_m,
                          .high_m = claim->high_m };
}

static void add(struct obstacles *obstacles, const struct neighbour *other, enum obstacle_kind kind,
                struct span span)
{
    obstacles->list[obstacles->count++] =
        (struct obstacle){ other->id, kind, other->traffic.priority, span,
                           .vertical_clearance_m = obstacles->vertical_clearance_m };
}

double obstacles_longest_return_s(const struct vehicle_config *config,
                                  const struct neighbour *other, bool has_zones)
{
    double length_m = other->longest_route_m * (has_zones ? HEIGHTS_DETOUR_FACTOR : 1);

    return heights_returning_s(&config->limits, other->id, length_m);
}

/* The autopilot of an uncontrolled vehicle will return by itself. It crosses the site above the
 * shared heights, so only two places must be kept clear: its last claim, where it climbs or lands,
 * and the column over its pad, where it descends. Each is kept clear for as long as it could be in
 * use. */
static void add_uncontrolled(struct obstacles *obstacles, const struct neighbours *neighbours,
                             const struct neighbour *other, struct span claimed, bool has_zones)
{
    const struct vehicle_config *config = neighbours->config;
    double silent_s = (double)(neighbours->clock->now_ms - other->heard_ms) / 1000;
    struct geo_offset pad = plane_project(&obstacles->plane, other->traffic.pad);
    bool may_return = heights_has_return(&config->limits, other->id);
    double ground_m =
        config_ground_near(config, other->traffic.claim.head, 0, other->position.height_m).low_m;
    double vacated_s =
        heights_claim_vacated_s(&config->limits) + config_valley_landing_s(config, ground_m);

    if (silent_s < vacated_s &&
        claimed.low_m < heights_top_m(&config->limits) + obstacles->vertical_clearance_m) {
        add(obstacles, other, OBSTACLE_UNCONTROLLED, claimed);
    }
    if (geo_is_fix(other->traffic.pad) && may_return &&
        silent_s < obstacles_longest_return_s(config, other, has_zones)) {
        add(obstacles, other, OBSTACLE_UNCONTROLLED,
            (struct span){ pad, pad, TRAFFIC_BOTTOM_M, .high_m = INFINITY });
    }
}

static void add_neighbour(struct obstacles *obstacles, const struct neighbours *neighbours,
                          const struct neighbour *other, bool has_zones)
{
    static const enum obstacle_kind kinds[] = {
        [TRAFFIC_MOVING] = OBSTACLE_MOVING,
        [TRAFFIC_HOVERING] = OBSTACLE_HOVERING,
        [TRAFFIC_BUSY] = OBSTACLE_BUSY,
    };
    const struct mesh_traffic *traffic = &other->traffic;
    bool is_silent = neighbours->clock->now_ms - other->heard_ms >= ACKNOWLEDGEMENTS_TIMEOUT_MS;
    struct span span = obstacles_span_of(obstacles, &traffic->claim);

    span.from = plane_project(&obstacles->plane, other->position.point);
    if (traffic->state != TRAFFIC_PARKED && (is_silent || traffic->state == TRAFFIC_UNCONTROLLED)) {
        add_uncontrolled(obstacles, neighbours, other, span, has_zones);
        return;
    }
    if (traffic->state != TRAFFIC_PARKED) {
        add(obstacles, other, kinds[traffic->state], span);
    }
    if (traffic->priority && !is_silent) {
        span.to = plane_project(&obstacles->plane, traffic->requested);
        span.high_m = INFINITY;
        add(obstacles, other, OBSTACLE_REQUESTED, span);
    }
}

static void add_descents(struct obstacles *obstacles, const struct neighbours *neighbours)
{
    struct descent_column columns[DESCENT_MAX_COLUMNS];

    for (uint32_t id = 1; id < neighbours->config->mesh.schedule.slot_count; id++) {
        size_t count = descents_list_columns(&neighbours->descents[id], neighbours->clock->now_ms,
                                             &obstacles->plane, columns);
        for (size_t i = 0; i < count && obstacles->count < OBSTACLES_MAX_COLUMNS; i++) {
            const struct span span = { columns[i].from, columns[i].to, TRAFFIC_BOTTOM_M,
                                       columns[i].top_m, columns[i].radius_m };
            obstacles->list[obstacles->count++] =
                (struct obstacle){ id,
                                   OBSTACLE_UNCONTROLLED,
                                   .span = span,
                                   .vertical_clearance_m = obstacles->vertical_clearance_m,
                                   .is_descent = true,
                                   .passage = columns[i].passage };
        }
    }
}

void obstacles_gather(struct obstacles *obstacles, const struct neighbours *neighbours,
                      struct geo_point here, bool has_zones)
{
    obstacles->plane = plane_at(here);
    obstacles->vertical_clearance_m = vertical_clearance_m(neighbours->config);
    obstacles->count = obstacles->stops.count = 0;
    obstacles->stops.has_own = obstacles->is_escaping = false;
    if (!heights_has_return(&neighbours->config->limits, neighbours->config->id)) {
        landing_spots_gather(&obstacles->stops, neighbours, &obstacles->plane);
    }
    add_descents(obstacles, neighbours);
    FOR_EACH_NEIGHBOUR (other, neighbours) {
        if (!descents_rule_out_return(&neighbours->descents[other->id],
                                      neighbours->clock->now_ms)) {
            add_neighbour(obstacles, neighbours, other, has_zones);
        }
    }
}
