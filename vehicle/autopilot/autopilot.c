#include "vehicle/autopilot/autopilot.h"

#include <math.h>

#include "core/base/memory.h"
#include "core/flight/heights.h"

enum { HEARTBEAT_PERIOD_MS = 1000, STREAM_MISSING_MS = 2000, FRESH_POSITION_MS = 700 };

static const double STOPPED_M_S = 0.5;

/* Unless it is asked, an autopilot sends these too slowly or not at all. It forgets the request
 * when it reboots, and a ground station that shares the port can ask for other rates. */
enum { POSITION_STREAM };
static const struct {
    enum mavlink_id id;
    float period_us;
} STREAMS[AUTOPILOT_STREAM_COUNT] = {
    [POSITION_STREAM] = { MAVLINK_GLOBAL_POSITION_INT, 200000 },
    { MAVLINK_ATTITUDE, 200000 },
    { MAVLINK_EXTENDED_SYS_STATE, 500000 },
    { MAVLINK_GPS_RAW_INT, 500000 },
    { MAVLINK_EKF_STATUS_REPORT, 500000 },
    { MAVLINK_SYS_STATUS, 1000000 },
};

/* Over terrain, no vehicle goes where its own return would be above the ceiling. */
static struct parameter_heights heights_above_pad(const struct vehicle_config *config,
                                                  struct parameter_lift lift)
{
    const struct flight_limits *limits = &config->limits;
    double return_m = config_return_height_m(config) - config->pad_height_m;

    return (struct parameter_heights){
        return_m, heights_ceiling_m(limits) - config->pad_height_m,
        limits->has_terrain ? fmin(0, floor(return_m - limits->ceiling_m)) : 0,
        limits->ceiling_m - fmax(0, fmin(config->pad_height_m, CONFIG_HIGHEST_FLAT_PAD_M)), lift
    };
}

void autopilot_init(struct autopilot *autopilot, const struct dialect *dialect,
                    const struct vehicle_config *config)
{
    const struct parameter_facts facts = {
        .heights = heights_above_pad(config, (struct parameter_lift){ 0 }),
        .lands_in_place = !heights_has_return(&config->limits, config->id),
        .shares_heights = config->limits.shares_heights,
        .may_set = config->sets_parameters,
        .heartbeat_id = link_heartbeat_id(config->id),
    };

    *autopilot = (struct autopilot){ .dialect = dialect,
                                     .identity.dialect = dialect,
                                     .prearm.dialect = dialect,
                                     .pad_height_m = config->pad_height_m,
                                     .has_pack_setting = config->pack.cell_count > 0,
                                     .held_heading_deg = NAN,
                                     .state = flight_state_unknown(),
                                     .home = GEO_NOWHERE };
    link_init(&autopilot->link, config->autopilot, config->id);
    height_trim_init(&autopilot->trim, dialect->height_trim_parameter);
    gauge_init(&autopilot->gauge, config->pack, config->pack_store);
    parameters_init(&autopilot->parameters, dialect, facts);
    gimbal_init(&autopilot->gimbal, dialect->camera);
    camera_init(&autopilot->camera, dialect->camera, &autopilot->gimbal);
}

void autopilot_set_time(struct autopilot *autopilot, int64_t now_ms)
{
    link_set_time(&autopilot->link, now_ms);
}

void autopilot_set_endurance(struct autopilot *autopilot, double endurance_s)
{
    gauge_set_endurance(&autopilot->gauge, endurance_s);
}

/* A mode that this program did not ask for recently was chosen by a pilot or a failsafe. "Recently"
 * counts back from the previous heartbeat, because the link may have been down since then. */
