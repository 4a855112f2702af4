#include "ground/dispatch/dispatch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/config/margins.h"
#include "ground/dispatch/service.h"
#include "ground/terrain/ground_checks.h"

/* A vehicle is late after this many times its expected time, plus these seconds. */
static const double LATE_FACTOR = 1.5;
static const double LATE_S = 15;

static void park_if_landed(const struct dispatch *dispatch, struct fleet_vehicle *vehicle)
{
    bool has_landed = vehicle->contact.is_online && vehicle->status.landed &&
                      vehicle->status.mode == MODE_WAITING &&
                      fleet_vehicle_has_acknowledged_order(vehicle);

    vehicle->dispatch.has_flown |= !vehicle->status.landed || vehicle->work.duty == DUTY_MEASURING;
    if (has_landed && fleet_vehicle_duty(vehicle)->parks_when_landed) {
        journal_vehicle(dispatch->journal, vehicle, "landed",
                        vehicle->dispatch.has_flown ? "has landed." : "stays on its pad.");
        vehicle->dispatch.has_flown = false;
        fleet_vehicle_set_duty(vehicle, DUTY_PARKED);
        fleet_vehicle_set_mission(vehicle, 0, 0);
        fleet_vehicle_learn_pad(vehicle);
        airspace_narrow(dispatch->airspace, vehicle);
    }
}

static void join_mission(const struct dispatch *dispatch, struct active_mission *active,
                         struct fleet_vehicle *vehicle)
{
    int64_t mission_id = active->progress.mission.id;

    if (vehicle->work.mission_id == mission_id) {
        return;
    }
    if (vehicle->work.mission_id) {
        journal_vehicle(dispatch->journal, vehicle, "moved_on",
                        "goes on to mission %" PRId64 " without landing.", mission_id);
    }
    fleet_vehicle_join_mission(vehicle, mission_id);
}

static void report_refusal(const struct dispatch *dispatch, struct active_mission *active,
                           const struct fleet_vehicle *vehicle, const struct fleet_vehicle *blocker,
                           const struct open_point *point)
{
    char *title = open_point_title(point, "point");

    journal_vehicle_in(
        dispatch->journal, vehicle, active->progress.mission.id, point->id, "not_cleared",
        "is not cleared for %s: it could meet vehicle %" PRIu32 " in a climb or a descent.", title,
        blocker->id);
    free(title);
}

/* The blocker is in the air already, so it is offered the point, and whichever vehicle is cleared
 * first flies there. Waiting would not be enough, because a holding vehicle stays where it is until
 * every point is measured. A holding blocker that cannot take the point is sent home, unless
 * another mission needs it. */
static void hand_over(const struct dispatch *dispatch, struct active_mission *active,
                      struct fleet_vehicle *vehicle, struct fleet_vehicle *blocker,
                      const struct open_point *point)
{
    bool is_same_mission = sharing_mission_of(dispatch->sharing, blocker) == active;
    bool blocker_can_take_point = is_same_mission &&
                                  progress_can_use_vehicle(&active->progress, blocker) &&
                                  battery_allows_point_when_fresh(&active->battery, blocker, point);

    if (vehicle->assignment.blocked_point_id != point->id) {
        report_refusal(dispatch, active, vehicle, blocker, point);
    }
    replanning_note_refusal(&active->replanning, vehicle, point->id,
                            blocker_can_take_point ? blocker : NULL);
    sharing_note_blocked(dispatch->sharing, vehicle, blocker);
    if (!is_same_mission && !blocker->share.is_spare) {
        return;
    }

    /* Of two vehicles that block each other, the one with the lower id makes way. */
    bool is_deadlocked = vehicle->assignment.handed_point_id == point->id &&
                         blocker->assignment.blocked_point_id == point->id &&
                         vehicle->work.duty == DUTY_HOLDING && blocker->id < vehicle->id;
    if ((is_deadlocked || !blocker_can_take_point) && blocker->work.duty == DUTY_HOLDING &&
        blocker->service.state == SERVICE_RELEASED) {
        journal_vehicle(dispatch->journal, blocker, "sent_home",
                        "goes home to make way for vehicle %" PRIu32 ".", vehicle->id);
        fleet_vehicle_set_duty(blocker, DUTY_RECALLED);
    }
}

