#include "vehicle/orders/failsafe.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/text.h"

/* Long enough for the ground to be restarted. */
enum { RETURN_AFTER_MS = FLEET_RETURN_AFTER_S * 1000 };

enum { BEGIN_LANDING_WITHIN_MS = 30000 };

/* Longer than the estimator bridges a GPS outage, and shorter than the ground's patience. */
#define DOUBTFUL_POSITION_S 15

static void give_way_if_overruled(const struct failsafe *failsafe)
{
    const struct autopilot *autopilot = failsafe->autopilot;
    enum control control = failsafe->orders->control;
    bool is_returning = autopilot->mode == FLIGHT_MODE_RETURN;
    bool is_coming_down = is_returning || autopilot->mode == FLIGHT_MODE_LAND;
    const char *name = autopilot->dialect->mode_name(autopilot->state.custom_mode);
    char reason[80];

    if (autopilot->mode_is_ours || control == CONTROL_PILOT ||
        (is_coming_down && control == CONTROL_AUTOPILOT) ||
        (is_returning && control == CONTROL_RETURNING)) {
        return;
    }
    snprintf(reason, sizeof reason, "%s changed the mode to %s",
             is_coming_down ? "a failsafe or a pilot" : "a pilot",
             name ? name : "an unlisted mode");
    orders_overrule(failsafe->orders, reason, is_coming_down ? CONTROL_AUTOPILOT : CONTROL_PILOT);
}

static void give_way_before_arming(const struct failsafe *failsafe)
{
    struct orders *orders = failsafe->orders;
    bool may_arm = orders->order.kind == ORDER_MEASURE || orders->order.kind == ORDER_MANUAL;

    if (may_arm && protocol_is_running(orders->protocol) &&
        failsafe->autopilot->mode_overridden_ms > orders->protocol->started_ms) {
        orders_overrule(orders, "a pilot changed the mode on the ground", CONTROL_OURS);
    }
}

/* A route that was planned for other zones must not be flown. A descent needs no route. */
static void watch_zones(const struct failsafe *failsafe)
{
    struct orders *orders = failsafe->orders;
    enum mav_landed_state landed_state = failsafe->autopilot->state.landed_state;
    bool is_coming_down =
        orders->order.kind == ORDER_LAND &&
        (landed_state == MAV_LANDED_STATE_LANDING || landed_state == MAV_LANDED_STATE_ON_GROUND);

    if (orders_has_stale_route(orders) && protocol_is_running(orders->protocol) &&
        orders->order.kind != ORDER_WAIT && !orders->has_result && !is_coming_down) {
        log_info("the fence has changed: stopping");
        orders_interrupt(orders);
    }
}

static void use_last_resort(const struct failsafe *failsafe, const char *cause)
{
    bool lands = failsafe->separation->would_land_in_place(failsafe->separation);
    char *reason = text_format("%s, and it %s", cause,
                               lands ? "had no safe return, so it landed" : "returned by itself");

    orders_return_by_autopilot(failsafe->orders, reason);
    free(reason);
}

static void watch_fleet_contact(const struct failsafe *failsafe)
{
    const struct separation *separation = failsafe->separation;
    bool is_only_vehicle = orders_is_only_vehicle(failsafe->orders);

    if (failsafe->autopilot->state.armed &&
        separation->fleet_contact(separation, is_only_vehicle) == FLEET_CONTACT_LOST) {
        use_last_resort(failsafe, "nobody could hear it");
    }
}

/* A vehicle that has stopped also drifts least, if the autopilot goes on to land it. */
static void hold_for_position(struct orders *orders)
{
    enum order_kind kind = orders->order.kind;

    if (kind == ORDER_MANUAL) {
        observer_alert(&orders->config->observer,
                       "Manual control has ended, because the vehicle's position is doubtful.");
    }
    if ((kind == ORDER_MANUAL || (kind == ORDER_MEASURE && !orders->has_result)) &&
        protocol_is_running(orders->protocol)) {
        log_warning("the position is doubtful: holding");
        orders_interrupt(orders);
    }
}

