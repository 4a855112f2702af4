#include "vehicle/radio/neighbours.h"

enum { FORGOTTEN_AFTER_MS = 6 * 60000 };

/* A last known state that is newer by less than this is a status that was already heard. */
enum { SAME_STATUS_MS = 1500 };

void neighbours_init(struct neighbours *neighbours, const struct vehicle_config *config,
                     const struct vehicle_clock *clock)
{
    *neighbours = (struct neighbours){ .config = config, .clock = clock };
}

static struct mesh_intent intent_in(const struct mesh_status *status, const struct neighbour *known)
{
    struct mesh_intent intent = status->intent;

    /* A flying vehicle leaves out its intent when its slot has no room. */
    if (intent.state == INTENT_NONE && !status->landed) {
        intent = known->intent;
        intent.state = INTENT_UNCONTROLLED;
    }
    if (intent.state == INTENT_NONE || !geo_is_fix(intent.pad)) {
        intent =
            (struct mesh_intent){ intent.state, status->position.point, status->position.point,
                                  status->position.height_m, FLEET_HEIGHT_M(status->vehicle_id) };
    }
    return intent;
}

void neighbours_hear(struct neighbours *neighbours, const struct mesh_status *status)
{
    struct neighbour *neighbour = &neighbours->by_id[status->vehicle_id];
    struct mesh_traffic traffic = status->traffic;

    /* Just after a restart in the air, a vehicle does not know where its pad is. */
    if (!geo_is_fix(traffic.pad)) {
        traffic.pad = status->landed ? status->position.point : neighbour->traffic.pad;
    }
    *neighbour = (struct neighbour){ status->vehicle_id, neighbours->clock->now_ms,
                                     status->position, intent_in(status, neighbour), traffic };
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
    if (!neighbour->id || heard_ms > neighbour->heard_ms + SAME_STATUS_MS) {
        *neighbour = (struct neighbour){ id, heard_ms, .position.point = last_known->place,
                                         .intent.state = INTENT_UNCONTROLLED,
                                         .traffic = last_known->traffic };
    }
}

const struct neighbour *neighbours_next(const struct neighbours *neighbours,
                                        const struct neighbour *previous)
{
    const struct neighbour *end = neighbours->by_id + neighbours->config->mesh.schedule.slot_count;

    for (const struct neighbour *next = previous ? previous + 1 : neighbours->by_id; next < end;
         next++) {
        if (next->id && (next->traffic.is_present ||
                         neighbours->clock->now_ms - next->heard_ms < FORGOTTEN_AFTER_MS)) {
            return next;
        }
    }
    return NULL;
}
