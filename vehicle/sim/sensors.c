#include "vehicle/sim/sensors.h"

/* ArduPilot's EKF3 navigates by inertia for this long before it gives up its position. */
enum { DEAD_RECKONING_MS = 7000 };

/* The acceleration error of a tilt that is wrong by a third of a degree. */
static const double INERTIAL_ERROR_M_S2 = 0.06;

/* ArduPilot closes 2% of the gap in every 100 ms, and its estimator then follows the barometer. */
static const double TRIM_LAG_MS = 5000;
static const double ESTIMATOR_LAG_MS = 3000;

void sensors_follow_trim(struct sensors *sensors, double wanted_m, int64_t step_ms)
{
    sensors->offset_m += (wanted_m - sensors->offset_m) * (double)step_ms / TRIM_LAG_MS;
    sensors->trim_m += (sensors->offset_m - sensors->trim_m) * (double)step_ms / ESTIMATOR_LAG_MS;
}

struct vector sensors_gps_position(const struct sensors *sensors, const struct airframe *truth)
{
    const struct vector *own = &sensors->faults.own_gps_error_m;
    const struct vector *shared = &sensors->faults.shared_gps_error_m;

    return (struct vector){ truth->position_m.north + own->north + shared->north,
                            truth->position_m.east + own->east + shared->east,
                            truth->position_m.up + own->up + shared->up };
}

bool sensors_have_timed_out(const struct sensors *sensors)
{
    return sensors->outage_ms > DEAD_RECKONING_MS;
}

bool sensors_have_position(const struct sensors *sensors)
{
    return !sensors_have_timed_out(sensors) && !sensors->faults.estimator_has_failed;
}

void sensors_update(struct sensors *sensors, const struct airframe *truth, int64_t step_ms)
{
    struct airframe *estimate = &sensors->estimate;
    struct vector place = estimate->position_m;

    sensors->outage_ms = sensors->faults.gps_is_out ? sensors->outage_ms + step_ms : 0;
    *estimate = *truth;
    if (sensors_have_position(sensors)) {
        double outage_s = (double)sensors->outage_ms / 1000;
        place = sensors_gps_position(sensors, truth);
        place.east += INERTIAL_ERROR_M_S2 * outage_s * outage_s / 2;
    } else {
        estimate->velocity_m_s.north = estimate->velocity_m_s.east = 0;
    }
    place.up = truth->position_m.up * (1 + sensors->faults.barometer_scale_error) +
               sensors->faults.barometer_error_m + sensors->trim_m;
    estimate->position_m = place;
}
