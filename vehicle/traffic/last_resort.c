#include "vehicle/traffic/last_resort.h"

#include "core/base/log.h"
#include "core/flight/heights.h"
#include "core/flight/performance.h"
#include "vehicle/radio/grounded.h"

enum {
    RETURN_AFTER_MS = FLEET_RETURN_AFTER_S * 1000,
    LAND_AFTER_MS = FLEET_LAND_AFTER_S * 1000,
    RESTARTED_AFTER_MS = FLEET_RESTARTED_WAIT_S * 1000,
    REVIEW_PERIOD_MS = 500,
};

/* A vehicle that the others still hear may wait out a whole return. */
enum { LONGEST_HEARD_WAIT_MS = 240000 };

static const double ARRIVED_M = 1.5;
static const double SPARE_S = 30; /* for wind, low ground and the gauge's error */

void last_resort_init(struct last_resort *resort, struct autopilot *autopilot,
                      const struct geofence *geofence, const struct neighbours *neighbours,
                      const struct acknowledgements *acks)
{
    *resort =
        (struct last_resort){ autopilot, geofence, neighbours, acks, .claim.head = GEO_NOWHERE };
}

static int64_t now_of(const struct last_resort *resort)
{
    return resort->neighbours->clock->now_ms;
}

static const struct vehicle_config *config_of(const struct last_resort *resort)
{
    return resort->neighbours->config;
}

static bool has_return(const struct last_resort *resort)
{
    return heights_has_return(&config_of(resort)->limits, config_of(resort)->id);
}

static bool is_heard(const struct last_resort *resort)
{
    return acknowledgements_missing_ms(resort->acks, false) < ACKNOWLEDGEMENTS_TIMEOUT_MS;
}

/* After a restart in the air, the vehicle knows nothing of the others until it has been heard. */
static bool knows_fleet(const struct last_resort *resort)
{
    return resort->acks->unbroken_since_ms && geo_is_fix(resort->claim.head) &&
           geo_is_fix(resort->autopilot->home);
}

static bool is_above_shared_heights(const struct last_resort *resort)
{
    const struct flight_limits *limits = &config_of(resort)->limits;

    return autopilot_position(resort->autopilot).height_m >
           heights_top_m(limits) + (double)limits->layer_spacing_m / 2;
}

static double return_s(const struct last_resort *resort)
{
    const struct flight_model model = { FLIGHT_CRUISE_M_S,
                                        config_return_height_m(config_of(resort)),
                                        resort->autopilot->home, .router = resort->geofence->router,
                                        .pad_height_m = config_level_of_pad_m(config_of(resort)) };
    struct mesh_position here = autopilot_position(resort->autopilot);

    return flight_home_s(&model, (struct flight_place){ here.point, here.height_m });
}

static double landing_in_place_s(const struct last_resort *resort)
{
    struct mesh_position here = autopilot_position(resort->autopilot);
    double ground_m = config_ground_near(config_of(resort), here.point, 0, here.height_m).low_m;
    const struct flight_model model = { FLIGHT_CRUISE_M_S, here.height_m, .pad = here.point,
                                        .pad_height_m = ground_m };

    return flight_home_s(&model, (struct flight_place){ here.point, here.height_m }) +
           config_valley_landing_s(config_of(resort), ground_m);
}

bool last_resort_needs_all_charge(const struct last_resort *resort)
{
    const struct gauge *gauge = &resort->autopilot->gauge;
    double down_s = resort->must_land ? landing_in_place_s(resort) : return_s(resort);

    return isfinite(down_s) &&
           gauge_level_pct(gauge) < config_of(resort)->limits.reserve_pct +
                                        gauge_drain_pct_s(gauge) * (down_s + SPARE_S);
}

/* Separation matters more than the reserve, so a wait may cost half of the reserve. */
static bool can_wait(const struct last_resort *resort)
{
    const struct autopilot *autopilot = resort->autopilot;
    double home_pct = gauge_drain_pct_s(&autopilot->gauge) * return_s(resort);
    double reserve_pct = config_of(resort)->limits.reserve_pct;

    /* With no route home, the autopilot finds its own way, at a cost that is unknown. */
    return gauge_level_pct(&autopilot->gauge) >=
           (isfinite(home_pct) ? fmax(reserve_pct, reserve_pct / 2 + home_pct) : reserve_pct);
}

static bool is_taken(const struct last_resort *resort, struct geo_point place)
{
    struct grounded grounded;

    grounded_gather(&grounded, resort->neighbours, place, resort->landed_ms);
    return grounded.is_in_the_way;
}

