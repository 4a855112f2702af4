/* What differs between makes of autopilot in driving a camera and a gimbal. */
#pragma once

#include "core/geo/geo.h"
#include "core/geo/rotation.h"
#include "vehicle/autopilot/device_search.h"

struct camera_setup {
    bool is_fitted;
    bool speaks_mavlink;             /* the camera itself may say whether a picture succeeded */
    double horizontal_fov_deg;       /* NAN when unknown */
    double vertical_fov_deg;         /* NAN when unknown */
    double least_picture_interval_s; /* the autopilot would refuse or postpone a sooner trigger */
};

/* The autopilot's record of the last picture. */
struct picture_record {
    uint32_t trigger_count; /* since the autopilot booted */
    uint32_t image_index;   /* the same, unless the camera's own pulses are counted */
    uint64_t stamp;         /* differs for each picture; 0 until there is one */
    struct geo_point place;
    double altitude_m;
    double above_home_m;
    struct angles aircraft;
};

struct camera_dialect {
    /* The functions take the values of these parameters, with NAN for any that is unknown. */
    const char *camera_parameters[DEVICE_MAX_PARAMETERS];
    const char *gimbal_parameters[DEVICE_MAX_PARAMETERS];
    struct camera_setup (*camera_setup)(const float *values);
    const char *fov_advice; /* what the user must do if the field of view is unknown */

    /* Whether the gimbal's attitude is reported as its servos' angles against the airframe. */
    bool (*reports_servo_angles)(const float *values);

    /* Takes one picture. The caller addresses it. */
    struct mavlink_command_long trigger;

    /* The message that follows each picture, and that can be asked for again. read_record returns
     * false for any other message. */
    enum mavlink_id record_message;
    bool (*read_record)(const struct mavlink_message *message, struct picture_record *record);
};