static void watch_mode(struct autopilot *autopilot, uint32_t custom_mode, bool is_first_heartbeat)
{
    const struct autopilot_link *link = &autopilot->link;
    enum flight_mode mode = autopilot->dialect->mode_of(custom_mode);
    bool has_changed = custom_mode != autopilot->state.custom_mode;
    bool could_be_ours =
        mode == FLIGHT_MODE_MISSION || mode == FLIGHT_MODE_GUIDED || mode == FLIGHT_MODE_HOLD;
    bool was_requested =
        mode != FLIGHT_MODE_OTHER &&
        link->last_heartbeat_ms - autopilot->mode_requested_ms[mode] < LINK_STALE_MS;

    /* A command from just before this program restarted may still be on its way. */
    was_requested |= could_be_ours && link->now_ms - link->first_heartbeat_ms < HEARTBEAT_PERIOD_MS;
    if (has_changed) {
        prearm_note_change(&autopilot->prearm, link->now_ms);
    }
    if (!is_first_heartbeat && has_changed && !was_requested) {
        autopilot->mode_overridden_ms = link->now_ms;
    }
    if (is_first_heartbeat || !autopilot->state.armed) {
        autopilot->mode_is_ours = could_be_ours;
    } else if (has_changed) {
        autopilot->mode_is_ours = was_requested;
    }
    autopilot->mode = mode;
}

/* Arming moves home to where the aircraft stands, so home is its position while it is landed. */
static void watch_home(struct autopilot *autopilot, const struct mavlink_message *message)
{
    if (autopilot_is_landed(autopilot)) {
        autopilot->home = autopilot->state.place;
    } else {
        autopilot->dialect->read_home(message, &autopilot->home);
    }
}

/* Without a setting, the autopilot's parameters say which pack is fitted. Returns false until they
 * have been read, so that a vehicle that is starting up does not ask for the setting. */
static bool learn_pack(struct autopilot *autopilot)
{
    bool has_pack = autopilot->gauge.pack.cell_count > 0;

    /* Nobody changes a pack in flight, whatever happens to the parameters. */
    if (autopilot->has_pack_setting || (has_pack && autopilot->state.armed)) {
        return true;
    }
    struct pack pack = autopilot->dialect->identify_pack(&autopilot->parameters.facts);

    if (!pack.cell_count && !parameters_are_known(&autopilot->parameters)) {
        return has_pack;
    }
    gauge_set_pack(&autopilot->gauge, pack);
    return true;
}

/* A reading waits until it is known whether the aircraft is flying. It also waits for a position,
 * whose uptime shows whether the autopilot has rebooted. After a silence, all that must be new. */
static void pass_to_gauge(struct autopilot *autopilot, const struct mavlink_message *message)
{
    int64_t now_ms = autopilot->link.now_ms;

    autopilot->has_new_battery_reading |= message->id == MAVLINK_SYS_STATUS;
    if (autopilot->has_new_battery_reading && autopilot->state.landed_state &&
        link_is_heard(&autopilot->link) &&
        autopilot_message_age_ms(autopilot, MAVLINK_EXTENDED_SYS_STATE) < LINK_STALE_MS &&
        now_ms - autopilot->stream_heard_ms[POSITION_STREAM] < LINK_STALE_MS &&
        learn_pack(autopilot)) {
        autopilot->has_new_battery_reading = false;
        gauge_hear(&autopilot->gauge, now_ms, &autopilot->state);
        parameters_set_pack(&autopilot->parameters, autopilot->gauge.pack,
                            gauge_warning(&autopilot->gauge) == BATTERY_WARNING_WRONG_PACK);
    }
}

static void pass_to_uploads_and_requests(struct autopilot *autopilot,
                                         const struct mavlink_message *message)
{
    if (mavlink_mission_type(message) == MAV_MISSION_TYPE_FENCE) {
        fence_upload_hear(&autopilot->fence_upload, &autopilot->link, message);
    } else if (mavlink_mission_type(message) == MAV_MISSION_TYPE_MISSION &&
               request_hear(&autopilot->request, &autopilot->link, message, autopilot->mode)) {
        /* The heartbeat that confirms the arming can be a second away. */
        autopilot->state.armed |=
            request_is_command(&autopilot->request, MAV_CMD_COMPONENT_ARM_DISARM);
    }
}

