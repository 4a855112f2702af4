/* A simulated aircraft's GPS receiver, barometer and estimator. They turn the true state into the
 * estimate that the autopilot flies by. */
#pragma once

#include <stdint.h>

#include "vehicle/sim/airframe.h"

/* All zeros is a perfect set of sensors. Each fault lasts until it is changed. */
struct sensor_faults {
    /* The receiver's error is the sum of these. The estimate takes on its horizontal part. */
    struct vector own_gps_error_m;
    struct vector shared_gps_error_m;

    /* What the receiver says of its fix. Where one is 0, it reports that of a good fix. */
    int satellites;
    double hdop;
    double horizontal_accuracy_m, vertical_accuracy_m;

    bool gps_is_out;
    bool estimator_has_failed;    /* it disagrees with its sensors, and its position goes stale */
    double barometer_error_m;     /* positive when it reads too high */
    double barometer_scale_error; /* the share by which it overrates a climb, as in cold air */
};

struct sensors {
    struct sensor_faults faults;
    struct airframe estimate;
    double offset_m;   /* what is added to the barometer's reading at present */
    double trim_m;     /* the part of that which has reached the estimate of height */
    int64_t outage_ms; /* how long the GPS has been out */
};

void sensors_update(struct sensors *sensors, const struct airframe *truth, int64_t step_ms);

/* A change to the barometer's trim takes effect gradually. */
void sensors_follow_trim(struct sensors *sensors, double wanted_m, int64_t step_ms);

/* Where the receiver says that the aircraft is. */
struct vector sensors_gps_position(const struct sensors *sensors, const struct airframe *truth);

/* The GPS has been out for longer than the estimator can bridge. */
bool sensors_have_timed_out(const struct sensors *sensors);

/* The estimate's horizontal position follows the aircraft. */
bool sensors_have_position(const struct sensors *sensors);
