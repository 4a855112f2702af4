#include "vehicle/autopilot/link.h"

#include "core/base/memory.h"
#include "vehicle/autopilot/commands.h"

enum { BEAT_PERIOD_MS = 1000, ASK_AFTER_MS = 2000, STALE_MS = 5000, FOLLOWED_MS = 700 };

static const double STOPPED_M_S = 0.5;

/* ArduCopter sends none of these unasked, and forgets the asking when it reboots. */
static const struct {
    enum mavlink_id id;
    float period_us;
} STREAMS[] = {
    { MAVLINK_GLOBAL_POSITION_INT, 200000 },
    { MAVLINK_ATTITUDE, 200000 },
    { MAVLINK_EXTENDED_SYS_STATE, 500000 },
    { MAVLINK_SYS_STATUS, 1000000 },
};

_Static_assert(COUNT_OF(STREAMS) == COUNT_OF(((struct autopilot *)0)->heard_ms), "one each");

void autopilot_init(struct autopilot *autopilot, struct mavlink_wire wire,
                    struct parameters parameters)
{
    *autopilot = (struct autopilot){ .writer.wire = wire,
                                     .state = flight_state_unknown(),
                                     .home = GEO_NOWHERE,
                                     .parameters = parameters };
}

/* Once armed, a mode that we did not just ask for is a pilot's or a failsafe's. "Just" counts from
 * the heartbeat before this one, since we may have been deaf in between. */
static void watch_mode(struct autopilot *autopilot, uint32_t mode, bool is_first)
{
    bool could_be_ours = mode == COPTER_AUTO || mode == COPTER_GUIDED || mode == COPTER_BRAKE;
    bool was_asked = mode < COUNT_OF(autopilot->mode_asked_ms) &&
                     autopilot->beat_heard_ms - autopilot->mode_asked_ms[mode] < STALE_MS;

    /* A command from just before a restart may still be on its way. */
    was_asked |= could_be_ours && autopilot->now_ms - autopilot->met_ms < BEAT_PERIOD_MS;
    if (!is_first && mode != autopilot->state.mode && !was_asked) {
        autopilot->mode_taken_ms = autopilot->now_ms;
    }
    if (is_first || !autopilot->state.armed) {
        autopilot->mode_is_ours = could_be_ours;
    } else if (mode != autopilot->state.mode) {
        autopilot->mode_is_ours = was_asked;
    }
}

/* Each arming moves it to where the aircraft stands. Item 0 of a mission reads back as it. */
static void watch_home(struct autopilot *autopilot, const struct mavlink_message *message)
{
    const struct mavlink_mission_item_int *item = &message->as.mission_item_int;

    if (autopilot_is_landed(autopilot)) {
        autopilot->home = autopilot->state.place;
    } else if (message->id == MAVLINK_MISSION_ITEM_INT && item->seq == 0 &&
               item->mission_type == MAV_MISSION_TYPE_MISSION) {
        autopilot->home = mavlink_to_place(item->x, item->y);
    }
}

static void handle(void *context, const struct mavlink_message *message)
{
    struct autopilot *autopilot = context;
    bool is_first = !autopilot->address.system && mavlink_is_autopilot_heartbeat(message);

    if (is_first) {
        autopilot->address = message->sender;
        autopilot->met_ms = autopilot->now_ms;
        autopilot->writer.self =
            (struct mavlink_address){ message->sender.system, MAV_COMP_ID_ONBOARD_COMPUTER };
    }
    if (!autopilot->address.system || message->sender.system != autopilot->address.system ||
        message->sender.component != autopilot->address.component) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(STREAMS); i++) {
        if (STREAMS[i].id == message->id) {
            autopilot->heard_ms[i] = autopilot->now_ms;
        }
    }
    if (message->id == MAVLINK_HEARTBEAT) {
        watch_mode(autopilot, message->as.heartbeat.custom_mode, is_first);
        autopilot->beat_heard_ms = autopilot->now_ms;
    } else if (message->id == MAVLINK_PARAM_VALUE) {
        parameters_hear(&autopilot->parameters, &message->as.param_value);
    } else if (message->id == MAVLINK_SYSTEM_TIME && message->as.system_time.time_unix_usec) {
        autopilot->gps_offset_ms =
            (int64_t)(message->as.system_time.time_unix_usec / 1000) - autopilot->now_ms;
    }
    flight_state_update(&autopilot->state, message);
    watch_home(autopilot, message);
    if (mavlink_mission_type(message) == MAV_MISSION_TYPE_FENCE) {
        fence_upload_hear(autopilot, message);
    } else if (mavlink_mission_type(message) == MAV_MISSION_TYPE_MISSION) {
        request_hear(autopilot, message);
    }
}

void autopilot_hear(struct autopilot *autopilot, int64_t now_ms, const uint8_t *bytes,
                    size_t length)
{
    autopilot->now_ms = now_ms;
    mavlink_read(&autopilot->reader, bytes, length, handle, autopilot);
}