static void watch_set_up(struct autopilot *autopilot, const struct mavlink_message *message)
{
    if (identity_hear(&autopilot->identity, &autopilot->link, message)) {
        parameters_forget(&autopilot->parameters);
        autopilot->next_heartbeat_ms = 0; /* the streams can be asked for at once */
    }
    if (message->id == MAVLINK_PARAM_VALUE &&
        parameters_hear(&autopilot->parameters, &message->as.param_value)) {
        prearm_note_change(&autopilot->prearm, autopilot->link.now_ms);
    }
    prearm_hear(&autopilot->prearm, message, autopilot->link.now_ms);
}

static int64_t stream_age_ms(const struct autopilot *autopilot, size_t stream)
{
    return autopilot->link.now_ms - autopilot->stream_heard_ms[stream];
}

static void note_stream(struct autopilot *autopilot, size_t stream)
{
    autopilot->is_stream_slow[stream] =
        1000 * (double)stream_age_ms(autopilot, stream) > 2 * STREAMS[stream].period_us;
    autopilot->stream_heard_ms[stream] = autopilot->link.now_ms;
}

static void handle(void *context, const struct mavlink_message *message)
{
    struct autopilot *autopilot = context;
    struct autopilot_link *link = &autopilot->link;
    bool is_first = !link->peer.system;

    if (!link_admit(link, message)) {
        camera_overhear(&autopilot->camera, link, message);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(STREAMS); i++) {
        if (STREAMS[i].id == message->id) {
            note_stream(autopilot, i);
        }
    }
    if (message->id == MAVLINK_HEARTBEAT) {
        watch_mode(autopilot, message->as.heartbeat.custom_mode, is_first);
        link_note_heartbeat(link);
    } else if (message->id == MAVLINK_PARAM_VALUE) {
        height_trim_hear(&autopilot->trim, &message->as.param_value);
    } else if (message->id == MAVLINK_SYSTEM_TIME && message->as.system_time.time_unix_usec) {
        autopilot->gps_offset_ms =
            (int64_t)(message->as.system_time.time_unix_usec / 1000) - link->now_ms;
    }
    watch_set_up(autopilot, message);
    flight_state_update(&autopilot->state, message);
    watch_home(autopilot, message);
    if (message->id == MAVLINK_MEMINFO && autopilot_is_ready(autopilot)) {
        planner_memory_hear(&autopilot->planner_memory, &message->as.meminfo);
    }
    pass_to_gauge(autopilot, message);
    pass_to_uploads_and_requests(autopilot, message);
    gimbal_hear(&autopilot->gimbal, link, message, &autopilot->state);
    camera_hear(&autopilot->camera, link, message);
}

static bool is_position_current(const struct autopilot *autopilot)
{
    return autopilot_message_age_ms(autopilot, MAVLINK_GLOBAL_POSITION_INT) < FRESH_POSITION_MS &&
           autopilot_message_age_ms(autopilot, MAVLINK_GPS_RAW_INT) < STREAM_MISSING_MS &&
           autopilot_message_age_ms(autopilot, MAVLINK_EKF_STATUS_REPORT) < STREAM_MISSING_MS;
}

void autopilot_hear(struct autopilot *autopilot, const uint8_t *bytes, size_t length)
{
    if (length > 0) {
        link_note_bytes(&autopilot->link);
    }
    mavlink_read(&autopilot->reader, bytes, length, handle, autopilot);
    position_trust_update(&autopilot->trust, &autopilot->state, is_position_current(autopilot),
                          autopilot->link.now_ms);
}

static void ask_for_what_is_missing(struct autopilot *autopilot)
{
    for (size_t i = 0; i < COUNT_OF(STREAMS); i++) {
        if (autopilot->is_stream_slow[i] || stream_age_ms(autopilot, i) >= STREAM_MISSING_MS) {
            autopilot_send_command(autopilot, MAV_CMD_SET_MESSAGE_INTERVAL, STREAMS[i].id,
                                   STREAMS[i].period_us);
        }
    }
    if (!autopilot->gps_offset_ms && !autopilot->state.armed) {
        autopilot_send_command(autopilot, MAV_CMD_REQUEST_MESSAGE, MAVLINK_SYSTEM_TIME, 0);
    }
    if (!planner_memory_is_enough(&autopilot->planner_memory)) {
        autopilot_send_command(autopilot, MAV_CMD_REQUEST_MESSAGE, MAVLINK_MEMINFO, 0);
    }
    /* Home is unknown after a restart in the air. Asking during an upload would be refused. */
    if (autopilot->state.armed && !geo_is_fix(autopilot->home) &&
        !autopilot_has_pending_request(autopilot)) {
        link_send(&autopilot->link, autopilot->dialect->home_request(autopilot->link.peer));
    }
}