static bool can_land_at_head(const struct last_resort *resort)
{
    const struct plane plane = plane_at(resort->claim.head);
    struct landing_spots spots;

    landing_spots_gather(&spots, resort->neighbours, &plane);
    return landing_spots_is_free(&spots, TRAFFIC_HERE) && !is_taken(resort, resort->claim.head) &&
           zones_edge_distance_m(&resort->geofence->zones, resort->claim.head, 0) >=
               ZONE_MARGIN_M / 2.0;
}

static struct return_plan make_plan(const struct last_resort *resort, struct geo_point from)
{
    const struct autopilot *autopilot = resort->autopilot;
    const struct mesh_traffic traffic = { .claim = resort->claim, .pad = autopilot->home };
    const struct return_path own =
        return_path_of(resort->geofence, config_of(resort)->id, from, &traffic);
    struct return_plan plan =
        return_plan_make(resort->geofence, resort->neighbours, &own, resort->acks->latest_ms);

    plan.needs_timetable &= !own.is_over_pad;
    return plan;
}

/* Only this program can move aside from a taken pad, so the autopilot must not return to one. */
static void choose_failsafes(struct last_resort *resort)
{
    struct return_plan plan = { 0 };

    if (return_plan_is_needed(resort->geofence, resort->neighbours)) {
        plan = make_plan(resort, resort->autopilot->state.place);
    }
    bool lands = (plan.meets_silent || is_taken(resort, resort->autopilot->home)) &&
                 can_land_at_head(resort);

    resort->must_land = lands && plan.is_blocked;
    autopilot_choose_failsafes(resort->autopilot, lands);
}

void last_resort_review(struct last_resort *resort, const struct claims *claims,
                        enum control control)
{
    struct autopilot *autopilot = resort->autopilot;

    if (control != CONTROL_RETURNING) {
        resort->stage = LAST_RESORT_UNUSED;
    }
    if (autopilot_is_landed(autopilot)) {
        resort->landed_ms = now_of(resort);
    }
    if (claims->is_holding || !autopilot->state.armed) {
        resort->claim = claims->is_holding ? claims->held : (struct claim){ .head = GEO_NOWHERE };
    }
    if (!has_return(resort)) {
        resort->must_land = true;
    } else if (autopilot_is_landed(autopilot) || control == CONTROL_PILOT ||
               autopilot->mode == FLIGHT_MODE_RETURN) {
        resort->must_land = false;
        autopilot_choose_failsafes(autopilot, false);
    } else if (control == CONTROL_OURS && !knows_fleet(resort)) {
        resort->must_land = autopilot_failsafes_land(autopilot); /* as the last run chose */
    } else if (control == CONTROL_OURS &&
               now_of(resort) - resort->reviewed_ms >= REVIEW_PERIOD_MS) {
        resort->reviewed_ms = now_of(resort);
        choose_failsafes(resort);
    }
}

/* A program that starts above the shared heights was restarted in the middle of a return. */
bool last_resort_is_due(const struct last_resort *resort, bool is_only_vehicle)
{
    int64_t limit_ms = resort->must_land ? LAND_AFTER_MS : RETURN_AFTER_MS;

    return acknowledgements_missing_ms(resort->acks, is_only_vehicle) >=
               (resort->acks->unbroken_since_ms ? limit_ms : RESTARTED_AFTER_MS) ||
           (!geo_is_fix(resort->claim.head) && is_above_shared_heights(resort) &&
            geo_is_fix(resort->autopilot->state.place));
}

static void enter(struct last_resort *resort, enum last_resort_stage stage)
{
    resort->stage = stage;
    if (stage != LAST_RESORT_WAITING) {
        autopilot_choose_failsafes(resort->autopilot, stage == LAST_RESORT_LANDING_IN_PLACE);
    }
    if (stage == LAST_RESORT_LANDING_IN_PLACE) {
        log_warning("it has no safe return: landing in place");
    }
}

/* The others keep to the timetable only with a vehicle that starts on time. So a vehicle that
 * nobody hears cannot start late, when an earlier return has ended. */
static void decide(struct last_resort *resort)
{
    bool is_late = acknowledgements_missing_ms(resort->acks, false) >=
                   RETURN_AFTER_MS + HEIGHTS_TIMETABLE_SKEW_S * 1000 / 2;

    resort->place = resort->autopilot->state.place;
    resort->plan = make_plan(resort, resort->place);
    resort->lost_ms = now_of(resort) - RETURN_AFTER_MS;

    bool is_blocked = resort->plan.is_blocked || (is_late && resort->must_land);
    if (is_blocked && is_heard(resort) && can_wait(resort) &&
        now_of(resort) < resort->waits_until_ms) {
        enter(resort, LAST_RESORT_WAITING);
        autopilot_choose_failsafes(resort->autopilot, can_land_at_head(resort));
    } else if (is_blocked && can_land_at_head(resort)) {
        enter(resort, LAST_RESORT_LANDING_IN_PLACE);
    } else {
        enter(resort,
              resort->plan.needs_timetable ? LAST_RESORT_CLIMBING : LAST_RESORT_LEFT_TO_AUTOPILOT);
    }
}

