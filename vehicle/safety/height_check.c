#include "vehicle/safety/height_check.h"

#include <math.h>

#include "core/config/margins.h"

enum { CHECK_PERIOD_MS = 500, FRESH_BEACON_MS = 5000, LASTING_DISAGREEMENT_MS = 5000 };

/* A vehicle that hears nobody keeps its last band for long enough to get home. */
enum { BAND_KEPT_MS = 120000 };

/* This outruns the fastest drift that the margins allow for, but moves the aircraft gently. */
static const double TRIM_M_S = 0.3;

/* A receiver's stated accuracy includes the error that it shares with the other receivers. */
static const double STATED_PER_OWN_ERROR = 1.5;

/* In flight it may be this much worse than at the launch, and worse still for a short time. */
static const double IN_FLIGHT_PER_LAUNCH = 1.5;
enum { POOR_ALTITUDE_MS = 20000 };

static const char DISAGREES[] =
    "its height disagreed with the other vehicles', and it returned: check its barometer and GPS";
static const char DRIFTED[] =
    "its barometer drifted from its GPS altitude, and it returned: check its barometer and GPS";
static const char JUMPED[] =
    "its barometer or its GPS altitude jumped, and it returned: check its barometer and GPS";
static const char UNCHECKED[] =
    "its GPS altitude became too poor to check its height, and it returned: check its GPS";

void height_check_init(struct height_check *check, const struct vehicle_config *config,
                       const struct vehicle_clock *clock, struct autopilot *autopilot)
{
    *check = (struct height_check){ .config = config, .clock = clock, .autopilot = autopilot };
    own_datum_init(&check->own);
}

void height_check_hear_status(struct height_check *check, const struct mesh_status *status)
{
    datum_hear(&check->table, status, check->clock->now_ms);
}

void height_check_hear_beacon(struct height_check *check, const struct mesh_beacon *beacon)
{
    check->ground_band = beacon->datum_band;
    check->heard_by_ground = beacon->heard_vehicles;
    check->beacon_ms = check->clock->now_ms;
}

static uint64_t flying_neighbours(const struct height_check *check, enum datum_purpose purpose)
{
    return datum_flying_vehicles(&check->table, purpose, check->clock->now_ms) &
           ~(UINT64_C(1) << check->config->id);
}

static struct datum_band band_on_board(const struct height_check *check, enum datum_purpose purpose)
{
    return datum_find_band(&check->table, &check->config->limits, purpose, check->clock->now_ms);
}

/* The ground's band is the better, because every vehicle gets the same band, whoever it hears. It
 * is no use if it leaves out a vehicle that is flying nearby. */
static void choose_band(struct height_check *check)
{
    int64_t now_ms = check->clock->now_ms;
    uint64_t flying = datum_flying_vehicles(&check->table, DATUM_FOR_FLIGHT, now_ms);
    struct datum_band band = check->ground_band;

    if (!band.vote_count || now_ms - check->beacon_ms >= FRESH_BEACON_MS ||
        flying & ~check->heard_by_ground) {
        band = band_on_board(check, DATUM_FOR_FLIGHT);
    }
    if (band.vote_count > 1) {
        check->band = band;
        check->band_ms = now_ms;
    } else if (autopilot_is_landed(check->autopilot)) {
        check->band = band;
        check->band_ms = now_ms - BAND_KEPT_MS;
    } else if (now_ms - check->band_ms >= BAND_KEPT_MS) {
        check->band = (struct datum_band){ 0 };
    }
}

/* Returns 1 if the vehicle is higher than it believes and should be brought down, or -1, or 0.
 *
 * Without a majority, a vehicle with a sound barometer is outside the band too. It gives way only
 * while its own GPS leaves it in doubt. */
static double trim_direction(const struct height_check *check, double excess_m, double drift_m)
{
    double direction = copysign(1, excess_m ? excess_m : drift_m);

    if (excess_m) {
        return direction * drift_m > -MARGIN_ALTITUDE_WANDER_M ? direction : 0;
    }
    bool nears_others = !check->band.vote_count ||
                        direction * (check->own.altitude_m - datum_middle_m(&check->band)) > 0;
    return fabs(drift_m) > MARGIN_LONE_DRIFT_M && nears_others ? direction : 0;
}

static struct climb_sample sample_climb(const struct height_check *check)
{
    const struct flight_state *state = &check->autopilot->state;

    return (struct climb_sample){ check->own.altitude_m, state->height_m, state->down_m_s,
                                  check->clock->now_ms };
}

static void check_flight(struct height_check *check, enum control control)
{
    const double step_m = TRIM_M_S * CHECK_PERIOD_MS / 1000;
    bool may_trim = control != CONTROL_PILOT && !autopilot_is_on_ground(check->autopilot);
    double excess_m = datum_excess_m(&check->band, check->own.altitude_m);
    double drift_m = check->own.altitude_m - check->own.take_off_m;
    double trim_m = step_m * trim_direction(check, excess_m, drift_m);

    if (excess_m) {
        check->fault = DISAGREES;
    } else if (fabs(drift_m) > MARGIN_LONE_DRIFT_M) {
        check->fault = DRIFTED;
    }
    if (may_trim && !check->fault) {
        trim_m = climb_trim_step(&check->climb, sample_climb(check), step_m);
    } else {
        climb_trim_rest(&check->climb, sample_climb(check));
    }
    if (may_trim && trim_m) {
        autopilot_trim_height(check->autopilot, trim_m);
    }
}