void autopilot_tend(struct autopilot *autopilot)
{
    struct autopilot_link *link = &autopilot->link;

    if (link->peer.system && link->now_ms >= autopilot->next_heartbeat_ms) {
        autopilot->next_heartbeat_ms = link->now_ms + HEARTBEAT_PERIOD_MS;
        if (link_is_heard(link)) {
            link_send_heartbeat(link);
        }
        ask_for_what_is_missing(autopilot);
    }
    identity_tend(&autopilot->identity, link, autopilot->state.armed);
    if (link->allows_commands) {
        parameters_tend(&autopilot->parameters, link, autopilot->state.armed);
    }
    if (!autopilot->state.armed) {
        height_trim_forget(&autopilot->trim);
        prearm_tend(&autopilot->prearm, link);
    }
    gauge_tend(&autopilot->gauge, link->now_ms);
    fence_upload_tend(&autopilot->fence_upload, link);
    gimbal_tend(&autopilot->gimbal, link, &autopilot->state);
    camera_tend(&autopilot->camera, link, autopilot->state.armed);
    if (request_tend(&autopilot->request, link) && autopilot->request.changes_mode) {
        autopilot->mode_requested_ms[autopilot->request.new_mode] = link->now_ms;
    }
}

/* For a command that leaves the mode as it is. */
static void request_command(struct autopilot *autopilot, const char *action,
                            struct mavlink_command_long command)
{
    request_begin_command(&autopilot->request, &autopilot->link, action, command);
}

void autopilot_request_mode(struct autopilot *autopilot, enum flight_mode mode)
{
    request_begin_mode_change(&autopilot->request, &autopilot->link, "change mode",
                              autopilot->dialect->mode_command(mode), mode);
}

void autopilot_request_mode_if_idle(struct autopilot *autopilot, enum flight_mode mode)
{
    if (autopilot->mode != mode && !autopilot_has_pending_request(autopilot)) {
        autopilot_request_mode(autopilot, mode);
    }
}

void autopilot_request_arming(struct autopilot *autopilot)
{
    const struct mavlink_command_long arm = { .command = MAV_CMD_COMPONENT_ARM_DISARM,
                                              .param1 = 1 };

    request_command(autopilot, "arm", arm);
}

void autopilot_request_take_off(struct autopilot *autopilot, float above_pad_m)
{
    request_command(autopilot, "take off", autopilot->dialect->take_off_command(above_pad_m));
}

/* An item at exactly the pad's level, as over a valley, would mean "at the present height". */
static double item_height_m(double above_pad_m)
{
    static const double LEAST_M = 0.05;

    return fabs(above_pad_m) < LEAST_M ? LEAST_M : above_pad_m;
}

void autopilot_request_upload(struct autopilot *autopilot, const struct mission_item *items,
                              size_t count)
{
    struct mission_item above_pad[AUTOPILOT_MAX_ITEMS];

    for (size_t i = 0; i < count; i++) {
        above_pad[i] = items[i];
        if (items[i].command != MAV_CMD_NAV_LAND) {
            above_pad[i].height_m = item_height_m(items[i].height_m - autopilot->pad_height_m);
        }
    }
    request_begin_upload(&autopilot->request, &autopilot->link, above_pad, count,
                         autopilot->dialect->first_item_seq);
}

void autopilot_request_rewind(struct autopilot *autopilot)
{
    request_command(autopilot, "rewind the mission", autopilot->dialect->rewind_command());
}

