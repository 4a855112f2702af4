#include "vehicle/autopilot/link.h"

#include "core/mavlink/flight_state.h"

void link_set_time(struct autopilot_link *link, int64_t now_ms)
{
    link->now_ms = now_ms;
}

bool link_admit(struct autopilot_link *link, const struct mavlink_message *message)
{
    if (!link->peer.system && mavlink_is_autopilot_heartbeat(message)) {
        link->peer = message->sender;
        link->first_heartbeat_ms = link->now_ms;
        link->writer.self =
            (struct mavlink_address){ message->sender.system, MAV_COMP_ID_ONBOARD_COMPUTER };
    }
    return link->peer.system && message->sender.system == link->peer.system &&
           message->sender.component == link->peer.component;
}

void link_note_heartbeat(struct autopilot_link *link)
{
    link->last_heartbeat_ms = link->now_ms;
}

bool link_is_heard(const struct autopilot_link *link)
{
    return link->peer.system && link->now_ms - link->last_heartbeat_ms < LINK_STALE_MS;
}

bool link_is_for_us(const struct autopilot_link *link, uint8_t system, uint8_t component)
{
    const struct mavlink_address *self = &link->writer.self;

    return (!system || system == self->system) && (!component || component == self->component);
}

struct mavlink_message link_address_command(const struct autopilot_link *link,
                                            struct mavlink_command_long command)
{
    command.target_system = link->peer.system;
    command.target_component = link->peer.component;
    return (struct mavlink_message){ MAVLINK_COMMAND_LONG, .as.command_long = command };
}

void link_send(struct autopilot_link *link, struct mavlink_message message)
{
    mavlink_send(&link->writer, &message);
}
