/* The MAVLink connection to the autopilot: who is at each end, and whether the autopilot's
 * heartbeat is still heard. */
#pragma once

#include "core/mavlink/frame.h"

/* The autopilot's heartbeat, or any of its streams, counts as lost after this long. */
enum { LINK_STALE_MS = 5000 };

struct autopilot_link {
    struct mavlink_writer writer;
    struct mavlink_writer heartbeat_writer;
    struct mavlink_address peer; /* the autopilot; its system is 0 until it has been heard */
    int64_t now_ms;
    int64_t first_heartbeat_ms;
    int64_t last_heartbeat_ms;
    bool allows_commands;
    bool has_heard_bytes;
    bool has_heard_mavlink;
    struct mavlink_address clash; /* the last other sender that had the heartbeats' system id */
    int64_t clash_until_ms;
};

/* The system id of this computer's heartbeats, by which the autopilot knows that it is alive. The
 * autopilot counts any heartbeat with that id, so nothing else may have it. Gimbals and Remote ID
 * modules take the aircraft's id, SiK radios use 51, and ground stations use 240 to 255. Each
 * vehicle has its own id, because autopilots pass heartbeats on, perhaps to another aircraft. */
uint8_t link_heartbeat_id(uint32_t vehicle_id);

void link_init(struct autopilot_link *link, struct mavlink_wire wire, uint32_t vehicle_id);
void link_set_time(struct autopilot_link *link, int64_t now_ms);

/* Returns whether the message is from the autopilot. The first autopilot to send a heartbeat
 * becomes the peer, and this computer takes that autopilot's system id for everything but its
 * heartbeats. An autopilot always obeys that id, even when it is set to ignore strangers. */
bool link_admit(struct autopilot_link *link, const struct mavlink_message *message);

void link_note_bytes(struct autopilot_link *link);
void link_note_heartbeat(struct autopilot_link *link);

/* Bytes have arrived, but never a MAVLink message, as happens at a wrong baud rate. */
bool link_hears_only_noise(const struct autopilot_link *link);

/* Something else has used the heartbeats' system id in the last 10 s. The autopilot would take its
 * heartbeats for this computer's, and would not return if this computer died. */
bool link_has_id_clash(const struct autopilot_link *link);

/* While the autopilot is not heard, this program sends it no heartbeats and no requests. The
 * autopilot then misses this computer and returns by itself. That is the safe outcome, because this
 * program could not see a pilot take over. */
bool link_is_heard(const struct autopilot_link *link);

/* Whether a reply with this target is meant for this computer. A ground station on the same link
 * gets replies too. A target of 0 means everybody. */
bool link_is_for_us(const struct autopilot_link *link, uint8_t system, uint8_t component);

/* Returns the command as a message that is addressed to the autopilot. */
struct mavlink_message link_address_command(const struct autopilot_link *link,
                                            struct mavlink_command_long command);

/* These two mean the same to every autopilot, so they are always sent. */
void link_send_heartbeat(struct autopilot_link *link);
void link_ask_for_version(struct autopilot_link *link);

/* link_send drops every message until commands are allowed. */
void link_allow_commands(struct autopilot_link *link, bool allows_commands);
void link_send(struct autopilot_link *link, struct mavlink_message message);

/* Asks for one message of this kind. */
void link_request_message(struct autopilot_link *link, enum mavlink_id id);

/* The autopilot answers both with the parameter's value. */
void link_read_parameter(struct autopilot_link *link, const char *name);
void link_set_parameter(struct autopilot_link *link, const char *name, float value);