void autopilot_request_mission_start(struct autopilot *autopilot)
{
    const struct mavlink_command_long start = { .command = MAV_CMD_MISSION_START };

    request_begin_mode_change(&autopilot->request, &autopilot->link, "start", start,
                              FLIGHT_MODE_MISSION);
}

void autopilot_cancel_request(struct autopilot *autopilot)
{
    request_cancel(&autopilot->request);
}

bool autopilot_has_pending_request(const struct autopilot *autopilot)
{
    return autopilot->request.state == REQUEST_PENDING;
}

void autopilot_set_site(struct autopilot *autopilot, bool has_zones, double reach_m)
{
    parameters_set_site(&autopilot->parameters, has_zones, reach_m);
}

void autopilot_set_heights(struct autopilot *autopilot, const struct vehicle_config *config,
                           struct parameter_lift lift)
{
    parameters_set_heights(&autopilot->parameters, heights_above_pad(config, lift));
}

double autopilot_fence_ceiling_m(const struct autopilot *autopilot)
{
    const struct parameters *parameters = &autopilot->parameters;

    return parameters->are_complete ? autopilot->dialect->fence_ceiling_m(&parameters->facts) : NAN;
}

void autopilot_choose_failsafes(struct autopilot *autopilot, bool lands_in_place)
{
    parameters_choose_actions(&autopilot->parameters, lands_in_place);
}

void autopilot_forbid_return(struct autopilot *autopilot, bool is_forbidden)
{
    parameters_forbid_return(&autopilot->parameters, is_forbidden);
}

bool autopilot_failsafes_land(const struct autopilot *autopilot)
{
    return parameters_have_landing_action(&autopilot->parameters);
}

bool autopilot_offer_zones(struct autopilot *autopilot, const struct zones *zones, double height_m)
{
    planner_memory_note_zones(&autopilot->planner_memory, autopilot->dialect, zones, height_m);
    return planner_memory_is_enough(&autopilot->planner_memory);
}

void autopilot_upload_fence(struct autopilot *autopilot, const struct zones *zones)
{
    fence_upload_begin(&autopilot->fence_upload, zones);
}

void autopilot_send_velocity(struct autopilot *autopilot, struct velocity velocity,
                             double turn_rad_s)
{
    const struct mavlink_position_target target = {
        .vx = (float)velocity.level_m_s.north_m,
        .vy = (float)velocity.level_m_s.east_m,
        .vz = (float)-velocity.up_m_s,
        .yaw_rate = (float)turn_rad_s,
        .type_mask = MAVLINK_VELOCITY_AND_YAW_RATE,
        .target_system = autopilot->link.peer.system,
        .target_component = autopilot->link.peer.component,
        .coordinate_frame = MAV_FRAME_LOCAL_NED,
    };

    link_send(&autopilot->link, (struct mavlink_message){ MAVLINK_SET_POSITION_TARGET_LOCAL_NED,
                                                          .as.position_target = target });
}

void autopilot_send_position(struct autopilot *autopilot, struct geo_point place, double height_m)
{
    bool has_heading = !isnan(autopilot->held_heading_deg);
    const struct mavlink_global_target target = {
        .lat_int = mavlink_from_degrees(place.latitude_deg),
        .lon_int = mavlink_from_degrees(place.longitude_deg),
        .alt = (float)(height_m - autopilot->pad_height_m),
        .yaw = has_heading ? (float)geo_radians(autopilot->held_heading_deg) : 0,
        .type_mask = has_heading ? MAVLINK_POSITION_AND_YAW : MAVLINK_POSITION_ONLY,
        .target_system = autopilot->link.peer.system,
        .target_component = autopilot->link.peer.component,
        .coordinate_frame = MAV_FRAME_GLOBAL_RELATIVE_ALT_INT,
    };

    link_send(&autopilot->link, (struct mavlink_message){ MAVLINK_SET_POSITION_TARGET_GLOBAL_INT,
                                                          .as.global_target = target });
}

void autopilot_hold_heading(struct autopilot *autopilot, double heading_deg)
{
    autopilot->held_heading_deg = remainder(heading_deg, 360);
}