static void report_departure(const struct dispatch *dispatch, const struct fleet_vehicle *vehicle,
                             const struct open_point *point, bool avoids_terrain)
{
    const char *detour = avoids_terrain ? ", by way of its own pad because of the terrain"
                                        : ", by way of its own pad to avoid another vehicle";
    double leg_height_m = vehicle->cruise_height_m;
    char measuring_height[48] = "";
    char *title = open_point_title(point, "point");

    if (!isnan(point->height_m) && dispatch->separation->flies_at_point_height) {
        leg_height_m = point->height_m;
    } else if (!isnan(point->height_m)) {
        snprintf(measuring_height, sizeof measuring_height, ", to measure at %g m",
                 point->height_m);
    }
    journal_vehicle(dispatch->journal, vehicle, "assigned", "flies to %s at %.0f m%s%s.", title,
                    leg_height_m, vehicle->airspace.clearance.via_pad ? detour : "",
                    measuring_height);
    free(title);
}

static double cleared_leg_s(const struct dispatch *dispatch, const struct fleet_vehicle *vehicle,
                            struct flight_place target)
{
    const struct flight_model model = battery_flight_model(dispatch->battery, vehicle);
    const struct flight_place here = fleet_vehicle_place(vehicle);
    const struct flight_place over_pad = { model.pad, NAN };

    if (!vehicle->airspace.clearance.via_pad) {
        return flight_leg_s(&model, here, target);
    }
    return flight_leg_s(&model, here, over_pad) + flight_leg_s(&model, over_pad, target);
}

/* Returns true if the vehicle was sent. */
static bool send_to_point(const struct dispatch *dispatch, struct active_mission *active,
                          struct fleet_vehicle *vehicle, const struct open_point *point)
{
    const struct flight_place target = { point->place, point->height_m };
    const struct mesh_work work = open_mission_work(&active->progress.mission, point);
    struct fleet_vehicle *blocker =
        airspace_grant_leg(dispatch->airspace, vehicle, target, &work.space);

    if (blocker) {
        hand_over(dispatch, active, vehicle, blocker, point);
        return false;
    }
    join_mission(dispatch, active, vehicle);
    if (vehicle->airspace.clearance.via_pad &&
        !battery_allows_point_via_pad(&active->battery, vehicle, point)) {
        safety_recall_for_battery(dispatch->safety, vehicle);
        return false;
    }
    const struct flight_model model = battery_flight_model(dispatch->battery, vehicle);
    double expected_s =
        cleared_leg_s(dispatch, vehicle, target) + battery_work_s(&active->battery, &model, point);
    if (vehicle->work.duty == DUTY_PARKED && open_mission_is_watch(&active->progress.mission)) {
        journal_vehicle(dispatch->journal, vehicle, "taking_off", "takes off for the watch.");
    }
    bool avoids_terrain =
        airspace_is_terrain_in_the_way(dispatch->airspace, vehicle, target, &work.space);

    fleet_vehicle_send_to_point(vehicle, point->id);
    vehicle->dispatch.timed_order_id = vehicle->work.order_id;
    vehicle->dispatch.late_ms =
        dispatch->fleet->now_ms + llround(1000 * (LATE_FACTOR * expected_s + LATE_S));
    report_departure(dispatch, vehicle, point, avoids_terrain);
    replanning_note_departure(&active->replanning, vehicle);
    return true;
}

/* A vehicle that evades a descending vehicle may be outside its clearance, so nobody gets new
 * airspace meanwhile. */
static bool is_any_vehicle_aside(const struct fleet_state *fleet)
{
    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (vehicle->contact.is_online && vehicle->status.is_aside) {
            return true;
        }
    }
    return false;
}