/* An autopilot that still flies after so long without our trust may have a second receiver. */
static void watch_position(const struct failsafe *failsafe)
{
    static const char reason[] = "it had no good position for " TEXT_OF(
        DOUBTFUL_POSITION_S) " s, and returned by itself: check its GPS";
    struct orders *orders = failsafe->orders;
    const struct autopilot *autopilot = failsafe->autopilot;
    int64_t doubt_ms = position_trust_doubt_ms(&autopilot->trust, failsafe->clock->now_ms);

    if (doubt_ms < INT64_C(1000) * DOUBTFUL_POSITION_S || !autopilot->state.armed) {
        hold_for_position(orders);
    } else if (autopilot_has_lost_position(autopilot)) {
        orders_return_by_autopilot(orders, reason);
    } else if (orders->order.kind != ORDER_LAND) {
        orders_go_home(orders, reason);
    }
}

static void watch_height(const struct failsafe *failsafe)
{
    struct orders *orders = failsafe->orders;
    bool has_land_order = orders->order.kind == ORDER_LAND && protocol_is_running(orders->protocol);

    if (failsafe->heights->fault && !has_land_order && !orders->is_homing) {
        orders_go_home(orders, failsafe->heights->fault);
    }
}

static const char *describe_lost_link(const struct failsafe *failsafe)
{
    if (!geofence_is_current(failsafe->geofence)) {
        return "it could not load the new fence, and returned by itself";
    }
    if (!failsafe->autopilot->state.armed) {
        return "it lost the link for " TEXT_OF(FLEET_RETURN_AFTER_S) " s, and stayed on the ground";
    }
    if (!failsafe->orders->is_in_swarm) {
        return "it lost the link for " TEXT_OF(FLEET_RETURN_AFTER_S) " s, and returned by itself";
    }
    return ground_contact_outage_ms(failsafe->ground) >=
                   INT64_C(1000) * failsafe->orders->order.autonomy_s
               ? "the swarm's time without the ground ran out, and it returned by itself"
               : "it lost the link before the ground saw it take off, and returned by itself";
}

static void handle_lost_link(const struct failsafe *failsafe)
{
    struct orders *orders = failsafe->orders;

    if (ground_contact_outage_ms(failsafe->ground) >= RETURN_AFTER_MS &&
        (orders->is_interrupted || failsafe->autopilot->state.armed)) {
        orders_go_home(orders, describe_lost_link(failsafe));
    } else if (protocol_is_running(orders->protocol) && !orders->has_result) {
        log_warning("the link is lost: holding");
        orders_interrupt(orders);
    }
}

/* The order was interrupted by a lost link, or by a change of the zones. */
static void resume_interrupted_order(struct orders *orders)
{
    if (orders->is_interrupted && orders_can_run_protocol(orders)) {
        orders_run_protocol(orders);
    }
}

/* Whatever a script does, the autopilot must not keep flying the mission of an earlier order. */
static void stop_unwanted_mission(const struct failsafe *failsafe)
{
    const struct orders *orders = failsafe->orders;
    struct autopilot *autopilot = failsafe->autopilot;
    bool is_told_to_wait = orders->order.kind == ORDER_WAIT && orders->order.order_id;
    bool is_old_mission =
        protocol_is_running(orders->protocol) && orders->order.kind != ORDER_MANUAL &&
        !protocol_owns_mission(orders->protocol) && !autopilot_is_on_ground(autopilot);

    if ((is_told_to_wait || is_old_mission || orders->is_interrupted) && autopilot->state.armed &&
        autopilot->mode == FLIGHT_MODE_MISSION) {
        autopilot_request_mode_if_idle(autopilot, FLIGHT_MODE_HOLD);
    }
}

static bool is_steering_home(const struct failsafe *failsafe)
{
    return failsafe->separation->progress(failsafe->separation).goal == GOAL_LANDING;
}

/* A land order's mission counts as a landing, because the envelope makes it end with a landing. */
static bool is_landing(const struct failsafe *failsafe)
{
    const struct orders *orders = failsafe->orders;
    const struct autopilot *autopilot = failsafe->autopilot;

    return protocol_is_running(orders->protocol) && orders->order.kind == ORDER_LAND &&
           (autopilot_is_on_ground(autopilot) ||
            (autopilot->mode == FLIGHT_MODE_MISSION && protocol_owns_mission(orders->protocol)) ||
            (autopilot->mode == FLIGHT_MODE_LAND && is_steering_home(failsafe)));
}