void autopilot_trim_height(struct autopilot *autopilot, double step_m)
{
    height_trim_add(&autopilot->trim, &autopilot->link, step_m);
}

void autopilot_send_command(struct autopilot *autopilot, enum mav_command command, float param1,
                            float param2)
{
    const struct mavlink_command_long body = { param1, param2, .command = command };

    link_send(&autopilot->link, link_address_command(&autopilot->link, body));
}

bool autopilot_has_camera(const struct autopilot *autopilot)
{
    return camera_is_fitted(&autopilot->camera);
}

bool autopilot_has_gimbal(const struct autopilot *autopilot)
{
    return gimbal_is_fitted(&autopilot->gimbal);
}

bool autopilot_knows_payload(const struct autopilot *autopilot)
{
    return device_search_has_result(&autopilot->camera.search) &&
           device_search_has_result(&autopilot->gimbal.search);
}

void autopilot_shoot(struct autopilot *autopilot)
{
    gimbal_retry(&autopilot->gimbal, &autopilot->link);
    camera_shoot(&autopilot->camera, &autopilot->link);
}

void autopilot_point_gimbal(struct autopilot *autopilot, double pitch_deg, double heading_deg)
{
    gimbal_point(&autopilot->gimbal, &autopilot->link, pitch_deg, heading_deg);
}

bool autopilot_collect_picture(struct autopilot *autopilot, struct picture *picture)
{
    return camera_collect(&autopilot->camera, picture);
}

void autopilot_forget_pictures(struct autopilot *autopilot)
{
    camera_forget_pictures(&autopilot->camera);
}

void autopilot_release_camera(struct autopilot *autopilot)
{
    camera_release(&autopilot->camera);
    gimbal_release(&autopilot->gimbal, autopilot->link.now_ms);
}

struct mesh_position autopilot_position(const struct autopilot *autopilot)
{
    const struct flight_state *state = &autopilot->state;

    return (struct mesh_position){ state->place, state->height_m + autopilot->pad_height_m,
                                   state->altitude_m };
}

int64_t autopilot_message_age_ms(const struct autopilot *autopilot, enum mavlink_id id)
{
    for (size_t i = 0; i < COUNT_OF(STREAMS); i++) {
        if (STREAMS[i].id == id) {
            return stream_age_ms(autopilot, i);
        }
    }
    return INT64_MAX;
}

bool autopilot_is_ready(const struct autopilot *autopilot)
{
    for (size_t i = 0; i < COUNT_OF(STREAMS); i++) {
        if (stream_age_ms(autopilot, i) >= LINK_STALE_MS) {
            return false;
        }
    }
    return autopilot->trust.has_judged && autopilot->trust.grade != POSITION_LOST &&
           geo_is_fix(autopilot->state.place);
}

bool autopilot_doubts_position(const struct autopilot *autopilot)
{
    return link_is_heard(&autopilot->link) && autopilot->trust.grade != POSITION_GOOD;
}

bool autopilot_has_lost_position(const struct autopilot *autopilot)
{
    return link_is_heard(&autopilot->link) && autopilot->trust.grade == POSITION_LOST;
}

bool autopilot_has_fresh_position(const struct autopilot *autopilot)
{
    return autopilot_is_ready(autopilot) &&
           stream_age_ms(autopilot, POSITION_STREAM) < FRESH_POSITION_MS;
}

bool autopilot_could_miss_dead_computer(const struct autopilot *autopilot)
{
    return link_has_id_clash(&autopilot->link) || autopilot->parameters.watches_other_id;
}

bool autopilot_is_on_ground(const struct autopilot *autopilot)
{
    return autopilot->state.landed_state == MAV_LANDED_STATE_ON_GROUND;
}

bool autopilot_is_landed(const struct autopilot *autopilot)
{
    return autopilot_is_on_ground(autopilot) && !autopilot->state.armed;
}

bool autopilot_has_stopped(const struct autopilot *autopilot)
{
    return hypot(autopilot->state.north_m_s, autopilot->state.east_m_s) < STOPPED_M_S;
}
