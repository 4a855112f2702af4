#include "vehicle/sim/arducopter/camera.h"

#include <stdio.h>

enum { CAMERA_RELAY = 2, CAMERA_MAVLINK_V2 = 6, MOUNT_SERVO = 1, MOUNT_SELF_STEADYING = 7 };
enum { EXPOSURE_MS = 100, STORING_MS = 400 };

static const double SLEW_RAD_S = 2;
static const double MOST_ROLL_DEG = 30;

void copter_camera_fit(struct copter *copter)
{
    /* A 24 mm lens on a full-frame sensor. */
    copter->parameters[CAM1_TYPE] = CAMERA_RELAY;
    copter->parameters[CAM1_HFOV] = 74;
    copter->parameters[CAM1_VFOV] = 53;
    copter->parameters[MNT1_TYPE] = MOUNT_SELF_STEADYING;
}

static uint32_t uptime_ms(const struct copter *copter)
{
    return (uint32_t)(copter->now_ms - copter->boot_ms);
}

static double within(double angle_rad, double least_deg, double most_deg)
{
    return fmax(geo_radians(least_deg), fmin(angle_rad, geo_radians(most_deg)));
}

/* What the autopilot asks of the gimbal. For servos, it takes the aircraft's lean away itself. */
static struct angles demand(const struct copter *copter)
{
    const float *parameters = copter->parameters;
    const struct airframe *airframe = &copter->airframe;
    struct angles angles = copter->camera.target;

    angles.yaw_rad = remainder(
        angles.yaw_rad - (copter->camera.holds_heading ? airframe->yaw_rad : 0), 2 * M_PI);
    angles.yaw_rad = within(angles.yaw_rad, parameters[MNT1_YAW_MIN], parameters[MNT1_YAW_MAX]);
    if (parameters[MNT1_TYPE] == MOUNT_SERVO) {
        double cosine = cos(angles.yaw_rad);
        double sine = sin(angles.yaw_rad);
        angles.roll_rad -= airframe->roll_rad * cosine + airframe->pitch_rad * sine;
        angles.pitch_rad -= airframe->pitch_rad * cosine - airframe->roll_rad * sine;
    }
    angles.roll_rad = within(angles.roll_rad, -MOST_ROLL_DEG, MOST_ROLL_DEG);
    angles.pitch_rad =
        within(angles.pitch_rad, parameters[MNT1_PITCH_MIN], parameters[MNT1_PITCH_MAX]);
    return angles;
}

static struct angles true_attitude(const struct copter *copter)
{
    const struct airframe *airframe = &copter->airframe;
    struct angles base = { airframe->roll_rad, airframe->pitch_rad, airframe->yaw_rad };
    struct angles axes = copter->camera.axes;

    if (copter->parameters[MNT1_TYPE] == 0) {
        axes = (struct angles){ .pitch_rad = -M_PI / 2 };
    } else if (copter->parameters[MNT1_TYPE] != MOUNT_SERVO) {
        base.roll_rad = base.pitch_rad = 0;
    }
    return rotation_to_camera(rotation_then(rotation_of_aircraft(base), rotation_of_camera(axes)));
}

/* The angles in the record are the aircraft's, whatever the gimbal does. */
static void record_picture(struct copter *copter)
{
    struct flight_state estimate = copter_state_estimate(copter);
    struct mavlink_message message = { .id = MAVLINK_CAMERA_FEEDBACK };

    copter->camera.record = (struct mavlink_camera_feedback){
        .time_usec = UINT64_C(1000) * uptime_ms(copter),
        .lat = mavlink_from_degrees(estimate.place.latitude_deg),
        .lng = mavlink_from_degrees(estimate.place.longitude_deg),
        .alt_msl = (float)estimate.altitude_m,
        .alt_rel = (float)estimate.height_m,
        .roll = (float)geo_degrees(copter->airframe.roll_rad),
        .pitch = (float)geo_degrees(copter->airframe.pitch_rad),
        .yaw = (float)fmod(geo_degrees(copter->airframe.yaw_rad) + 360, 360),
        .completed_captures = copter->camera.pulse_count,
    };
    copter_camera_report(copter, &message);
    mavlink_send(&copter->writer, &message);
}