/* Returns true if the vehicle was sent. */
static bool send_for_pack_if_planned(const struct dispatch *dispatch, struct active_mission *active,
                                     struct fleet_vehicle *vehicle)
{
    if (!replanning_take_pack_change(&active->replanning, vehicle) ||
        !fleet_vehicle_duty(vehicle)->is_between_points ||
        !battery_may_change_early(&active->battery, vehicle)) {
        return false;
    }
    join_mission(dispatch, active, vehicle);
    journal_vehicle(dispatch->journal, vehicle, "pack_change",
                    "goes home for a fresh battery as the policy asks, with %.0f%% left.",
                    battery_level_pct(dispatch->fleet->config, vehicle));
    fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
    service_withdraw(vehicle);
    battery_note_early_recall(vehicle);
    return true;
}

/* Returns false if the vehicle is left without work. */
static bool find_work(const struct dispatch *dispatch, struct active_mission *active,
                      struct fleet_vehicle *vehicle)
{
    const struct open_point *point = replanning_next_point(&active->replanning, vehicle);

    if (!availability_allows_work(dispatch->availability, vehicle)) {
        return false;
    }
    if (!point) {
        return send_for_pack_if_planned(dispatch, active, vehicle);
    }
    if (fleet_vehicle_duty(vehicle)->is_between_points) {
        join_mission(dispatch, active, vehicle);
    }
    if (!battery_allows_point(&active->battery, vehicle, point)) {
        if (fleet_vehicle_duty(vehicle)->is_between_points) {
            safety_recall_for_battery(dispatch->safety, vehicle);
        }
        replanning_ask_soon(&active->replanning);
        return true;
    }
    if (dispatch->separation->needs_stop_before_leg && vehicle->work.duty != DUTY_PARKED &&
        !fleet_vehicle_is_still(vehicle)) {
        if (vehicle->work.duty != DUTY_HOLDING) {
            fleet_vehicle_set_duty(vehicle, DUTY_HOLDING);
        }
        return true;
    }
    if (!script_sender_admit(dispatch->scripts, vehicle, &active->progress.mission, false)) {
        return true;
    }
    return is_any_vehicle_aside(dispatch->fleet) || send_to_point(dispatch, active, vehicle, point);
}

/* A vehicle that has just finished a point becomes a spare only after the policy has answered. */
static void wait_for_work(const struct dispatch *dispatch, struct active_mission *active,
                          struct fleet_vehicle *vehicle)
{
    if (vehicle->work.duty != DUTY_IDLE) {
        replanning_ask_soon_if_incomplete(&active->replanning);
    } else if (!replanning_ask_after_order(&active->replanning, vehicle)) {
        if (!open_mission_is_watch(&active->progress.mission)) { /* It may wait after every leg. */
            journal_vehicle(dispatch->journal, vehicle, "holding", "waits as a spare.");
        }
        fleet_vehicle_set_duty(vehicle, DUTY_HOLDING);
    }
}

/* A vehicle in the air joins the mission once it is a spare, or the plan has a point for it. Any
 * other joins when it is sent to a point.
 */
static void follow_plan(const struct dispatch *dispatch, struct active_mission *active,
                        struct fleet_vehicle *vehicle)
{
    if (!store_is_ready(dispatch->store)) {
        return;
    }
    if (fleet_vehicle_duty(vehicle)->is_between_points && vehicle->share.is_spare) {
        join_mission(dispatch, active, vehicle);
    }
    if (!find_work(dispatch, active, vehicle)) {
        wait_for_work(dispatch, active, vehicle);
    }
}

static void join_swarm(const struct dispatch *dispatch, struct active_mission *active,
                       struct fleet_vehicle *vehicle)
{
    if (store_is_ready(dispatch->store) && point_survey_offers_vehicle(&active->survey, vehicle) &&
        swarm_auction_admits(dispatch->auction, vehicle) &&
        script_sender_admit(dispatch->scripts, vehicle, &active->progress.mission, true)) {
        join_mission(dispatch, active, vehicle);
        fleet_vehicle_set_duty(vehicle, DUTY_SWARM);
    } else if (vehicle->work.duty == DUTY_IDLE) {
        fleet_vehicle_set_duty(vehicle, DUTY_HOLDING);
    }
}