double height_check_launch_accuracy_m(const struct height_check *check)
{
    return STATED_PER_OWN_ERROR *
           MARGIN_OWN_ALTITUDE_ERROR_M(check->config->limits.layer_spacing_m);
}

/* A poor altitude would move this vehicle out of its layer, or send a sound neighbour home. A
 * receiver that states no accuracy is judged by the rest of its fix. */
static bool is_altitude_poor(const struct height_check *check)
{
    const struct autopilot *autopilot = check->autopilot;
    double stated_m = autopilot->state.gps.vertical_accuracy_m;
    double needed_m =
        (autopilot->state.armed ? IN_FLIGHT_PER_LAUNCH : 1) * height_check_launch_accuracy_m(check);

    return isnan(stated_m) ? autopilot_doubts_position(autopilot) : stated_m > needed_m;
}

/* The ground checks the parked vehicles against each other. This check is for a ground that has
 * restarted, and has not heard a vehicle that is in the air. */
static void check_pad(struct height_check *check)
{
    struct datum_band band = { 0 };

    if (flying_neighbours(check, DATUM_FOR_LAUNCH)) {
        band = band_on_board(check, DATUM_FOR_LAUNCH);
    }
    check->disagrees_with_flying = datum_excess_m(&band, check->own.altitude_m) != 0;
}

void height_check_tend(struct height_check *check, enum control control)
{
    const struct autopilot *autopilot = check->autopilot;
    int64_t now_ms = check->clock->now_ms;
    bool is_landed = autopilot_is_landed(autopilot);

    check->fault = is_landed ? NULL : check->fault;
    if (now_ms < check->next_check_ms || !autopilot_is_ready(autopilot)) {
        return;
    }
    check->next_check_ms = now_ms + CHECK_PERIOD_MS;
    warm_up_sample(&check->warm_up, &autopilot->state);
    bool is_poor = is_altitude_poor(check);
    own_datum_sample(&check->own, autopilot, is_poor, now_ms);
    if (!is_poor || is_landed || !check->accurate_ms) {
        check->accurate_ms = now_ms;
    }
    if (own_datum_has_jumped(&check->own, now_ms)) {
        check->fault = JUMPED;
    } else if (!check->fault && now_ms - check->accurate_ms >= POOR_ALTITUDE_MS) {
        check->fault = UNCHECKED;
    }
    if (!own_datum_is_known(&check->own, now_ms)) {
        return;
    }
    struct mesh_status own = { .vehicle_id = check->config->id,
                               .landed = is_landed,
                               .has_datum = true,
                               .datum_altitude_m = check->own.altitude_m };
    datum_hear(&check->table, &own, now_ms);
    choose_band(check);
    if (!check->near_band_ms ||
        fabs(datum_excess_m(&check->band, check->own.altitude_m)) <= MARGIN_REACTION_DRIFT_M) {
        check->near_band_ms = now_ms;
    }
    if (is_landed) {
        check_pad(check);
    }
    if (check->own.has_lifted) {
        check_flight(check, control);
    } else {
        climb_trim_rest(&check->climb, sample_climb(check));
    }
}

enum hindrance height_check_hindrance(const struct height_check *check)
{
    if (!own_datum_is_known(&check->own, check->clock->now_ms) || is_altitude_poor(check)) {
        return HINDRANCE_POOR_ALTITUDE;
    }
    if (!check->warm_up.is_over) {
        return HINDRANCE_WARMING_UP;
    }
    return check->disagrees_with_flying ? HINDRANCE_OTHER_HEIGHTS : HINDRANCE_NONE;
}

/* The others keep a margin above a parked vehicle that covers an ordinary disagreement. Beyond
 * that, the vehicle reports the height at which they would find it. A passing glitch must not do
 * so, because the ground gives up every point that is too low for that height. */
static double parked_height_m(const struct height_check *check)
{
    double rise_m = check->own.altitude_m - datum_middle_m(&check->band);
    bool is_far_out = check->clock->now_ms - check->near_band_ms >= LASTING_DISAGREEMENT_MS &&
                      datum_excess_m(&check->band, check->own.altitude_m) != 0;

    return check->config->pad_height_m + (is_far_out ? rise_m : 0);
}

void height_check_describe(const struct height_check *check, struct mesh_status *status)
{
    bool is_from_before_landing = status->landed && check->own.has_lifted;

    status->has_datum =
        own_datum_is_known(&check->own, check->clock->now_ms) && !is_from_before_landing;
    status->datum_altitude_m = status->has_datum ? check->own.altitude_m : 0;
    if (status->landed) {
        status->has_pad_height = true;
        status->pad_height_m = check->config->pad_height_m;
        status->position.height_m = parked_height_m(check);
    }
}