/* A trigger that comes too soon is refused, and yet is carried out when its time has come. */
static bool take_picture(struct copter *copter)
{
    struct copter_camera *camera = &copter->camera;
    double since_s = (double)(copter->now_ms - camera->triggered_ms) / 1000;

    camera->is_trigger_postponed = since_s < copter->parameters[CAM1_INTRVAL_MIN];
    if (camera->is_trigger_postponed || since_s < copter->parameters[CAM1_DURATION]) {
        return false;
    }
    camera->trigger_count++;
    camera->triggered_ms = copter->now_ms;
    camera->owes_pulse = copter->parameters[CAM1_FEEDBAK_PIN] > 0 && !camera->is_jammed;
    camera->owes_result = copter->parameters[CAM1_TYPE] == CAMERA_MAVLINK_V2;
    if (!camera->is_jammed) {
        camera->card =
            (struct copter_card){ camera->card.picture_count + 1, copter_state_truth(copter).place,
                                  true_attitude(copter) };
    }
    if (copter->parameters[CAM1_FEEDBAK_PIN] <= 0) {
        record_picture(copter);
    }
    return true;
}

/* The camera sends this itself, and the autopilot passes it on. */
static void send_result(struct copter *copter)
{
    struct mavlink_writer relay = { .wire = copter->config.wire,
                                    .self = { copter->config.system_id, MAV_COMP_ID_CAMERA } };
    struct mavlink_camera_image_captured result = {
        .time_boot_ms = uptime_ms(copter),
        .image_index = (int32_t)copter->camera.card.picture_count - 1,
        .capture_result = (int8_t)!copter->camera.is_jammed,
    };

    snprintf(result.file_url, sizeof result.file_url, "/DCIM/100MEDIA/IMG_%04u.JPG",
             (unsigned)copter->camera.card.picture_count);
    mavlink_send(&relay, &(struct mavlink_message){ MAVLINK_CAMERA_IMAGE_CAPTURED,
                                                    .as.camera_image_captured = result });
}

static void slew(double *angle_rad, double to_rad, double step_s)
{
    *angle_rad += fmax(-SLEW_RAD_S * step_s, fmin(to_rad - *angle_rad, SLEW_RAD_S * step_s));
}

void copter_camera_step(struct copter *copter, double step_s)
{
    struct copter_camera *camera = &copter->camera;

    if (copter->parameters[MNT1_TYPE] > 0) {
        struct angles wanted = demand(copter);
        slew(&camera->axes.roll_rad, wanted.roll_rad, step_s);
        slew(&camera->axes.pitch_rad, wanted.pitch_rad, step_s);
        slew(&camera->axes.yaw_rad, wanted.yaw_rad, step_s);
    }
    if (camera->owes_pulse && copter->now_ms >= camera->triggered_ms + EXPOSURE_MS) {
        camera->owes_pulse = false;
        camera->pulse_count++;
        record_picture(copter);
    }
    if (camera->owes_result && copter->now_ms >= camera->triggered_ms + STORING_MS) {
        camera->owes_result = false;
        send_result(copter);
    }
    if (camera->is_trigger_postponed) {
        take_picture(copter);
    }
}

enum mav_result copter_camera_trigger(struct copter *copter,
                                      const struct mavlink_command_long *command)
{
    if (command->param3 != 1) {
        return MAV_RESULT_UNSUPPORTED; /* a real one can also take a timed series */
    }
    return copter->parameters[CAM1_TYPE] > 0 && command->param1 <= 1 && take_picture(copter)
               ? MAV_RESULT_ACCEPTED
               : MAV_RESULT_FAILED;
}