/* A swarm's vehicle gives itself its orders, so it must leave the swarm to wait for a new text. It
 * may first finish the point that it has reached. */
static bool must_pause_for_scripts(const struct dispatch *dispatch,
                                   const struct fleet_vehicle *vehicle)
{
    const struct open_mission *mission =
        active_missions_mission(dispatch->missions, vehicle->work.mission_id);

    return mission && vehicle->status.mode != MODE_MEASURING &&
           !script_sender_has_delivered(dispatch->scripts, vehicle, mission, true);
}

static bool must_come_home(const struct dispatch *dispatch, const struct fleet_vehicle *vehicle)
{
    return dispatch->fleet->terrain.calls_fleet_home && vehicle->status.mode != MODE_MEASURING;
}

/* A vehicle that cannot be heard stays in the swarm for as long as its mission lasts. */
static bool must_leave_swarm(const struct dispatch *dispatch, const struct fleet_vehicle *vehicle)
{
    bool is_mission_open = swarm_auction_is_for(dispatch->auction, vehicle->work.mission_id);

    return !is_mission_open ||
           (vehicle->contact.is_online && vehicle->status.ready &&
            (!availability_allows_work(dispatch->availability, vehicle) ||
             swarm_auction_bars(dispatch->auction, vehicle) || must_come_home(dispatch, vehicle) ||
             must_pause_for_scripts(dispatch, vehicle)));
}

static void land_when_clear(const struct dispatch *dispatch, struct fleet_vehicle *vehicle)
{
    struct journal *journal = dispatch->journal;
    struct geo_point here = vehicle->status.position.point;

    if (geo_distance_m(here, vehicle->pad) < MARGIN_PADS_PACED_M ||
        airspace_is_near_other_pad(dispatch->airspace, vehicle, here)) {
        journal_vehicle(journal, vehicle, "landing",
                        "is near the pads, so it lands on its own pad.");
        fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
    } else if (site_zones_forbid_landing(dispatch->zones, here)) {
        journal_vehicle(journal, vehicle, "landing",
                        "is over ground that is out of bounds, so it lands on its pad.");
        fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
    } else if (ground_checks_is_too_steep(dispatch->fleet, here)) {
        journal_vehicle(journal, vehicle, "landing",
                        "is over ground that is too steep, so it lands on its pad.");
        fleet_vehicle_set_duty(vehicle, DUTY_RECALLED);
    } else if (airspace_holds_clear_spot(dispatch->airspace, vehicle) ||
               !airspace_grant_spot(dispatch->airspace, vehicle)) {
        journal_vehicle(journal, vehicle, "landing", "lands where it is.");
        fleet_vehicle_set_duty(vehicle, DUTY_LANDING_IN_PLACE);
    } else if (!battery_allows_staying_out(dispatch->battery, vehicle)) {
        safety_recall_for_battery(dispatch->safety, vehicle);
    } else if (vehicle->dispatch.reported_wait_order_id != vehicle->work.order_id) {
        vehicle->dispatch.reported_wait_order_id = vehicle->work.order_id;
        journal_vehicle(journal, vehicle, "holding",
                        "holds until no lower vehicle could pass beneath it.");
    }
}

static bool is_late(const struct dispatch *dispatch, const struct fleet_vehicle *vehicle)
{
    return vehicle->work.duty == DUTY_MEASURING &&
           vehicle->dispatch.timed_order_id == vehicle->work.order_id &&
           dispatch->fleet->now_ms >= vehicle->dispatch.late_ms;
}

static void replan_if_changed(const struct dispatch *dispatch, struct fleet_vehicle *vehicle)
{
    if (availability_update(dispatch->availability, vehicle)) {
        scheduler_invalidate(dispatch->scheduler);
        active_missions_replan(dispatch->missions, vehicle);
    }
    if (is_late(dispatch, vehicle)) {
        vehicle->dispatch.timed_order_id = 0;
        journal_vehicle(dispatch->journal, vehicle, "late",
                        "is late, so the remaining points are planned again.");
        active_missions_replan(dispatch->missions, vehicle);
    }
}

