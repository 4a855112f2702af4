#include "vehicle/sim/arducopter/components.h"

enum { PERIOD_MS = 1000 };

void copter_components_note_heartbeat(struct copter *copter, struct mavlink_address sender)
{
    float id = sender.system;
    float first = copter->parameters[SYSID_MYGCS];

    if (id == first || (id > first && id <= copter->parameters[MAV_GCS_SYSID_HI])) {
        copter->station_heard_ms = copter->now_ms;
    }
}

void copter_components_beat(struct copter *copter)
{
    if (copter->now_ms < copter->components_due_ms) {
        return;
    }
    copter->components_due_ms = copter->now_ms + PERIOD_MS;
    for (size_t i = 0; i < COPTER_COMPONENT_COUNT; i++) {
        const struct copter_component *component = &copter->components[i];
        struct mavlink_writer relay = { .wire = copter->config.wire, .self = component->address };
        const struct mavlink_heartbeat heartbeat = { .type = component->type,
                                                     .autopilot = component->autopilot,
                                                     .mavlink_version = MAVLINK_HEARTBEAT_VERSION };

        if (component->address.system) {
            copter_components_note_heartbeat(copter, component->address);
            mavlink_send(&relay,
                         &(struct mavlink_message){ MAVLINK_HEARTBEAT, .as.heartbeat = heartbeat });
        }
    }
}
