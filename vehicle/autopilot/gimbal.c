#include "vehicle/autopilot/gimbal.h"

enum { REPEAT_MS = 1000, TIMEOUT_MS = 10000, STREAM_MISSING_MS = 500, ATTITUDE_STALE_MS = 2000 };

/* A gimbal on PWM outputs reports its target at once, so it is given time to get there. */
static const double SLOWEST_DEG_S = 60;
enum { SETTLING_MS = 500 };

/* The same as the aircraft's attitude, so that the autopilot sends the two together. */
static const float STREAM_PERIOD_US = 200000;

/* A camera may open its shutter well after the autopilot has confirmed the trigger. */
enum { LEVEL_AFTER_MS = 3000 };

static const double ON_TARGET_DEG = 3;
static const double OFF_AIM_DEG = 5; /* wider, so that a tremor does not hold up the pictures */
static const double LIMIT_ROUNDING_DEG = 0.01;
static const double VERTICAL_WITHIN_DEG = 0.5;

void gimbal_init(struct gimbal *gimbal, const struct camera_dialect *dialect)
{
    *gimbal = (struct gimbal){ .dialect = dialect, .heading_deg = NAN };
    device_search_init(&gimbal->search, MAVLINK_GIMBAL_MANAGER_INFORMATION,
                       dialect->gimbal_parameters);
}

bool gimbal_is_fitted(const struct gimbal *gimbal)
{
    return (gimbal->limits.cap_flags & GIMBAL_MANAGER_CAP_FLAGS_HAS_PITCH_AXIS) &&
           device_search_has_found(&gimbal->search);
}

bool gimbal_can_pan(const struct gimbal *gimbal)
{
    return gimbal->limits.cap_flags & GIMBAL_MANAGER_CAP_FLAGS_HAS_YAW_AXIS;
}

bool gimbal_can_pitch_to(const struct gimbal *gimbal, double pitch_deg)
{
    return pitch_deg >= geo_degrees(gimbal->limits.pitch_min) - LIMIT_ROUNDING_DEG &&
           pitch_deg <= geo_degrees(gimbal->limits.pitch_max) + LIMIT_ROUNDING_DEG;
}

static bool has_servos(const struct gimbal *gimbal)
{
    return gimbal->dialect->reports_servo_angles(gimbal->search.values);
}

/* With the pitch servo at 90 degrees, the report cannot tell the roll servo from the yaw servo. The
 * yaw servo is then taken to be where it was told to be. */
static double yaw_servo_rad(const struct gimbal *gimbal, struct rotation reported,
                            double aircraft_yaw_rad)
{
    struct angles angles = rotation_to_aircraft(reported);

    if (gimbal_can_pan(gimbal) && fabs(geo_degrees(angles.pitch_rad)) < 90 - VERTICAL_WITHIN_DEG) {
        return angles.yaw_rad;
    }
    if (isnan(gimbal->heading_deg)) {
        return 0;
    }
    double wanted_rad = remainder(geo_radians(gimbal->heading_deg) - aircraft_yaw_rad, 2 * M_PI);
    return fmax(gimbal->limits.yaw_min, fmin(wanted_rad, gimbal->limits.yaw_max));
}

/* The three servo angles are reported in an aircraft's order, and act in a gimbal's order. */
static struct angles attitude_from_servos(const struct gimbal *gimbal, struct rotation reported,
                                          const struct flight_state *aircraft)
{
    double yaw_rad = yaw_servo_rad(gimbal, reported, aircraft->yaw_rad);
    struct rotation tilt =
        rotation_then(rotation_of_camera((struct angles){ .yaw_rad = -yaw_rad }), reported);
    const struct angles servos = { 2 * atan(tilt.x / tilt.w), 2 * atan(tilt.y / tilt.w), yaw_rad };
    const struct angles lean = { aircraft->roll_rad, aircraft->pitch_rad, 0 };

    return rotation_to_camera(
        rotation_then(rotation_of_aircraft(lean), rotation_of_camera(servos)));
}