/* A vehicle that steers home is timed from its arrival over the pad. */
static bool is_landing_overdue(const struct failsafe *failsafe)
{
    const struct orders *orders = failsafe->orders;
    const struct goal_progress progress = failsafe->separation->progress(failsafe->separation);
    int64_t since_ms =
        progress.goal == GOAL_LANDING ? progress.last_en_route_ms : orders->protocol->started_ms;

    return protocol_is_running(orders->protocol) && orders->order.kind == ORDER_LAND &&
           failsafe->clock->now_ms - since_ms >= BEGIN_LANDING_WITHIN_MS;
}

static void watch_battery_and_landing(const struct failsafe *failsafe)
{
    struct orders *orders = failsafe->orders;

    if (gauge_level_pct(&failsafe->autopilot->gauge) < failsafe->config->limits.reserve_pct) {
        use_last_resort(failsafe, "its battery is down to the reserve");
    } else if (is_steering_home(failsafe) &&
               failsafe->separation->must_stop_waiting(failsafe->separation)) {
        use_last_resort(failsafe, "its way home stayed blocked");
    } else if (is_landing_overdue(failsafe)) {
        protocol_blame_script(orders->protocol);
        use_last_resort(failsafe, "land.lua was not landing after 30 s");
    }
}

/* The autopilot's own return is used, because it goes on even if this computer then dies. */
static void watch_dead_computer_failsafe(const struct failsafe *failsafe)
{
    if (failsafe->autopilot->state.armed &&
        autopilot_could_miss_dead_computer(failsafe->autopilot)) {
        orders_return_by_autopilot(failsafe->orders,
                                   "it returned, as its autopilot might not notice a dead "
                                   "computer: run bandada-vehicle check");
    }
}

/* After a restart in the air, the site's reach is unknown until the zones and home have arrived. */
static void watch_circular_fence(const struct failsafe *failsafe)
{
    const struct autopilot *autopilot = failsafe->autopilot;

    if (autopilot->state.armed && failsafe->ground->was_heard &&
        geofence_is_current(failsafe->geofence) && geo_is_fix(autopilot->home) &&
        autopilot->parameters.is_circle_too_small) {
        orders_return_by_autopilot(
            failsafe->orders,
            "it returned, as the site has outgrown its circular fence: run bandada-vehicle check");
    }
}

/* A landing that is under way is left alone, because landing is all that a failsafe would do. */
static bool may_intervene(const struct failsafe *failsafe)
{
    return failsafe->orders->control == CONTROL_OURS && !is_landing(failsafe);
}

/* Each failsafe can change who has control, so the conditions are tested afresh for the next. */
void failsafe_tend(const struct failsafe *failsafe, bool is_autonomous)
{
    struct orders *orders = failsafe->orders;
    struct autopilot *autopilot = failsafe->autopilot;

    if (autopilot_is_landed(autopilot)) {
        orders_note_landed(orders);
        give_way_before_arming(failsafe);
    } else if (autopilot->state.armed) {
        give_way_if_overruled(failsafe);
    }
    outbox_note_pilot(failsafe->outbox, orders->control == CONTROL_PILOT);

    if (orders->control == CONTROL_OURS) {
        orders_drop_passed_waypoint(orders);
        watch_zones(failsafe);
    }
    if (may_intervene(failsafe)) {
        watch_dead_computer_failsafe(failsafe);
    }
    if (may_intervene(failsafe)) {
        watch_circular_fence(failsafe);
    }
    if (may_intervene(failsafe)) {
        watch_fleet_contact(failsafe);
    }
    if (may_intervene(failsafe) && autopilot_doubts_position(autopilot)) {
        watch_position(failsafe);
    }
    if (may_intervene(failsafe)) {
        watch_height(failsafe);
    }
    if (may_intervene(failsafe) && !is_steering_home(failsafe) && !orders->is_homing) {
        if (!is_autonomous && ground_contact_is_lost(failsafe->ground)) {
            handle_lost_link(failsafe);
        } else {
            resume_interrupted_order(orders);
        }
        stop_unwanted_mission(failsafe);
    }
    if (may_intervene(failsafe) && autopilot->state.armed) {
        watch_battery_and_landing(failsafe);
    }
    if (orders->control == CONTROL_RETURNING && !orders->is_suspended) {
        failsafe->separation->fly_last_resort(failsafe->separation, autopilot);
    }
}
