#include "vehicle/autopilot/ardupilot/copter_camera.h"

#include "core/mavlink/flight_state.h"

enum { TYPE, HORIZONTAL_FOV, VERTICAL_FOV, LEAST_INTERVAL, PULSE_LENGTH };
enum { CAMERA_TYPE_MAVLINK_V2 = 6, MOUNT_TYPE_SERVO = 1 };

/* A trigger during the previous trigger's pulse is refused. The pulse is timed in steps of 20 ms.
 */
static const double AFTER_PULSE_S = 0.05;

static double fov_deg(float parameter)
{
    return parameter > 0 && parameter < 180 ? parameter : NAN;
}

static struct camera_setup camera_setup(const float *values)
{
    return (struct camera_setup){
        .is_fitted = values[TYPE] > 0,
        .speaks_mavlink = values[TYPE] == CAMERA_TYPE_MAVLINK_V2,
        .horizontal_fov_deg = fov_deg(values[HORIZONTAL_FOV]),
        .vertical_fov_deg = fov_deg(values[VERTICAL_FOV]),
        .least_picture_interval_s =
            fmax(0, fmax(values[LEAST_INTERVAL], values[PULSE_LENGTH] + AFTER_PULSE_S)),
    };
}

/* The message's flags say that these angles are against the horizon, but they are not. */
static bool reports_servo_angles(const float *values)
{
    return values[TYPE] == MOUNT_TYPE_SERVO;
}

/* With a feedback pin, img_idx rises at the trigger, and the rest changes only when the camera
 * pulses the pin. The angles are the aircraft's, even if there is a gimbal. */
static bool read_record(const struct mavlink_message *message, struct picture_record *record)
{
    const struct mavlink_camera_feedback *feedback = &message->as.camera_feedback;

    if (message->id != MAVLINK_CAMERA_FEEDBACK || feedback->cam_idx != 0) {
        return false;
    }
    *record = (struct picture_record){
        .trigger_count = feedback->img_idx,
        .image_index =
            feedback->completed_captures ? feedback->completed_captures : feedback->img_idx,
        .stamp = feedback->time_usec,
        .place = mavlink_to_place(feedback->lat, feedback->lng),
        .altitude_m = feedback->alt_msl,
        .above_home_m = feedback->alt_rel,
        .aircraft = { geo_radians(feedback->roll), geo_radians(feedback->pitch),
                      geo_radians(feedback->yaw) },
    };
    return geo_is_valid(record->place) &&
           isfinite(feedback->alt_msl + feedback->alt_rel + feedback->roll + feedback->pitch +
                    feedback->yaw);
}

const struct camera_dialect COPTER_CAMERA_DIALECT = {
    .camera_parameters = { [TYPE] = "CAM1_TYPE",
                           [HORIZONTAL_FOV] = "CAM1_HFOV",
                           [VERTICAL_FOV] = "CAM1_VFOV",
                           [LEAST_INTERVAL] = "CAM1_INTRVAL_MIN",
                           [PULSE_LENGTH] = "CAM1_DURATION" },
    .gimbal_parameters = { [TYPE] = "MNT1_TYPE" },
    .camera_setup = camera_setup,
    .fov_advice = "set CAM1_HFOV and CAM1_VFOV",
    .reports_servo_angles = reports_servo_angles,
    /* DO_DIGICAM_CONTROL is accepted even with no camera. This names camera 1, and one picture. */
    .trigger = { .command = MAV_CMD_IMAGE_START_CAPTURE, .param1 = 1, .param3 = 1 },
    .record_message = MAVLINK_CAMERA_FEEDBACK,
    .read_record = read_record,
};
