#include "vehicle/safety/drift.h"

#include <math.h>

static const double GRAVITY_M_S2 = 9.81;

/* Drag takes this long to remove about two thirds of a multicopter's speed through the air.
 * ArduPilot's EK3_DRAG_MCOEF, which is typically 0.1 to 0.2, is the inverse of this time. */
static const double COASTING_S = 5;

static const double STRONGEST_WIND_M_S = 10;
static const double HOLDING_M_S = 0.7;
static const double WIND_AVERAGE_S = 3;
static const double WORST_FIX_M = 5;

/* How fast the doubt about the path grows: a base, and a share of the wind's speed. The base covers
 * a lean that is wrong by about a degree. */
static const double SPREAD_M_S = 0.75;
static const double SPREAD_SHARE = 0.15;

/* The share of a velocity error that each new fix corrects, in the velocity and in the wind. */
static const double VELOCITY_GAIN = 0.6;
static const double WIND_GAIN = 0.4;

enum {
    SAMPLE_PERIOD_MS = 300,
    SAMPLE_LASTS_MS = 4000,
    SETTLING_MS = 3000,
    FIX_PERIOD_MS = 400,
    FIX_LASTS_MS = 1500
};

static struct geo_offset plus(struct geo_offset a, struct geo_offset b, double times)
{
    return (struct geo_offset){ a.north_m + times * b.north_m, a.east_m + times * b.east_m };
}

static double length_of(struct geo_offset offset)
{
    return hypot(offset.north_m, offset.east_m);
}

static struct geo_offset limited_wind(struct geo_offset wind_m_s)
{
    return plus((struct geo_offset){ 0 }, wind_m_s,
                STRONGEST_WIND_M_S / fmax(length_of(wind_m_s), STRONGEST_WIND_M_S));
}

/* An aircraft that holds its place leans into the wind. */
static struct geo_offset wind_from_lean(const struct flight_state *state)
{
    double backward_m_s = COASTING_S * GRAVITY_M_S2 * -tan(state->pitch_rad);
    double leftward_m_s = COASTING_S * GRAVITY_M_S2 * tan(state->roll_rad);
    double north = cos(state->yaw_rad);
    double east = sin(state->yaw_rad);

    return limited_wind((struct geo_offset){ -backward_m_s * north + leftward_m_s * east,
                                             -backward_m_s * east - leftward_m_s * north });
}

void drift_note_good_position(struct drift *drift, const struct flight_state *state,
                              int64_t report_age_ms, int64_t now_ms)
{
    const struct drift_sample sample = { now_ms,
                                         state->place,
                                         { state->north_m_s, state->east_m_s } };
    double share = fmin(1, (double)(now_ms - drift->stepped_ms) / 1000 / WIND_AVERAGE_S);

    if (length_of(sample.velocity_m_s) > HOLDING_M_S || !drift->stepped_ms ||
        state->landed_state == MAV_LANDED_STATE_ON_GROUND) {
        drift->moved_ms = now_ms;
    } else if (now_ms - drift->moved_ms >= SETTLING_MS) {
        struct geo_offset change = plus(wind_from_lean(state), drift->wind_m_s, -1);
        drift->wind_m_s = plus(drift->wind_m_s, change, drift->knows_wind ? share : 1);
        drift->knows_wind = true;
    }
    if (now_ms - drift->newer.time_ms - SAMPLE_PERIOD_MS >= report_age_ms) {
        drift->older = drift->newer;
        drift->newer = sample;
    }
    drift->stepped_ms = now_ms;
    drift->is_adrift = false;
}

static double spread_m_s(const struct drift *drift)
{
    bool has_fix = drift->path.time_ms - drift->fixed_ms < FIX_LASTS_MS;

    return drift->knows_wind || has_fix ? SPREAD_M_S + SPREAD_SHARE * length_of(drift->wind_m_s)
                                        : STRONGEST_WIND_M_S;
}

/* How far the aircraft's speed through the air will still carry it. */
static struct geo_offset coast_of(const struct drift *drift)
{
    return plus((struct geo_offset){ 0 }, plus(drift->path.velocity_m_s, drift->wind_m_s, -1),
                COASTING_S);
}

static void reckon(struct drift *drift, int64_t now_ms)
{
    struct drift_sample *path = &drift->path;
    double step_s = (double)(now_ms - path->time_ms) / 1000;
    double share = 1 - exp(-step_s / COASTING_S);
    struct geo_offset coast = coast_of(drift);
    struct geo_offset coasted = plus((struct geo_offset){ 0 }, coast, share);
    double short_s = now_ms - drift->fixed_ms < FIX_LASTS_MS ? 0 : DESCENT_WIND_SHORTFALL * step_s;

    path->place = geo_moved(path->place, plus(coasted, drift->wind_m_s, step_s - short_s));
    drift->error_m += short_s * length_of(drift->wind_m_s);
    path->velocity_m_s = plus(path->velocity_m_s, coast, -share / COASTING_S);
    path->time_ms = now_ms;
    drift->error_m += spread_m_s(drift) * step_s + SPREAD_SHARE * length_of(coasted);
}

static void correct(struct drift *drift, struct geo_point fix, int64_t now_ms)
{
    struct drift_sample *path = &drift->path;
    struct geo_offset miss = geo_between(path->place, fix);
    double step_s = (double)(now_ms - drift->fixed_ms) / 1000;

    if (now_ms - drift->fixed_ms < FIX_LASTS_MS) {
        path->velocity_m_s = plus(path->velocity_m_s, miss, VELOCITY_GAIN / step_s);
        drift->wind_m_s = limited_wind(plus(drift->wind_m_s, miss, WIND_GAIN / step_s));
    }
    path->place = drift->fix = fix;
    drift->fixed_ms = now_ms;
    drift->error_m = 0;
}

static void begin(struct drift *drift, const struct flight_state *state, int64_t now_ms)
{
    bool has_sample = now_ms - drift->older.time_ms < SAMPLE_LASTS_MS;

    /* After a restart in the air, nobody knows for how long the aircraft has drifted. */
    drift->path =
        has_sample ? drift->older : (struct drift_sample){ now_ms, .place = state->place };
    drift->error_m = has_sample ? 0 : STRONGEST_WIND_M_S * COASTING_S;
    drift->fix = state->gps.place;
    drift->fixed_ms = now_ms - FIX_LASTS_MS;
    drift->is_adrift = true;
}

void drift_follow(struct drift *drift, const struct flight_state *state, int64_t now_ms)
{
    const struct gps_state *gps = &state->gps;
    bool is_fix_good = gps->has_fix && !(gps->horizontal_accuracy_m > WORST_FIX_M);

    if (!drift->is_adrift) {
        begin(drift, state, now_ms);
    }
    reckon(drift, now_ms);

    /* A position that has not changed is taken as new only once a newer one must have come. */
    int64_t wait_ms =
        geo_is_same(gps->place, drift->fix) ? FIX_LASTS_MS - FIX_PERIOD_MS : FIX_PERIOD_MS;
    if (is_fix_good && now_ms - drift->fixed_ms >= wait_ms) {
        correct(drift, gps->place, now_ms);
    }
}

struct mesh_descent drift_describe(const struct drift *drift)
{
    return (struct mesh_descent){ DESCENT_ADRIFT,  drift->path.place, coast_of(drift),
                                  drift->wind_m_s, drift->error_m,    spread_m_s(drift) };
}
