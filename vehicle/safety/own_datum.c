#include "vehicle/safety/own_datum.h"

#include <math.h>

enum { FRESH_GPS_MS = 1000, KNOWN_FOR_MS = 2000, LASTING_JUMP_MS = 5000 };

static const double SMOOTHING_MS = 3000;

/* No drift is this sudden. It is more likely the receiver's fault, and must not be corrected. */
static const double JUMP_M = 5;

void own_datum_init(struct own_datum *datum)
{
    *datum = (struct own_datum){ .altitude_m = NAN, .take_off_m = NAN };
}

/* On the pad the barometer does not count, because arming will zero it. In flight the two messages
 * have different ages, which matters in a climb. */
static double measure_m(const struct own_datum *datum, const struct autopilot *autopilot)
{
    const struct flight_state *state = &autopilot->state;
    int64_t gps_age_ms = autopilot_message_age_ms(autopilot, MAVLINK_GPS_RAW_INT);
    int64_t height_age_ms = autopilot_message_age_ms(autopilot, MAVLINK_GLOBAL_POSITION_INT);

    if (gps_age_ms > FRESH_GPS_MS || height_age_ms > FRESH_GPS_MS) {
        return NAN;
    }
    if (!datum->has_lifted) {
        return state->gps.altitude_m - autopilot->pad_height_m;
    }
    return state->gps.altitude_m - autopilot_position(autopilot).height_m -
           state->down_m_s * (double)(gps_age_ms - height_age_ms) / 1000;
}

void own_datum_sample(struct own_datum *datum, const struct autopilot *autopilot, bool is_poor,
                      int64_t now_ms)
{
    if (!autopilot_is_ready(autopilot)) {
        return;
    }
    if (datum->has_lifted && autopilot_is_landed(autopilot)) {
        own_datum_init(datum);
    }
    datum->has_lifted |= autopilot->state.armed && !autopilot_is_on_ground(autopilot);

    double sample_m = measure_m(datum, autopilot);
    if (is_poor || isnan(sample_m)) {
        return;
    }
    bool is_near = fabs(sample_m - datum->altitude_m) <= JUMP_M;
    if (is_near) {
        double weight = 1 - exp((double)(datum->sampled_ms - now_ms) / SMOOTHING_MS);
        datum->altitude_m += weight * (sample_m - datum->altitude_m);
    } else if (datum->has_lifted && !isnan(datum->altitude_m)) {
        datum->jumped_ms = datum->jumped_ms ? datum->jumped_ms : now_ms;
        return;
    } else {
        datum->altitude_m = sample_m;
    }
    if (!datum->has_lifted || isnan(datum->take_off_m)) {
        datum->take_off_m = datum->altitude_m;
    }
    datum->sampled_ms = now_ms;
    datum->jumped_ms = 0;
}

bool own_datum_is_known(const struct own_datum *datum, int64_t now_ms)
{
    return !isnan(datum->altitude_m) && now_ms - datum->sampled_ms < KNOWN_FOR_MS;
}

bool own_datum_has_jumped(const struct own_datum *datum, int64_t now_ms)
{
    return datum->jumped_ms && now_ms - datum->jumped_ms >= LASTING_JUMP_MS;
}
