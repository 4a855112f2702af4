/* Takes pictures with the aircraft's first camera, through the autopilot.
 *
 * A trigger cannot simply be repeated, because a lost answer would then cost a second picture. The
 * autopilot's count of triggers is therefore read first, and a trigger is repeated only when the
 * count is seen to have stayed the same. */
#pragma once

#include "vehicle/autopilot/gimbal.h"

enum { CAMERA_MAX_PICTURES = 4 };

/* A picture that the autopilot has confirmed. */
struct picture {
    int64_t taken_ms; /* on the link's clock */
    uint32_t image_index;
    struct geo_point place;
    double altitude_m;
    double above_home_m;
    struct angles attitude; /* of the camera, as rotation_of_camera takes them */
    char file[64];          /* the name that a MAVLink camera gave it, or "" */
};

enum camera_step {
    CAMERA_IDLE,
    CAMERA_COUNTING,  /* it has asked for the count */
    CAMERA_TRIGGERED, /* it awaits the autopilot's record of the picture */
    CAMERA_STORING,   /* it awaits a MAVLink camera's word that the picture succeeded */
};

struct camera {
    const struct camera_dialect *dialect;
    const struct gimbal *gimbal;
    struct device_search search;

    bool has_record;
    struct picture_record record; /* the latest */
    uint32_t failed_count;        /* triggers that the camera said left no picture */
    bool is_camera_mute;          /* a MAVLink camera said nothing of the last picture */
    int64_t last_picture_ms;

    enum request_state state;
    const char *failure; /* why the state is REQUEST_FAILED */
    enum camera_step step;
    bool has_asked;  /* for the record, since the step began or the trigger was sent */
    bool has_fired;  /* the autopilot accepted the trigger, or its count has risen */
    bool is_refused; /* the last trigger was */
    bool is_stored;  /* the camera has said so */
    bool is_off_aim; /* the gimbal was, when the picture was taken */
    int64_t triggered_ms, repeat_ms, deadline_ms;
    char stored_file[64];
    struct picture picture; /* the requested one, from CAMERA_STORING on */

    struct picture confirmed[CAMERA_MAX_PICTURES];
    size_t confirmed_count;
};

void camera_init(struct camera *camera, const struct camera_dialect *dialect,
                 const struct gimbal *gimbal);

/* The first takes the autopilot's messages, and the second those of all other components. */
void camera_hear(struct camera *camera, struct autopilot_link *link,
                 const struct mavlink_message *message);
void camera_overhear(struct camera *camera, const struct autopilot_link *link,
                     const struct mavlink_message *message);
void camera_tend(struct camera *camera, struct autopilot_link *link, bool is_armed);

bool camera_is_fitted(const struct camera *camera);
struct camera_setup camera_describe(const struct camera *camera);

/* Asks for one picture, which waits until the gimbal is on its aim. `state` says how the request
 * ends. */
void camera_shoot(struct camera *camera, struct autopilot_link *link);

/* Ends any request, so that no trigger is sent any more. A picture that has been triggered already
 * is still confirmed, and the camera is busy until then. */
void camera_release(struct camera *camera);
bool camera_is_busy(const struct camera *camera);

/* Drops the pictures that have not been collected. */
void camera_forget_pictures(struct camera *camera);

/* Hands over the oldest confirmed picture, whoever triggered it. Returns false if there is none. */
bool camera_collect(struct camera *camera, struct picture *picture);
