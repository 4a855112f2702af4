#include "tests/support/hazards/altimeters.h"

#include <inttypes.h>
#include <math.h>

#include "core/config/margins.h"

enum { RANDOM_STREAM = 0x616c7469, WHOLE_FLEET = 0 };

/* Each choice is a function of the seed, the vehicle and one of these. A wave uses three. */
enum choice {
    PERFECT,
    COLD,
    MISPLACED,
    MISPLACED_BY,
    CORRECTED_AFTER,
    RUNAWAY,
    RUNAWAY_AFTER,
    RUNAWAY_RATE,
    FIELD,
    WARM_UP,
    WARM_UP_TIME,
    GPS_BIAS,
    GPS_WAVE,
    BAROMETER_WAVE = GPS_WAVE + 3,
    UNUSUAL_AIR = BAROMETER_WAVE + 3,
    AIR_SCALE,
};

static double between(const struct altimeters *altimeters, uint32_t id, int choice, double least,
                      double most)
{
    return least + (most - least) * random_at(altimeters->seed, id, choice);
}

static double seconds_in(const struct fleet *fleet)
{
    return (double)(fleet->now_ms - FLEET_START_MS) / 1000;
}

/* Its period is one to three times the shortest. */
static double wave_m(const struct altimeters *altimeters, uint32_t id, int choice, double most_m,
                     double shortest_s)
{
    double turns = seconds_in(altimeters->fleet) /
                       between(altimeters, id, choice, shortest_s, 3 * shortest_s) +
                   between(altimeters, id, choice + 1, 0, 1);

    return between(altimeters, id, choice + 2, most_m / 3, most_m) * sin(2 * M_PI * turns);
}

/* Returns a vehicle's id for one seed in `rarity`, and otherwise 0. */
static uint32_t sometimes_pick(const struct altimeters *altimeters, int choice, size_t count,
                               double rarity)
{
    uint32_t id = 1 + (uint32_t)between(altimeters, WHOLE_FLEET, choice, 0, rarity * (double)count);

    return id <= count ? id : 0;
}

/* A fleet that hears no witness can still launch a misplaced vehicle, so that vehicle is never so
 * much too low that it would hit the ground. */
struct altimeters altimeters_choose(uint64_t seed, struct aircraft_config *aircraft, size_t count)
{
    struct altimeters altimeters = { .seed = seed ^ RANDOM_STREAM };

    altimeters.are_perfect = between(&altimeters, WHOLE_FLEET, PERFECT, 0, 6) < 1;
    if (altimeters.are_perfect) {
        return altimeters;
    }
    altimeters.start_cold = between(&altimeters, WHOLE_FLEET, COLD, 0, 8) < 1;
    altimeters.runaway_id = sometimes_pick(&altimeters, RUNAWAY, count, 3);
    altimeters.misplaced_id = count > 1 ? sometimes_pick(&altimeters, MISPLACED, count, 5) : 0;
    for (uint32_t id = 1; id <= count; id++) {
        aircraft[id - 1].is_cold = altimeters.start_cold;
        if (id == altimeters.misplaced_id) {
            aircraft[id - 1].pad_height_error_m = between(&altimeters, id, MISPLACED_BY, -12, 4);
        }
    }
    return altimeters;
}

/* The field is level or lower. Higher ground would need a keep-out area. */
void altimeters_start(struct altimeters *altimeters, struct fleet *fleet)
{
    altimeters->fleet = fleet;
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        double field_m = fmin(between(altimeters, aircraft->id, FIELD, -14, 6), 0);
        copter_set_field_height(aircraft->copter, altimeters->are_perfect ? 0 : field_m);
    }
}

/* Nothing can notice a drift on an aircraft that has lost its computer, its GPS or its radio, or
 * correct a drift under a pilot. So the drift pauses while any of those faults lasts. */
static void run_away(struct altimeters *altimeters, const struct aircraft *aircraft)
{
    const struct fleet *fleet = altimeters->fleet;
    uint32_t id = aircraft->id;
    double rate_m_s = between(altimeters, id, RUNAWAY_RATE, -0.1, 0.1);
    bool is_flying = aircraft->truth.landed_state != MAV_LANDED_STATE_ON_GROUND;

    if (!altimeters->runaway_began_ms) {
        bool is_due = seconds_in(fleet) > between(altimeters, id, RUNAWAY_AFTER, 20, 150);
        altimeters->runaway_began_ms = is_due && is_flying ? fleet->now_ms : 0;
    } else if (!is_flying || aircraft->booted_ms > altimeters->runaway_began_ms) {
        altimeters->runaway_began_ms = -1; /* for good */
    } else if (!aircraft->has_lost_computer && !aircraft->is_piloted &&
               !copter_sensor_faults(aircraft->copter)->gps_is_out &&
               !fleet->channel.antennas[id].is_deaf) {
        altimeters->runaway_m += copysign(fmax(fabs(rate_m_s), 0.04), rate_m_s);
    }
}

