#include "ground/dispatch/safety.h"

#include "core/flight/heights.h"
#include "core/flight/performance.h"
#include "ground/dispatch/descent_reports.h"
#include "ground/dispatch/service.h"
#include "ground/fleet/contact.h"

enum { DISOBEDIENT_MS = 20000, LANDING_RETRY_MS = 10000 };

void safety_recall_for_battery(const struct safety *safety, struct fleet_vehicle *vehicle)
{
    int64_t point_id = vehicle->work.point_id;
    double level_pct = battery_level_pct(safety->fleet->config, vehicle);

    if (isnan(level_pct)) {
        journal_vehicle(safety->journal, vehicle, "low_battery",
                        "goes home: its battery level is unknown.");
    } else {
        journal_vehicle(safety->journal, vehicle, "low_battery",
                        "goes home for a fresh battery, with %.0f%% left.", level_pct);
    }
    fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
    service_withdraw(vehicle); /* Somebody will walk up to it with a pack. */
    battery_note_recall(vehicle);
    if (vehicle->battery.is_spent_on_one_attempt) {
        active_missions_note_failed_attempt(
            safety->missions, vehicle->work.mission_id, point_id,
            "the vehicle used a whole battery without measuring a point.");
    }
}

static const char *describe_trouble(const struct fleet_vehicle *vehicle)
{
    if (!vehicle->contact.is_online) {
        return "has been silent";
    }
    if (vehicle->status.has_lost_position || vehicle->status.hindrance == HINDRANCE_POOR_FIX ||
        vehicle->status.hindrance == HINDRANCE_ESTIMATOR) {
        return "has had no good position";
    }
    if (!vehicle->status.ready) {
        return "has had no messages from its autopilot";
    }
    return fleet_vehicle_has_acknowledged_order(vehicle) ? "has not come to rest"
                                                         : "has not acknowledged its order";
}

/* An order to land in place is not sent until it has been stored. While it is held back, a recall
 * may replace it, because a recall needs no new clearance. */
static bool can_be_recalled(const struct fleet_vehicle *vehicle)
{
    enum duty duty = vehicle->work.duty;

    if (duty == DUTY_LANDING_IN_PLACE) {
        return !fleet_vehicle_is_order_stored(vehicle) &&
               !fleet_vehicle_has_acknowledged_order(vehicle);
    }
    return duty != DUTY_PARKED && duty != DUTY_RECALLED;
}

static void report_override(const struct safety *safety, const struct fleet_vehicle *vehicle)
{
    struct journal *journal = safety->journal;

    if (vehicle->status.mode == MODE_MANUAL) {
        journal_vehicle(journal, vehicle, "taken_over", "has been taken over by a pilot.");
    } else if (vehicle->work.duty == DUTY_SWARM) {
        journal_vehicle(journal, vehicle, "failsafe", "has left the swarm, and is coming down.");
    } else {
        journal_vehicle(journal, vehicle, "failsafe", "is coming down on a failsafe.");
    }
}

void safety_check_override(const struct safety *safety, struct fleet_vehicle *vehicle)
{
    if (!vehicle->contact.is_online || !vehicle->status.is_overridden) {
        return;
    }
    service_withdraw(vehicle);
    if (can_be_recalled(vehicle)) {
        report_override(safety, vehicle);
        fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
    }
}

bool safety_detect_lost_contact(const struct safety *safety, struct fleet_vehicle *vehicle)
{
    if (!contact_drop_if_silent(safety->fleet, vehicle)) {
        return false;
    }
    descent_reports_note_silence(safety->journal, vehicle);
    if (vehicle->work.duty == DUTY_SWARM) {
        journal_vehicle(safety->journal, vehicle, "out_of_contact",
                        "is out of contact. If the swarm cannot hear it either, other vehicles "
                        "take its points.");
        fleet_vehicle_set_swarm_point(vehicle, 0);
    }
    return true;
}

/* A silent swarm vehicle is left to fly on, because it may be the ground that is cut off. */
static bool is_autonomous(const struct fleet_state *fleet, const struct fleet_vehicle *vehicle)
{
    return vehicle->work.duty == DUTY_SWARM && !vehicle->contact.is_online &&
           (double)(fleet->now_ms - vehicle->contact.heard_ms) < 1000 * fleet->config->autonomy_s;
}

/* The swarm passes on an operator's hold, pause or land, so a recall must not take its place. */
static bool is_stop_being_relayed(const struct safety *safety, const struct fleet_vehicle *vehicle)
{
    return fleet_vehicle_duty(vehicle)->hovers && !vehicle->contact.is_online &&
           safety->fleet->now_ms < vehicle->safety.swarm_until_ms &&
           (vehicle->service.state == SERVICE_HELD ||
            active_missions_is_paused_for(safety->missions, vehicle));
}

