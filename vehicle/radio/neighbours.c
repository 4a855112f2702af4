#include "vehicle/radio/neighbours.h"

#include <math.h>

#include "core/flight/heights.h"

/* A last known state that is newer by less than this is a status that was already heard. */
enum { SAME_STATUS_MS = 1500 };

void neighbours_init(struct neighbours *neighbours, const struct vehicle_config *config,
                     const struct vehicle_clock *clock)
{
    *neighbours = (struct neighbours){ .config = config, .clock = clock };
}

static void note_longest_route(const struct neighbours *neighbours, struct neighbour *neighbour)
{
    if (neighbour->traffic.state == TRAFFIC_PARKED ||
        !heights_has_return(&neighbours->config->limits, neighbour->id)) {
        return;
    }
    for (const struct neighbour *other = neighbours->by_id; other <= neighbour; other++) {
        double route_m = heights_route_home_m(&other->traffic, other->position.point, other->pad);
        neighbour->longest_route_m = fmax(neighbour->longest_route_m, route_m);
    }
    if (neighbours->config->id < neighbour->id) {
        neighbour->longest_route_m = fmax(neighbour->longest_route_m, neighbours->own_route_m);
    }
}

void neighbours_note_own_route(struct neighbours *neighbours, double route_m)
{
    neighbours->own_route_m = route_m;
}

void neighbours_hear(struct neighbours *neighbours, const struct mesh_status *status,
                     struct geo_point pad, int64_t remember_ms)
{
    neighbours->by_id[status->vehicle_id] = (struct neighbour){
        .id = status->vehicle_id,
        .heard_ms = neighbours->clock->now_ms,
        .remember_ms = remember_ms,
        .is_flying = status->intent.state != INTENT_NONE || !status->landed,
        .position = status->position,
        .pad = pad,
        .intent = status->intent,
        .traffic = status->traffic,
    };
    note_longest_route(neighbours, &neighbours->by_id[status->vehicle_id]);
}

void neighbours_hear_descent(struct neighbours *neighbours, const struct mesh_status *status)
{
    descents_hear(&neighbours->descents[status->vehicle_id], neighbours->config, status,
                  neighbours->clock->now_ms);
}

void neighbours_hear_last_known(struct neighbours *neighbours,
                                const struct mesh_last_known *last_known)
{
    uint32_t id = last_known->vehicle_id;
    int64_t heard_ms = neighbours->clock->now_ms - last_known->silent_ms;

    if (id == 0 || id >= MESH_MAX_SLOTS || id == neighbours->config->id) {
        return;
    }
    struct neighbour *neighbour = &neighbours->by_id[id];
    if (last_known->is_guess && neighbour->id) {
        return;
    }
    if (!neighbour->id || heard_ms > neighbour->heard_ms + SAME_STATUS_MS) {
        *neighbour = (struct neighbour){ .id = id,
                                         .heard_ms = heard_ms,
                                         .remember_ms = NEIGHBOURS_FOREVER_MS,
                                         .is_flying = true,
                                         .position.point = last_known->place,
                                         .pad = last_known->traffic.pad,
                                         .traffic = last_known->traffic,
                                         .is_guess = last_known->is_guess };
        note_longest_route(neighbours, neighbour);
    }
    /* It has flown again since it came down. */
    if (neighbours->descents[id].is_down &&
        heard_ms > neighbours->descents[id].heard_ms + SAME_STATUS_MS) {
        neighbours->descents[id] = (struct heard_descent){ 0 };
    }
}

bool neighbours_may_be_anywhere(const struct neighbours *neighbours)
{
    FOR_EACH_NEIGHBOUR (other, neighbours) {
        if (other->is_guess && (double)(neighbours->clock->now_ms - other->heard_ms) <
                                   1000 * heights_claim_vacated_s(&neighbours->config->limits)) {
            return true;
        }
    }
    return false;
}

const struct neighbour *neighbours_next(const struct neighbours *neighbours,
                                        const struct neighbour *previous)
{
    const struct neighbour *end = neighbours->by_id + neighbours->config->mesh.schedule.slot_count;

    for (const struct neighbour *next = previous ? previous + 1 : neighbours->by_id; next < end;
         next++) {
        if (next->id && neighbours->clock->now_ms - next->heard_ms < next->remember_ms) {
            return next;
        }
    }
    return NULL;
}