/* For an airborne vehicle that no mission needs. */
static void return_or_linger(const struct dispatch *dispatch, struct fleet_vehicle *vehicle)
{
    bool lingers =
        !vehicle->share.makes_way_for && !dispatch->fleet->terrain.calls_fleet_home &&
        scheduler_expects_work(dispatch->scheduler, vehicle->id, dispatch->fleet->now_ms);

    if (!lingers && !airspace_is_pad_crossed(dispatch->airspace, vehicle)) {
        if (vehicle->dispatch.has_flown) {
            journal_vehicle(dispatch->journal, vehicle, "landing", "returns to its pad.");
        }
        fleet_vehicle_set_duty(vehicle, DUTY_RETURNING);
    } else if (vehicle->work.duty == DUTY_IDLE) {
        journal_vehicle(dispatch->journal, vehicle, "holding",
                        "stays airborne and waits for more work.");
        fleet_vehicle_set_duty(vehicle, DUTY_HOLDING);
    }
}

static bool can_take_work(const struct dispatch *dispatch, const struct fleet_vehicle *vehicle)
{
    return fleet_vehicle_duty(vehicle)->can_take_work && vehicle->contact.is_online &&
           !vehicle->status.was_driven &&
           !fleet_vehicle_is_finishing(vehicle, dispatch->fleet->now_ms);
}

static void give_work(const struct dispatch *dispatch, struct fleet_vehicle *vehicle)
{
    const struct fleet_terrain *terrain = &dispatch->fleet->terrain;
    struct active_mission *active = sharing_mission_of(dispatch->sharing, vehicle);
    bool is_wanted = active && !terrain->calls_fleet_home &&
                     progress_is_flying(&active->progress) &&
                     progress_can_use_vehicle(&active->progress, vehicle);

    /* An order for work may wait for the disk, so it must not replace a stop that has not arrived.
     * An order to return counts, because it may itself have replaced such a stop. */
    if (is_wanted && fleet_vehicle_duty(vehicle)->has_order &&
        !fleet_vehicle_has_acknowledged_order(vehicle)) {
        return;
    }
    if (is_wanted && terrain->wait) {
        return;
    }
    if (is_wanted && progress_is_swarm(&active->progress)) {
        join_swarm(dispatch, active, vehicle);
    } else if (is_wanted) {
        follow_plan(dispatch, active, vehicle);
    } else if (fleet_vehicle_duty(vehicle)->is_between_points &&
               !scheduler_is_choosing(dispatch->scheduler, dispatch->fleet->now_ms)) {
        return_or_linger(dispatch, vehicle);
    }
}

void dispatch_vehicle(const struct dispatch *dispatch, struct fleet_vehicle *vehicle)
{
    park_if_landed(dispatch, vehicle);
    replan_if_changed(dispatch, vehicle);
    if (vehicle->work.duty == DUTY_SWARM && must_leave_swarm(dispatch, vehicle)) {
        fleet_vehicle_set_duty(vehicle, DUTY_HOLDING);
    }
    if (vehicle->work.duty == DUTY_WAITING_TO_LAND && fleet_vehicle_is_still(vehicle) &&
        !is_any_vehicle_aside(dispatch->fleet)) {
        land_when_clear(dispatch, vehicle);
    }

    bool is_held = vehicle->service.state == SERVICE_HELD ||
                   active_missions_is_paused_for(dispatch->missions, vehicle);
    if (is_held && fleet_vehicle_duty(vehicle)->stops_when_held) {
        journal_vehicle(dispatch->journal, vehicle, "holding", "holds where it is.");
        fleet_vehicle_set_duty(vehicle, DUTY_HOLDING);
    } else if (!is_held && can_take_work(dispatch, vehicle)) {
        give_work(dispatch, vehicle);
    }
}
