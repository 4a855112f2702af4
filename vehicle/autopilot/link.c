#include "vehicle/autopilot/link.h"

#include <string.h>

#include "core/mavlink/flight_state.h"

enum { HEARTBEAT_ID_BASE = 160, CLASH_REMEMBERED_MS = 10000 };

uint8_t link_heartbeat_id(uint32_t vehicle_id)
{
    return (uint8_t)(HEARTBEAT_ID_BASE + vehicle_id);
}

void link_init(struct autopilot_link *link, struct mavlink_wire wire, uint32_t vehicle_id)
{
    const struct mavlink_address self = { link_heartbeat_id(vehicle_id),
                                          MAV_COMP_ID_ONBOARD_COMPUTER };

    *link = (struct autopilot_link){ .writer.wire = wire,
                                     .heartbeat_writer = { .wire = wire, .self = self } };
}

void link_set_time(struct autopilot_link *link, int64_t now_ms)
{
    link->now_ms = now_ms;
}

bool link_admit(struct autopilot_link *link, const struct mavlink_message *message)
{
    link->has_heard_mavlink = true;
    if (message->sender.system == link->heartbeat_writer.self.system) {
        link->clash = message->sender;
        link->clash_until_ms = link->now_ms + CLASH_REMEMBERED_MS;
    }
    /* Some gimbals claim to be an autopilot, but they keep their own component id. */
    if (!link->peer.system && mavlink_is_autopilot_heartbeat(message) &&
        message->sender.component == MAV_COMP_ID_AUTOPILOT) {
        link->peer = message->sender;
        link->first_heartbeat_ms = link->now_ms;
        link->writer.self =
            (struct mavlink_address){ message->sender.system, MAV_COMP_ID_ONBOARD_COMPUTER };
    }
    return link->peer.system && message->sender.system == link->peer.system &&
           message->sender.component == link->peer.component;
}

void link_note_bytes(struct autopilot_link *link)
{
    link->has_heard_bytes = true;
}

bool link_hears_only_noise(const struct autopilot_link *link)
{
    return link->has_heard_bytes && !link->has_heard_mavlink;
}

bool link_has_id_clash(const struct autopilot_link *link)
{
    return link->now_ms < link->clash_until_ms;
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

void link_send_heartbeat(struct autopilot_link *link)
{
    const struct mavlink_heartbeat heartbeat = {
        .type = MAV_TYPE_ONBOARD_CONTROLLER,
        .autopilot = MAV_AUTOPILOT_INVALID,
        .system_status = MAV_STATE_ACTIVE,
        .mavlink_version = MAVLINK_HEARTBEAT_VERSION,
    };

    mavlink_send(&link->heartbeat_writer,
                 &(struct mavlink_message){ MAVLINK_HEARTBEAT, .as.heartbeat = heartbeat });
}

void link_ask_for_version(struct autopilot_link *link)
{
    const struct mavlink_command_long command = { .command = MAV_CMD_REQUEST_MESSAGE,
                                                  .param1 = MAVLINK_AUTOPILOT_VERSION };
    const struct mavlink_message message = link_address_command(link, command);

    mavlink_send(&link->writer, &message);
}

void link_allow_commands(struct autopilot_link *link, bool allows_commands)
{
    link->allows_commands = allows_commands;
}

void link_send(struct autopilot_link *link, struct mavlink_message message)
{
    if (link->allows_commands) {
        mavlink_send(&link->writer, &message);
    }
}

void link_request_message(struct autopilot_link *link, enum mavlink_id id)
{
    const struct mavlink_command_long command = { .command = MAV_CMD_REQUEST_MESSAGE,
                                                  .param1 = (float)id };

    link_send(link, link_address_command(link, command));
}

void link_read_parameter(struct autopilot_link *link, const char *name)
{
    struct mavlink_param_request_read read = { -1, link->peer.system,
                                               .target_component = link->peer.component };

    memcpy(read.param_id, name, strlen(name));
    link_send(link, (struct mavlink_message){ MAVLINK_PARAM_REQUEST_READ,
                                              .as.param_request_read = read });
}

void link_set_parameter(struct autopilot_link *link, const char *name, float value)
{
    struct mavlink_param_set set = { value, link->peer.system, link->peer.component,
                                     .param_type = MAV_PARAM_TYPE_REAL32 };

    memcpy(set.param_id, name, strlen(name));
    link_send(link, (struct mavlink_message){ MAVLINK_PARAM_SET, .as.param_set = set });
}