static void take_attitude(struct gimbal *gimbal, int64_t now_ms,
                          const struct mavlink_gimbal_device_attitude_status *status,
                          const struct flight_state *aircraft)
{
    const struct rotation reported = { status->q[0], status->q[1], status->q[2], status->q[3] };
    double length = hypot(hypot(reported.w, reported.x), hypot(reported.y, reported.z));
    struct angles attitude = has_servos(gimbal) ? attitude_from_servos(gimbal, reported, aircraft)
                                                : rotation_to_camera(reported);

    if (status->flags & GIMBAL_DEVICE_FLAGS_YAW_IN_EARTH_FRAME) {
        attitude.yaw_rad -= aircraft->yaw_rad;
    }
    /* A MAVLink gimbal that has never been heard is reported with zeros. */
    if (fabs(length - 1) < 0.1 && isfinite(attitude.roll_rad + attitude.pitch_rad)) {
        gimbal->attitude = attitude;
        gimbal->nose_rad = aircraft->yaw_rad;
        gimbal->attitude_heard_ms = now_ms;
    }
}

bool gimbal_knows_attitude(const struct gimbal *gimbal, int64_t now_ms)
{
    return !gimbal_is_fitted(gimbal) ||
           (gimbal->attitude_heard_ms && now_ms - gimbal->attitude_heard_ms < ATTITUDE_STALE_MS);
}

/* DO_MOUNT_CONTROL and a region of interest would turn the whole aircraft if the gimbal cannot pan.
 * This command never does. */
static void send_target(struct gimbal *gimbal, struct autopilot_link *link)
{
    bool has_heading = !isnan(gimbal->heading_deg);
    const struct mavlink_command_long command = {
        .command = MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW,
        .param1 = (float)gimbal->pitch_deg,
        .param2 = has_heading ? (float)remainder(gimbal->heading_deg, 360) : 0,
        .param3 = NAN, /* the two rates */
        .param4 = NAN,
        .param5 = has_heading ? GIMBAL_MANAGER_FLAGS_YAW_LOCK : 0,
    };

    gimbal->sent_ms = link->now_ms;
    link_send(link, link_address_command(link, command));
}

/* A gimbal does not pan through its tail, so the yaw may take the long way round. */
static int64_t travel_ms(const struct gimbal *gimbal)
{
    double yaw_deg = isnan(gimbal->heading_deg)
                         ? 0
                         : remainder(gimbal->heading_deg - geo_degrees(gimbal->nose_rad), 360);
    double travel_deg = fmax(fabs(gimbal->pitch_deg - geo_degrees(gimbal->attitude.pitch_rad)),
                             fabs(yaw_deg - geo_degrees(gimbal->attitude.yaw_rad)));

    return (int64_t)(1000 * travel_deg / SLOWEST_DEG_S);
}

void gimbal_point(struct gimbal *gimbal, struct autopilot_link *link, double pitch_deg,
                  double heading_deg)
{
    gimbal->state = REQUEST_PENDING;
    gimbal->is_in_use = true;
    gimbal->is_off_aim = false;
    gimbal->level_at_ms = 0;
    gimbal->pitch_deg = pitch_deg;
    gimbal->heading_deg = heading_deg;
    gimbal->is_accepted = gimbal->is_refused = false;
    gimbal->travel_ms = travel_ms(gimbal);
    gimbal->off_target_ms = link->now_ms;
    gimbal->deadline_ms = link->now_ms + TIMEOUT_MS;
    send_target(gimbal, link);
}

void gimbal_retry(struct gimbal *gimbal, struct autopilot_link *link)
{
    if (gimbal_aim_state(gimbal) == REQUEST_FAILED) {
        gimbal_point(gimbal, link, gimbal->pitch_deg, gimbal->heading_deg);
    }
}