/* An angle beyond the gimbal's limits is accepted, and cut to the limit. */
enum mav_result copter_camera_point(struct copter *copter,
                                    const struct mavlink_command_long *command)
{
    const float *parameters = copter->parameters;

    if (parameters[MNT1_TYPE] == 0 || !isfinite(command->param1 + command->param2)) {
        return MAV_RESULT_FAILED;
    }
    copter->camera.holds_heading = command->param5 == GIMBAL_MANAGER_FLAGS_YAW_LOCK;
    copter->camera.target = (struct angles){
        .pitch_rad = within(geo_radians(command->param1), parameters[MNT1_PITCH_MIN],
                            parameters[MNT1_PITCH_MAX]),
        .yaw_rad = geo_radians(command->param2),
    };
    return MAV_RESULT_ACCEPTED;
}

/* With no stick assigned, each angle is the middle of its range. */
void copter_camera_reset_mount(struct copter *copter)
{
    const float *parameters = copter->parameters;

    copter->camera.holds_heading = false;
    copter->camera.target = (struct angles){
        .pitch_rad = geo_radians((parameters[MNT1_PITCH_MIN] + parameters[MNT1_PITCH_MAX]) / 2),
        .yaw_rad = geo_radians((parameters[MNT1_YAW_MIN] + parameters[MNT1_YAW_MAX]) / 2),
    };
}

bool copter_camera_can_report(const struct copter *copter, enum mavlink_id id)
{
    if (id == MAVLINK_CAMERA_FEEDBACK || id == MAVLINK_CAMERA_INFORMATION) {
        return copter->parameters[CAM1_TYPE] > 0;
    }
    if (id == MAVLINK_GIMBAL_MANAGER_INFORMATION || id == MAVLINK_GIMBAL_DEVICE_ATTITUDE_STATUS) {
        return copter->parameters[MNT1_TYPE] > 0;
    }
    return true;
}

static struct mavlink_gimbal_manager_information describe_gimbal(const struct copter *copter)
{
    const float *parameters = copter->parameters;
    bool can_pan = parameters[MNT1_YAW_MIN] < parameters[MNT1_YAW_MAX];

    return (struct mavlink_gimbal_manager_information){
        .time_boot_ms = uptime_ms(copter),
        .cap_flags = GIMBAL_MANAGER_CAP_FLAGS_HAS_PITCH_AXIS |
                     (can_pan ? GIMBAL_MANAGER_CAP_FLAGS_HAS_YAW_AXIS : 0),
        .pitch_min = (float)geo_radians(parameters[MNT1_PITCH_MIN]),
        .pitch_max = (float)geo_radians(parameters[MNT1_PITCH_MAX]),
        .yaw_min = (float)geo_radians(parameters[MNT1_YAW_MIN]),
        .yaw_max = (float)geo_radians(parameters[MNT1_YAW_MAX]),
        .gimbal_device_id = 1,
    };
}

/* A gimbal on PWM outputs cannot be read, so the autopilot reports what it has asked for. */
static struct mavlink_gimbal_device_attitude_status gimbal_attitude(const struct copter *copter)
{
    float type = copter->parameters[MNT1_TYPE];
    struct rotation q = type == MOUNT_SERVO || type == MOUNT_SELF_STEADYING
                            ? rotation_of_aircraft(demand(copter))
                            : rotation_of_camera(copter->camera.axes);

    return (struct mavlink_gimbal_device_attitude_status){
        .time_boot_ms = uptime_ms(copter),
        .q = { (float)q.w, (float)q.x, (float)q.y, (float)q.z },
        .flags = GIMBAL_DEVICE_FLAGS_YAW_IN_VEHICLE_FRAME,
        .gimbal_device_id = 1,
    };
}

void copter_camera_report(const struct copter *copter, struct mavlink_message *message)
{
    if (message->id == MAVLINK_CAMERA_FEEDBACK) {
        message->as.camera_feedback = copter->camera.record;
        message->as.camera_feedback.img_idx = copter->camera.trigger_count;
    } else if (message->id == MAVLINK_CAMERA_INFORMATION) {
        message->as.camera_information =
            (struct mavlink_camera_information){ .time_boot_ms = uptime_ms(copter) };
    } else if (message->id == MAVLINK_GIMBAL_MANAGER_INFORMATION) {
        message->as.gimbal_information = describe_gimbal(copter);
    } else {
        message->as.gimbal_attitude = gimbal_attitude(copter);
    }
}
