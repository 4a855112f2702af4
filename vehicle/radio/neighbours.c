#include "vehicle/radio/neighbours.h"

#include "vehicle/state.h"

enum { FORGOTTEN_AFTER_MS = 6 * 60000, SAME_STATUS_MS = 1500 };

static struct mesh_intent intent_in(const struct mesh_status *status, const struct neighbour *known)
{
    struct mesh_intent intent = status->intent;

    /* Its slot had no room for it. */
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

void neighbours_hear(struct vehicle *vehicle, const struct mesh_status *status)
{
    struct neighbour *neighbour = &vehicle->neighbours[status->vehicle_id];
    struct mesh_traffic traffic = status->traffic;

    /* Just after a restart in the air, it does not know its own. */
    if (!geo_is_fix(traffic.pad)) {
        traffic.pad = status->landed ? status->position.point : neighbour->traffic.pad;
    }
    *neighbour = (struct neighbour){ status->vehicle_id, vehicle->now_ms, status->position,
                                     intent_in(status, neighbour), traffic };
}

void neighbours_hear_of(struct vehicle *vehicle, const struct mesh_last_known *last_known)
{
    uint32_t id = last_known->vehicle_id;
    int64_t heard_ms = vehicle->now_ms - last_known->silent_ms;

    if (id == 0 || id >= MESH_MAX_SLOTS || id == vehicle->config.id) {
        return;
    }
    struct neighbour *neighbour = &vehicle->neighbours[id];
    if (!neighbour->id || heard_ms > neighbour->heard_ms + SAME_STATUS_MS) {
        *neighbour = (struct neighbour){ id, heard_ms, .position.point = last_known->place,
                                         .intent.state = INTENT_UNCONTROLLED,
                                         .traffic = last_known->traffic };
    }
}

const struct neighbour *neighbours_next(const struct vehicle *vehicle, const struct neighbour *last)
{
    const struct neighbour *end = vehicle->neighbours + vehicle->config.mesh.schedule.slot_count;

    for (const struct neighbour *next = last ? last + 1 : vehicle->neighbours; next < end; next++) {
        if (next->id &&
            (next->traffic.is_present || vehicle->now_ms - next->heard_ms < FORGOTTEN_AFTER_MS)) {
            return next;
        }
    }
    return NULL;
}
