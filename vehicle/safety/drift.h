/* Follows an aircraft whose autopilot has lost its position. Such an aircraft flies level, so it
 * coasts on and then drifts with the wind, while the position that it reports may stand still.
 *
 * The wind is taken from how the aircraft leant when it last held its place. The path is corrected
 * by the satellite receiver's own positions, for as long as those are good. */
#pragma once

#include "core/mavlink/flight_state.h"
#include "core/mesh/descent.h"

struct drift_sample {
    int64_t time_ms;
    struct geo_point place;
    struct geo_offset velocity_m_s;
};

/* Zeroed, it knows nothing. */
struct drift {
    bool knows_wind;
    struct geo_offset wind_m_s;
    int64_t moved_ms; /* when the aircraft was last not holding its place */
    int64_t stepped_ms;

    /* The estimate goes wrong before the autopilot says so. Only the older sample has been followed
     * by a sound report from the estimator. */
    struct drift_sample newer;
    struct drift_sample older;

    bool is_adrift;
    struct drift_sample path;
    struct geo_point fix; /* the receiver's position that last corrected the path */
    int64_t fixed_ms;
    double error_m;
};

/* Call one of these at every step, according to whether the autopilot holds a good position.
 * `report_age_ms` is the age of the estimator's latest report. */
void drift_note_good_position(struct drift *drift, const struct flight_state *state,
                              int64_t report_age_ms, int64_t now_ms);
void drift_follow(struct drift *drift, const struct flight_state *state, int64_t now_ms);

/* Call after drift_follow. */
struct mesh_descent drift_describe(const struct drift *drift);