enum request_state gimbal_aim_state(const struct gimbal *gimbal)
{
    return gimbal->is_in_use ? gimbal->state : REQUEST_DONE;
}

void gimbal_release(struct gimbal *gimbal, int64_t now_ms)
{
    if (gimbal->is_in_use) {
        gimbal->is_in_use = gimbal->is_off_aim = false;
        gimbal->state = REQUEST_NONE;
        gimbal->level_at_ms = now_ms + LEVEL_AFTER_MS;
    }
}

static void level(struct gimbal *gimbal, struct autopilot_link *link)
{
    double pitch_rad = fmax(gimbal->limits.pitch_min, fmin(0, gimbal->limits.pitch_max));

    gimbal_point(gimbal, link, geo_degrees(pitch_rad), NAN);
    gimbal->is_in_use = false;
}

/* Servos may be at the end of their travel by as much as the aircraft leans. */
static bool is_within(const struct gimbal *gimbal, const struct flight_state *aircraft,
                      double error_deg)
{
    double lean_deg = geo_degrees(hypot(aircraft->roll_rad, aircraft->pitch_rad));
    double allowed_deg = error_deg + (has_servos(gimbal) ? lean_deg : 0);
    double pitch_error_deg = geo_degrees(gimbal->attitude.pitch_rad) - gimbal->pitch_deg;
    double heading_deg = geo_degrees(gimbal->attitude.yaw_rad + gimbal->nose_rad);

    return fabs(pitch_error_deg) <= allowed_deg &&
           (isnan(gimbal->heading_deg) ||
            fabs(remainder(heading_deg - gimbal->heading_deg, 360)) <= allowed_deg);
}

/* A pilot's switch or another ground station can take the aim away, as a change of mode can. */
static void watch_aim(struct gimbal *gimbal, struct autopilot_link *link,
                      const struct flight_state *aircraft)
{
    bool is_off_aim = gimbal->is_in_use && !is_within(gimbal, aircraft, OFF_AIM_DEG);

    if (is_off_aim && gimbal->state == REQUEST_DONE) {
        gimbal_point(gimbal, link, gimbal->pitch_deg, gimbal->heading_deg);
    }
    gimbal->is_off_aim = is_off_aim;
}

/* ArduCopter puts the mount back in its default mode whenever it leaves AUTO. The answer to a
 * command tells of that up to a second before the heartbeat does. */
static bool tells_of_mode_change(const struct gimbal *gimbal, const struct mavlink_message *message,
                                 const struct flight_state *aircraft)
{
    return aircraft->custom_mode != gimbal->flight_mode ||
           (message->id == MAVLINK_COMMAND_ACK &&
            message->as.command_ack.command == MAV_CMD_DO_SET_MODE);
}

void gimbal_hear(struct gimbal *gimbal, struct autopilot_link *link,
                 const struct mavlink_message *message, const struct flight_state *aircraft)
{
    const struct mavlink_command_ack *ack = &message->as.command_ack;

    device_search_hear(&gimbal->search, link, message);
    if (message->id == MAVLINK_GIMBAL_MANAGER_INFORMATION &&
        message->as.gimbal_information.gimbal_device_id <= 1) {
        gimbal->limits = message->as.gimbal_information;
    } else if (message->id == MAVLINK_GIMBAL_DEVICE_ATTITUDE_STATUS &&
               message->as.gimbal_attitude.gimbal_device_id <= 1 && gimbal_is_fitted(gimbal)) {
        take_attitude(gimbal, link->now_ms, &message->as.gimbal_attitude, aircraft);
        watch_aim(gimbal, link, aircraft);
    } else if (message->id == MAVLINK_COMMAND_ACK &&
               ack->command == MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW &&
               link_is_for_us(link, ack->target_system, ack->target_component)) {
        gimbal->is_accepted = ack->result == MAV_RESULT_ACCEPTED;
        gimbal->is_refused = !gimbal->is_accepted;
    } else if (tells_of_mode_change(gimbal, message, aircraft) &&
               (gimbal->is_in_use || gimbal->level_at_ms)) {
        send_target(gimbal, link);
    }
    gimbal->flight_mode = aircraft->custom_mode;
}