static void beat(struct autopilot *autopilot)
{
    const struct mavlink_heartbeat heartbeat = {
        .type = MAV_TYPE_ONBOARD_CONTROLLER,
        .autopilot = MAV_AUTOPILOT_INVALID,
        .system_status = MAV_STATE_ACTIVE,
        .mavlink_version = MAVLINK_HEARTBEAT_VERSION,
    };

    mavlink_send(&autopilot->writer,
                 &(struct mavlink_message){ .id = MAVLINK_HEARTBEAT, .as.heartbeat = heartbeat });
}

static void ask_for_missing_streams(struct autopilot *autopilot)
{
    for (size_t i = 0; i < COUNT_OF(STREAMS); i++) {
        if (autopilot->now_ms - autopilot->heard_ms[i] >= ASK_AFTER_MS) {
            struct mavlink_message ask = command_message(autopilot, MAV_CMD_SET_MESSAGE_INTERVAL,
                                                         STREAMS[i].id, STREAMS[i].period_us);
            mavlink_send(&autopilot->writer, &ask);
        }
    }
}

static void ask_for_time_if_unknown(struct autopilot *autopilot)
{
    if (!autopilot->gps_offset_ms && !autopilot->state.armed) {
        struct mavlink_message ask =
            command_message(autopilot, MAV_CMD_REQUEST_MESSAGE, MAVLINK_SYSTEM_TIME, 0);
        mavlink_send(&autopilot->writer, &ask);
    }
}

/* As after a restart in the air. In the middle of an upload it would be refused. */
static void ask_for_home_if_unknown(struct autopilot *autopilot)
{
    const struct mavlink_mission_request request = { 0, autopilot->address.system,
                                                     autopilot->address.component, 0 };

    if (autopilot->state.armed && !geo_is_fix(autopilot->home) &&
        autopilot->request.state != REQUEST_PENDING) {
        mavlink_send(&autopilot->writer,
                     &(struct mavlink_message){ MAVLINK_MISSION_REQUEST_INT,
                                                .as.mission_request = request });
    }
}

void autopilot_tend(struct autopilot *autopilot, int64_t now_ms)
{
    autopilot->now_ms = now_ms;
    if (autopilot->address.system && now_ms >= autopilot->beat_ms) {
        autopilot->beat_ms = now_ms + BEAT_PERIOD_MS;
        if (autopilot_is_heard(autopilot)) {
            beat(autopilot);
        }
        ask_for_missing_streams(autopilot);
        ask_for_time_if_unknown(autopilot);
        ask_for_home_if_unknown(autopilot);
    }
    if (autopilot->address.system) {
        parameters_tend(&autopilot->parameters, &autopilot->writer, autopilot->address,
                        autopilot->state.armed, now_ms);
    }
    fence_upload_tend(autopilot);
    request_tend(autopilot);
}

void autopilot_send_velocity(struct autopilot *autopilot, struct geo_offset level_m_s,
                             double up_m_s, double turn_rad_s)
{
    const struct mavlink_position_target target = {
        .vx = (float)level_m_s.north_m,
        .vy = (float)level_m_s.east_m,
        .vz = (float)-up_m_s,
        .yaw_rate = (float)turn_rad_s,
        .type_mask = MAVLINK_VELOCITY_AND_YAW_RATE,
        .target_system = autopilot->address.system,
        .target_component = autopilot->address.component,
        .coordinate_frame = MAV_FRAME_LOCAL_NED,
    };

    mavlink_send(&autopilot->writer,
                 &(struct mavlink_message){ MAVLINK_SET_POSITION_TARGET_LOCAL_NED,
                                            .as.position_target = target });
}

void autopilot_send_position(struct autopilot *autopilot, struct geo_point place, double height_m)
{
    const struct mavlink_global_target target = {
        .lat_int = mavlink_from_degrees(place.latitude_deg),
        .lon_int = mavlink_from_degrees(place.longitude_deg),
        .alt = (float)height_m,
        .type_mask = MAVLINK_POSITION_ONLY,
        .target_system = autopilot->address.system,
        .target_component = autopilot->address.component,
        .coordinate_frame = MAV_FRAME_GLOBAL_RELATIVE_ALT_INT,
    };

    mavlink_send(&autopilot->writer,
                 &(struct mavlink_message){ MAVLINK_SET_POSITION_TARGET_GLOBAL_INT,
                                            .as.global_target = target });
}

bool autopilot_is_heard(const struct autopilot *autopilot)
{
    return autopilot->address.system && autopilot->now_ms - autopilot->beat_heard_ms < STALE_MS;
}

bool autopilot_is_ready(const struct autopilot *autopilot)
{
    for (size_t i = 0; i < COUNT_OF(STREAMS); i++) {
        if (autopilot->now_ms - autopilot->heard_ms[i] >= STALE_MS) {
            return false;
        }
    }
    return geo_is_fix(autopilot->state.place);
}

bool autopilot_is_followed(const struct autopilot *autopilot)
{
    return autopilot_is_ready(autopilot) &&
           autopilot->now_ms - autopilot->heard_ms[0] < FOLLOWED_MS;
}

bool autopilot_is_landed(const struct autopilot *autopilot)
{
    return autopilot->state.landed_state == MAV_LANDED_STATE_ON_GROUND && !autopilot->state.armed;
}

bool autopilot_has_stopped(const struct autopilot *autopilot)
{
    return hypot(autopilot->state.north_m_s, autopilot->state.east_m_s) < STOPPED_M_S;
}