static void begin(struct last_resort *resort)
{
    resort->height_m = autopilot_position(resort->autopilot).height_m;
    resort->waits_until_ms = now_of(resort) + LONGEST_HEARD_WAIT_MS;
    if (has_return(resort) && knows_fleet(resort)) {
        decide(resort);
    } else {
        enter(resort,
              resort->must_land ? LAST_RESORT_LANDING_IN_PLACE : LAST_RESORT_LEFT_TO_AUTOPILOT);
    }
}

static void fly_to(struct last_resort *resort, struct geo_point place, double height_m)
{
    autopilot_request_mode_if_idle(resort->autopilot, FLIGHT_MODE_GUIDED);
    autopilot_send_position(resort->autopilot, place, height_m);
}

static bool is_time_for(const struct last_resort *resort, double after_s)
{
    return (double)(now_of(resort) - resort->lost_ms) >= 1000 * after_s || !can_wait(resort);
}

/* The head of the claim is the place that was checked, and that the others know. */
static void land_in_place(struct last_resort *resort)
{
    struct autopilot *autopilot = resort->autopilot;
    struct mesh_position here = autopilot_position(autopilot);

    if (autopilot->mode != FLIGHT_MODE_LAND && !autopilot_is_on_ground(autopilot) &&
        autopilot_has_fresh_position(autopilot) &&
        geo_distance_m(here.point, resort->claim.head) > ARRIVED_M) {
        fly_to(resort, resort->claim.head, resort->height_m);
    } else {
        autopilot_request_mode_if_idle(autopilot, FLIGHT_MODE_LAND);
    }
}

/* The timetable allows for the slowest crossing. If the others are heard again, they may show that
 * nobody can pass the pad any more. */
static bool is_pad_known_to_be_clear(struct last_resort *resort)
{
    if (resort->stage != LAST_RESORT_OVER_PAD ||
        now_of(resort) - resort->reviewed_ms < REVIEW_PERIOD_MS) {
        return false;
    }
    resort->reviewed_ms = now_of(resort);
    return make_plan(resort, resort->place).descend_after_s == 0;
}

static void advance_stage(struct last_resort *resort)
{
    const struct autopilot *autopilot = resort->autopilot;
    struct mesh_position here = autopilot_position(autopilot);
    double return_m = config_return_height_m(config_of(resort));
    bool is_in_timetable =
        resort->stage >= LAST_RESORT_CLIMBING && resort->stage <= LAST_RESORT_OVER_PAD;

    if (resort->stage == LAST_RESORT_UNUSED) {
        begin(resort);
    } else if (resort->stage == LAST_RESORT_WAITING &&
               now_of(resort) - resort->reviewed_ms >= REVIEW_PERIOD_MS) {
        resort->reviewed_ms = now_of(resort);
        decide(resort);
    } else if ((autopilot->mode == FLIGHT_MODE_RETURN && !autopilot->mode_is_ours) ||
               (is_in_timetable && !autopilot_is_ready(autopilot)) ||
               (resort->stage > LAST_RESORT_CLIMBING && is_in_timetable &&
                is_time_for(resort, resort->plan.descend_after_s)) ||
               is_pad_known_to_be_clear(resort)) {
        enter(resort, LAST_RESORT_LEFT_TO_AUTOPILOT);
    } else if (resort->stage == LAST_RESORT_CLIMBING && here.height_m > return_m - 1 &&
               is_time_for(resort, resort->plan.cross_after_s)) {
        enter(resort, LAST_RESORT_CROSSING);
    } else if (resort->stage == LAST_RESORT_CROSSING &&
               geo_distance_m(here.point, autopilot->home) < TRAFFIC_OVER_PAD_M) {
        enter(resort, LAST_RESORT_OVER_PAD);
    }
}

void last_resort_fly(struct last_resort *resort)
{
    struct autopilot *autopilot = resort->autopilot;
    double return_m = config_return_height_m(config_of(resort));

    advance_stage(resort);
    switch (resort->stage) {
    case LAST_RESORT_WAITING:
        fly_to(resort, resort->claim.head, resort->height_m);
        break;
    case LAST_RESORT_CLIMBING:
        fly_to(resort, resort->claim.head, return_m);
        break;
    case LAST_RESORT_OVER_PAD:
        fly_to(resort, autopilot->home, return_m);
        break;
    case LAST_RESORT_LANDING_IN_PLACE:
        land_in_place(resort);
        break;
    default:
        autopilot_request_mode_if_idle(autopilot, FLIGHT_MODE_RETURN);
    }
}