static const char *reason_for_failure(const struct gimbal *gimbal, int64_t now_ms)
{
    if (!gimbal->is_accepted) {
        return gimbal->is_refused ? "the autopilot refused to point the gimbal"
                                  : "the autopilot did not answer when asked to point the gimbal";
    }
    double yaw_rad = remainder(geo_radians(gimbal->heading_deg) - gimbal->nose_rad, 2 * M_PI);
    if (yaw_rad < gimbal->limits.yaw_min || yaw_rad > gimbal->limits.yaw_max) {
        return "the gimbal cannot pan that far from the aircraft's nose";
    }
    return gimbal_knows_attitude(gimbal, now_ms) ? "the gimbal did not reach the angle in 10 s"
                                                 : "the gimbal does not report its attitude";
}

static void tend_request(struct gimbal *gimbal, struct autopilot_link *link,
                         const struct flight_state *aircraft)
{
    if (gimbal->is_accepted && gimbal_knows_attitude(gimbal, link->now_ms) &&
        is_within(gimbal, aircraft, ON_TARGET_DEG)) {
        if (link->now_ms - gimbal->off_target_ms >= SETTLING_MS &&
            link->now_ms - gimbal->sent_ms >= gimbal->travel_ms + SETTLING_MS) {
            gimbal->state = REQUEST_DONE;
        }
        return;
    }
    gimbal->off_target_ms = link->now_ms;
    if (link->now_ms >= gimbal->deadline_ms) {
        gimbal->state = REQUEST_FAILED;
        gimbal->failure = reason_for_failure(gimbal, link->now_ms);
    } else if (link->now_ms - gimbal->sent_ms >= REPEAT_MS) {
        if (gimbal->is_accepted) { /* it is slow, or it has lost the aim on its way */
            gimbal->travel_ms = travel_ms(gimbal);
        }
        send_target(gimbal, link);
    }
}

void gimbal_tend(struct gimbal *gimbal, struct autopilot_link *link,
                 const struct flight_state *aircraft)
{
    device_search_tend(&gimbal->search, link, aircraft->armed);
    if (gimbal_is_fitted(gimbal) && link->now_ms >= gimbal->next_stream_request_ms &&
        link->now_ms - gimbal->attitude_heard_ms >= STREAM_MISSING_MS) {
        const struct mavlink_command_long command = { MAVLINK_GIMBAL_DEVICE_ATTITUDE_STATUS,
                                                      STREAM_PERIOD_US,
                                                      .command = MAV_CMD_SET_MESSAGE_INTERVAL };
        gimbal->next_stream_request_ms = link->now_ms + REPEAT_MS;
        link_send(link, link_address_command(link, command));
    }
    if (gimbal->level_at_ms && link->now_ms >= gimbal->level_at_ms) {
        level(gimbal, link);
    }
    if (gimbal->state == REQUEST_PENDING) {
        tend_request(gimbal, link, aircraft);
    }
}

struct angles gimbal_camera_attitude(const struct gimbal *gimbal, struct angles aircraft)
{
    if (!gimbal_is_fitted(gimbal)) {
        const struct angles down = { .pitch_rad = -M_PI / 2 };
        return rotation_to_camera(
            rotation_then(rotation_of_aircraft(aircraft), rotation_of_camera(down)));
    }
    /* A gimbal that holds a heading has not turned with the aircraft since it last reported. */
    double nose_rad = isnan(gimbal->heading_deg) ? aircraft.yaw_rad : gimbal->nose_rad;

    return (struct angles){ gimbal->attitude.roll_rad, gimbal->attitude.pitch_rad,
                            remainder(gimbal->attitude.yaw_rad + nose_rad, 2 * M_PI) };
}
