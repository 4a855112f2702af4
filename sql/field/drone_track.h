/* Says where a task's drone was at a given time, from the drone's samples before and after it. */
#pragma once

#include "sql/telemetry/history.h"

/* A drone's place is interpolated between two fixes that are at most this far apart. */
enum { TRACK_MAX_GAP_MS = 30000 };

struct drone_pose {
    int64_t time_ms;
    struct geo_point place; /* GEO_NOWHERE if it is not known */
    double height_m;        /* these three are NAN if they are not known */
    double roll;            /* in the drone's own unit of angle */
    double pitch;
    bool is_landed;
};

/* Set the first three fields and zero the rest. */
struct drone_track {
    struct db *db;
    int64_t task_id;
    int64_t until_ms; /* no later sample is used */

    int64_t latest_used_ms;
    bool lacked_samples; /* a sample that is yet to arrive could change a pose that was given */
    bool is_in_degrees;  /* an angle has been seen that is too large for radians */
    struct drone_pose before;
    int64_t known_until_ms; /* up to this time, no fix is later than `before` */
    struct drone_pose after;
    struct payload payload;
};

/* It is quickest when each time is earlier than the last. */
bool drone_track_pose_at(struct drone_track *track, int64_t time_ms, struct drone_pose *pose,
                         struct error *err);

/* Returns the angle from the vertical, or NAN. Call it after the last drone_track_pose_at, because
 * any of the samples may show that the angles are in degrees. */
double drone_track_tilt_deg(const struct drone_track *track, const struct drone_pose *pose);

/* Counts the samples that could bear on the poses between two times. */
bool drone_track_count_samples(const struct drone_track *track, int64_t start_ms, int64_t end_ms,
                               int64_t *count, struct error *err);

void drone_track_release(struct drone_track *track);