/* The correction lags in a climb, for which the narrowest spacing has little room. */
static double scale_error(const struct altimeters *altimeters)
{
    double most =
        altimeters->fleet->config.limits.layer_spacing_m < FLEET_LAYER_SPACING_M ? 0.02 : 0.08;

    return between(altimeters, WHOLE_FLEET, UNUSUAL_AIR, 0, 4) < 1
               ? between(altimeters, WHOLE_FLEET, AIR_SCALE, -most, most)
               : 0;
}

static void set_errors(const struct altimeters *altimeters, const struct aircraft *aircraft)
{
    const struct fleet *fleet = altimeters->fleet;
    struct sensor_faults *faults = copter_sensor_faults(aircraft->copter);
    double own_m = MARGIN_OWN_ALTITUDE_ERROR_M(fleet->config.limits.layer_spacing_m);
    uint32_t id = aircraft->id;
    double warmed = 1 - exp(-seconds_in(fleet) / between(altimeters, id, WARM_UP_TIME, 40, 120));

    faults->own_gps_error_m.up = wave_m(altimeters, id, GPS_WAVE, own_m, 300);
    faults->shared_gps_error_m.up =
        between(altimeters, WHOLE_FLEET, GPS_BIAS, -6, 6) +
        wave_m(altimeters, WHOLE_FLEET, GPS_WAVE, MARGIN_ALTITUDE_WANDER_M / 2 - own_m, 600);
    faults->barometer_scale_error = scale_error(altimeters);
    faults->barometer_error_m =
        wave_m(altimeters, WHOLE_FLEET, BAROMETER_WAVE, 3, 7200) +
        wave_m(altimeters, id, BAROMETER_WAVE, own_m * 3 / 4, 1200) +
        (altimeters->start_cold ? warmed * between(altimeters, id, WARM_UP, -10, 10) : 0) +
        (id == altimeters->runaway_id ? altimeters->runaway_m : 0);
}

static void correct_pad_height(const struct altimeters *altimeters, struct aircraft *aircraft)
{
    if (!aircraft->truth.armed && aircraft->vehicle &&
        seconds_in(altimeters->fleet) >
            between(altimeters, aircraft->id, CORRECTED_AFTER, 100, 400)) {
        aircraft->config.pad_height_error_m = 0;
        aircraft_boot(aircraft);
    }
}

/* A place counts as level if the barometer said so at touchdown, to within 2 m. The last status
 * before touchdown may be from 2 m higher. A landing within 5 m of the take-off counts as one on
 * the pad, so the edge of the simulated pad is not judged. */
static void judge(struct altimeters *altimeters, const struct aircraft *aircraft)
{
    double drift_m = aircraft->truth.height_m - copter_believed_height_m(aircraft->copter);
    double *landing_drift_m = &altimeters->landing_drift_m[aircraft->id];
    double rise_m = aircraft->truth.altitude_m - aircraft->truth.height_m - FLEET_DATUM_M -
                    aircraft->config.pad_height_m;

    if (!aircraft->truth.armed) {
        *landing_drift_m = fmax(*landing_drift_m, altimeters->flight_drift_m[aircraft->id]);
    } else {
        altimeters->flight_drift_m[aircraft->id] = fabs(drift_m);
    }
    if (!aircraft->truth.armed || aircraft->is_piloted) {
        return;
    }
    if (fabs(drift_m) > MARGIN_HEIGHT_ERROR_M) {
        fleet_fail(altimeters->fleet, "vehicle %" PRIu32 " is %.1f m from the height that it holds",
                   aircraft->id, drift_m);
    }
    if (fabs(rise_m) > 4 + *landing_drift_m &&
        aircraft->truth.landed_state == MAV_LANDED_STATE_TAKEOFF &&
        geo_distance_m(aircraft->truth.place, aircraft->pad) > 20) {
        fleet_fail(altimeters->fleet, "vehicle %" PRIu32 " took off %.1f m above its pad's level",
                   aircraft->id, rise_m);
    }
}

void altimeters_tend(struct altimeters *altimeters)
{
    if (altimeters->are_perfect) {
        return;
    }
    FOR_EACH_AIRCRAFT (aircraft, altimeters->fleet) {
        if (aircraft->id == altimeters->runaway_id) {
            run_away(altimeters, aircraft);
        }
        if (aircraft->config.pad_height_error_m != 0) {
            correct_pad_height(altimeters, aircraft);
        }
        set_errors(altimeters, aircraft);
        judge(altimeters, aircraft);
    }
}
