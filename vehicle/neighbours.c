#include "vehicle/neighbours.h"

#include "vehicle/state.h"

enum { FORGOTTEN_AFTER_MS = 6 * 60000 };

void neighbours_hear(struct vehicle *vehicle, const struct mesh_message *message)
{
    const struct mesh_status *status = &message->status;
    uint32_t id = message->sender_id;

    if (message->kind != MESH_STATUS || id == 0 || id == vehicle->config.id ||
        id >= MESH_MAX_SLOTS || !geo_is_fix(status->position.point)) {
        return;
    }
    struct neighbour *neighbour = &vehicle->neighbours[id];
    struct mesh_intent intent = status->intent;

    /* Its slot had no room for it. */
    if (intent.state == INTENT_NONE && !status->landed) {
        intent = neighbour->intent;
        intent.state = INTENT_LOOSE;
    }
    if (intent.state == INTENT_NONE || !geo_is_fix(intent.pad)) {
        intent = (struct mesh_intent){ intent.state, status->position.point, status->position.point,
                                       status->position.height_m, FLEET_HEIGHT_M(id) };
    }
    *neighbour = (struct neighbour){
        id, vehicle->now_ms, status->position, { status->north_m_s, status->east_m_s }, intent
    };
}

const struct neighbour *neighbours_next(const struct vehicle *vehicle, const struct neighbour *last)
{
    const struct neighbour *end = vehicle->neighbours + vehicle->config.mesh.schedule.slot_count;

    for (const struct neighbour *next = last ? last + 1 : vehicle->neighbours; next < end; next++) {
        if (next->id && vehicle->now_ms - next->heard_ms < FORGOTTEN_AFTER_MS) {
            return next;
        }
    }
    return NULL;
}