static void check_obedience(const struct safety *safety, struct fleet_vehicle *vehicle)
{
    const struct fleet_state *fleet = safety->fleet;
    int64_t trouble_ms = fleet->now_ms - vehicle->contact.obedient_ms;

    if (can_be_recalled(vehicle) && !is_autonomous(fleet, vehicle) &&
        !is_stop_being_relayed(safety, vehicle) &&
        (contact_is_silent(fleet, vehicle) || trouble_ms >= DISOBEDIENT_MS)) {
        journal_vehicle(safety->journal, vehicle, "sent_home", "%s for %d s and is ordered home.",
                        describe_trouble(vehicle), (int)(trouble_ms / 1000));
        fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
    }
}

/* Allows twice the time that the vehicle's own failsafes should need to bring it down from the far
 * end of its clearance. With shared heights, it may also wait for other vehicles' returns. */
static int64_t longest_return_ms(const struct safety *safety, const struct fleet_vehicle *vehicle)
{
    const struct ground_config *config = safety->fleet->config;
    const struct clearance *clearance = &vehicle->airspace.clearance;
    const struct flight_model model = battery_flight_model(safety->battery, vehicle);
    const struct flight_limits *limits = &safety->fleet->limits;
    double lowest_m = vehicle->cruise_height_m - heights_drop_m(limits, vehicle->cruise_height_m);
    double height_m = clearance->is_above ? heights_ceiling_m(limits) : lowest_m;
    double beyond_m = work_path_length_m(&clearance->space) + clearance->space.radius_m;
    double seconds = flight_level_s(&model, geo_distance_m(clearance->from, model.pad) + beyond_m) +
                     flight_home_s(&model, (struct flight_place){ clearance->to, height_m });

    return (int64_t)fmax(CONTACT_LOST_MS + 2000 * fmin(fmax(seconds, 0), config->endurance_s),
                         1000 * vehicle->traffic.longest_return_s);
}

static void check_if_lost(const struct safety *safety, struct fleet_vehicle *vehicle)
{
    const struct fleet_state *fleet = safety->fleet;
    struct fleet_vehicle_safety *state = &vehicle->safety;
    int64_t unseen_ms = fleet->now_ms - vehicle->contact.located_ms;

    /* A swarm vehicle flies on until it has heard that it is out of the swarm. */
    if (vehicle->work.duty == DUTY_SWARM && !vehicle->status.landed) {
        state->swarm_until_ms =
            vehicle->contact.heard_ms + llround(1000 * fleet->config->autonomy_s);
    } else if (vehicle->contact.is_online && fleet_vehicle_has_acknowledged_order(vehicle)) {
        state->swarm_until_ms = 0;
    }
    if (unseen_ms < CONTACT_LOST_MS) {
        state->is_presumed_down = false;
    } else if (fleet_vehicle_may_be_airborne(vehicle) &&
               unseen_ms >= longest_return_ms(safety, vehicle) &&
               fleet->now_ms - state->swarm_until_ms >= longest_return_ms(safety, vehicle)) {
        journal_vehicle(safety->journal, vehicle, "presumed_down",
                        "%s for %d s, and is presumed to be down. Look for it.",
                        describe_trouble(vehicle), (int)(unseen_ms / 1000));
        state->is_presumed_down = true;
        active_missions_replan(safety->missions, vehicle);
        fleet_vehicle_set_mission(vehicle, 0, 0);
    }
}

/* A vehicle that has taken its order to land, and still hovers, is given the order again. */
static void check_landing(const struct safety *safety, struct fleet_vehicle *vehicle)
{
    struct fleet_vehicle_safety *state = &vehicle->safety;
    bool hovers = vehicle->contact.is_online && fleet_vehicle_duty(vehicle)->is_coming_down &&
                  fleet_vehicle_has_acknowledged_order(vehicle) &&
                  vehicle->status.mode == MODE_WAITING && !vehicle->status.landed;

    if (!hovers) {
        state->hovering_order_id = 0;
    } else if (state->hovering_order_id != vehicle->work.order_id) {
        state->hovering_order_id = vehicle->work.order_id;
        state->landing_retry_ms = safety->fleet->now_ms + LANDING_RETRY_MS;
    } else if (safety->fleet->now_ms >= state->landing_retry_ms) {
        fleet_vehicle_set_duty(vehicle, vehicle->work.duty);
    }
}

static void check_battery(const struct safety *safety, struct fleet_vehicle *vehicle)
{
    bool is_flying = vehicle->contact.is_online && vehicle->status.ready && !vehicle->status.landed;

    if (is_flying && fleet_vehicle_duty(vehicle)->is_battery_watched &&
        !battery_allows_staying_out(safety->battery, vehicle)) {
        safety_recall_for_battery(safety, vehicle);
    }
}

void safety_check_flight(const struct safety *safety, struct fleet_vehicle *vehicle)
{
    check_obedience(safety, vehicle);
    check_if_lost(safety, vehicle);
    check_landing(safety, vehicle);
    check_battery(safety, vehicle);
}
