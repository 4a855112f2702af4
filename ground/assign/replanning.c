#include "ground/assign/replanning.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "ground/checks/needs.h"
#include "ground/missions/eligibility.h"

enum { OFFER_PERIOD_MS = 1000 * PLAN_OFFER_PERIOD_S, IDLE_LIMIT_MS = 1000 * PLAN_IDLE_LIMIT_S };

/* An estimator that hangs thus costs the fleet one wait in this time, and not one for each leg. */
enum { FIELD_RETRY_MS = 60000 };

/* Long enough for a crew to change the packs of a whole fleet. */
enum { WAIT_LIMIT_MIN = 30 };

void replanning_forget_vehicle(struct fleet_vehicle *vehicle)
{
    vehicle->assignment.handed_point_id = 0;
    vehicle->assignment.blocked_point_id = 0;
    vehicle->assignment.replanned_order_id = 0;
}

void replanning_restart(struct replanning *replanning)
{
    plan_release(&replanning->latest);
    replanning->latest = (struct plan){ 0 };
    replanning->due_ms = replanning->fleet->now_ms;
    replanning->asked_mission_id = 0;
    point_survey_cancel(replanning->survey);
    replanning->has_unplanned_points = false;
    replanning->idle_since_ms = replanning->kept_since_ms = MISSION_NEVER_MS;
    replanning->is_waiting = false;
    replanning->planned = replanning->declined = replanning->wanted = 0;
    FOR_EACH_VEHICLE (vehicle, replanning->fleet) {
        if (vehicle->share.mission_id == replanning->progress->mission.id) {
            replanning_forget_vehicle(vehicle);
        }
    }
}

void replanning_release(struct replanning *replanning)
{
    plan_release(&replanning->latest);
}

static bool is_any_vehicle_measuring(const struct replanning *replanning)
{
    FOR_EACH_VEHICLE (vehicle, replanning->fleet) {
        if (vehicle->work.mission_id == replanning->progress->mission.id &&
            (vehicle->work.duty == DUTY_MEASURING ||
             fleet_vehicle_is_finishing(vehicle, replanning->fleet->now_ms))) {
            return true;
        }
    }
    return false;
}

static bool is_due(const struct replanning *replanning)
{
    return replanning->due_ms <= replanning->fleet->now_ms;
}

void replanning_ask_now(struct replanning *replanning)
{
    replanning->due_ms = replanning->fleet->now_ms;
}

void replanning_ask_soon(struct replanning *replanning)
{
    if (replanning->due_ms == MISSION_NEVER_MS) {
        replanning->due_ms = replanning->fleet->now_ms + OFFER_PERIOD_MS;
    }
}

void replanning_ask_soon_if_incomplete(struct replanning *replanning)
{
    if (replanning->has_unplanned_points || !is_any_vehicle_measuring(replanning)) {
        replanning_ask_soon(replanning);
    }
}

void replanning_note_new_points(struct replanning *replanning)
{
    replanning->declined = 0;
    replanning_ask_now(replanning);
}

uint64_t replanning_review_offer(struct replanning *replanning, uint64_t was_offered,
                                 uint64_t elsewhere, uint64_t candidates)
{
    uint64_t available = fleet_state_available(replanning->fleet);
    uint64_t offered = replanning->progress->vehicles.offered;

    replanning->declined &= available & ~elsewhere;

    uint64_t wanted = candidates & ~replanning->declined;
    uint64_t newly_wanted = wanted & ~replanning->wanted & ~replanning->planned;
    if (offered & available & (~was_offered | newly_wanted) || replanning->planned & ~offered) {
        replanning_ask_now(replanning);
    } else if (replanning->declined & offered && replanning->has_unplanned_points) {
        replanning_ask_soon(replanning);
    }
    replanning->planned &= offered;
    replanning->wanted = wanted;
    return wanted;
}

bool replanning_ask_after_order(struct replanning *replanning, struct fleet_vehicle *vehicle)
{
    if (vehicle->assignment.replanned_order_id != vehicle->work.order_id) {
        vehicle->assignment.replanned_order_id = vehicle->work.order_id;
        replanning_ask_now(replanning);
    }
    return replanning->is_answer_owed || is_due(replanning);
}

bool replanning_take_due(struct replanning *replanning)
{
    if (!is_due(replanning)) {
        return false;
    }
    replanning->due_ms = MISSION_NEVER_MS;
    return true;
}

/* Returns NULL unless the point is open and no vehicle is flying to it. */
static const struct open_point *find_free_point(const struct replanning *replanning,
                                                int64_t point_id)
{
    const struct open_point *point =
        open_mission_find_point(&replanning->progress->mission, point_id);

    return point && !fleet_state_is_point_taken(replanning->fleet, replanning->progress->mission.id,
                                                point_id)
               ? point
               : NULL;
}

const struct open_point *replanning_next_point(struct replanning *replanning,
                                               struct fleet_vehicle *vehicle)
{
    const struct open_point *handed =
        find_free_point(replanning, vehicle->assignment.handed_point_id);

    if (handed && fleet_vehicle_duty(vehicle)->is_between_points) {
        return handed;
    }
    vehicle->assignment.handed_point_id = 0;
    for (size_t i = 0; i < replanning->latest.step_count; i++) {
        struct plan_step *step = &replanning->latest.steps[i];
        if (step->vehicle_id != vehicle->id) {
            continue;
        }
        if (step->point_id == PLAN_FRESH_PACK) {
            break;
        }
        const struct open_point *point = find_free_point(replanning, step->point_id);
        /* A full pack may hold more than a fresh pack can be trusted to, and the policy sees that.
         */
        if (point && (battery_allows_point_when_fresh(replanning->battery, vehicle, point) ||
                      battery_allows_point(replanning->battery, vehicle, point))) {
            return point;
        }
        step->vehicle_id = 0; /* The step is done or impossible, so it is skipped from here on. */
    }
    /* The policy is asked again for a vehicle that has just finished its last point. */
    if (replanning->planned & fleet_vehicle_bit(vehicle) && vehicle->work.duty != DUTY_IDLE) {
        replanning->planned &= ~fleet_vehicle_bit(vehicle);
        replanning->declined |= fleet_vehicle_bit(vehicle);
    }
    return NULL;
}

bool replanning_take_pack_change(struct replanning *replanning, const struct fleet_vehicle *vehicle)
{
    for (size_t i = 0; i < replanning->latest.step_count; i++) {
        struct plan_step *step = &replanning->latest.steps[i];
        if (step->vehicle_id == vehicle->id && step->point_id == PLAN_FRESH_PACK) {
            step->vehicle_id = 0;
            return true;
        }
    }
    return false;
}

void replanning_note_measured(struct replanning *replanning, int64_t point_id)
{
    if (!open_mission_is_watch(&replanning->progress->mission)) {
        return;
    }
    for (size_t i = 0; i < replanning->latest.step_count; i++) {
        if (replanning->latest.steps[i].point_id == point_id) {
            replanning->latest.steps[i].vehicle_id = 0;
        }
    }
    FOR_EACH_VEHICLE (vehicle, replanning->fleet) {
        if (vehicle->share.mission_id == replanning->progress->mission.id &&
            vehicle->assignment.handed_point_id == point_id) {
            vehicle->assignment.handed_point_id = 0;
        }
    }
}

void replanning_note_departure(struct replanning *replanning, struct fleet_vehicle *vehicle)
{
    vehicle->assignment.blocked_point_id = 0;
    replanning->declined &= ~fleet_vehicle_bit(vehicle);
    replanning->idle_since_ms = replanning->kept_since_ms = MISSION_NEVER_MS;
    replanning->is_waiting = false;
}

void replanning_note_refusal(struct replanning *replanning, struct fleet_vehicle *vehicle,
                             int64_t point_id, struct fleet_vehicle *taker)
{
    if (!vehicle->assignment.blocked_point_id) {
        vehicle->assignment.blocked_since_ms = replanning->fleet->now_ms;
    }
    vehicle->assignment.refused_ms = replanning->fleet->now_ms;
    vehicle->assignment.blocked_point_id = point_id;
    if (taker) {
        taker->assignment.handed_point_id = point_id;
    }
    replanning->idle_since_ms = MISSION_NEVER_MS;
}

/* Why a vehicle without a hindrance has no work, in words that follow "Vehicle N". */
static const char *explain_idleness(const struct replanning *replanning,
                                    const struct fleet_vehicle *vehicle)
{
    const struct open_mission *mission = &replanning->progress->mission;

    if (fleet_vehicle_awaits_scripts(vehicle, replanning->fleet->now_ms)) {
        return FLEET_AWAITS_SCRIPTS;
    }
    if (replanning->fleet->terrain.wait) {
        return replanning->fleet->terrain.wait;
    }
    if (vehicle->work.duty == DUTY_SWARM) {
        return "is not bidding for any point";
    }
    for (size_t i = 0; i < mission->point_count; i++) {
        if (!(mission->points[i].barred_vehicles & fleet_vehicle_bit(vehicle)) &&
            battery_allows_point_when_fresh(replanning->battery, vehicle, &mission->points[i])) {
            return "needs a fresh battery";
        }
    }
    return "cannot reach the points that are left";
}

static void report_waiting(const struct replanning *replanning)
{
    const struct open_mission *mission = &replanning->progress->mission;
    struct buffer message = { 0 };

    buffer_append_text(&message, "Waiting for a vehicle.");
    FOR_EACH_VEHICLE (vehicle, replanning->fleet) {
        if (fleet_vehicle_is_enrolled(vehicle) &&
            open_mission_allows_vehicle(mission, vehicle->id)) {
            const struct ineligibility unfit = eligibility_hindrance(
                replanning->fleet, replanning->progress->separation, mission, vehicle);
            const char *hindrance = availability_hindrance(replanning->availability, vehicle);
            hindrance = hindrance || !unfit.text[0] ? hindrance : unfit.text;
            buffer_append_format(&message, " Vehicle %" PRIu32 " %s.", vehicle->id,
                                 hindrance ? hindrance : explain_idleness(replanning, vehicle));
            const char *warning = battery_warning(replanning->fleet->config, vehicle);
            if (warning) {
                buffer_append_format(&message, " Battery warning: %s.", warning);
            }
        }
    }
    journal_mission(replanning->journal, mission->id, "waiting", "%s", message.data);
    buffer_free(&message);
}

/* The vehicles come and go for a moment, as they give their autopilots the new heights. */
static bool is_setting_lift(const struct fleet_state *fleet)
{
    return fleet->terrain.wait && !fleet->terrain.calls_fleet_home;
}

void replanning_wait_for_vehicles(struct replanning *replanning)
{
    int64_t now_ms = replanning->fleet->now_ms;

    replanning->due_ms = now_ms + OFFER_PERIOD_MS;
    replanning->idle_since_ms = MISSION_NEVER_MS;
    replanning->is_waiting &= !replanning->progress->vehicles.taken;
    if (is_any_vehicle_measuring(replanning) || replanning->progress->vehicles.taken ||
        is_setting_lift(replanning->fleet)) {
        return;
    }
    uint64_t unequipped = needs_unequipped(replanning->fleet, &replanning->progress->mission.terms);
    if (!replanning->is_waiting || unequipped & ~replanning->unequipped) {
        replanning->waiting_since_ms =
            replanning->is_waiting ? replanning->waiting_since_ms : now_ms;
        replanning->is_waiting = true;
        replanning->unequipped = unequipped;
        report_waiting(replanning);
    }
    if (now_ms - replanning->waiting_since_ms >= WAIT_LIMIT_MIN * INT64_C(60000) &&
        !open_mission_is_standing(&replanning->progress->mission) &&
        store_is_ready(replanning->store)) {
        report_waiting(replanning); /* The causes may have changed since the wait began. */
        char *reason = text_format("for %d minutes no vehicle could be used.", WAIT_LIMIT_MIN);
        progress_give_up_all(replanning->progress, "no_vehicle", reason);
        free(reason);
    }
}

void replanning_stop_waiting(struct replanning *replanning)
{
    replanning->is_waiting = false;
}

static bool waits_for_other_missions(struct replanning *replanning)
{
    const struct mission_vehicles *vehicles = &replanning->progress->vehicles;

    if (!vehicles->taken || vehicles->offered & fleet_state_available(replanning->fleet)) {
        return false;
    }
    point_survey_cancel(replanning->survey);
    replanning_stop_waiting(replanning);
    return true;
}

static uint64_t free_vehicles_on_offer(const struct replanning *replanning)
{
    uint64_t vehicles =
        replanning->progress->vehicles.offered & fleet_state_available(replanning->fleet);

    FOR_EACH_VEHICLE (vehicle, replanning->fleet) {
        if (vehicle->work.point_id &&
            vehicle->work.mission_id == replanning->progress->mission.id) {
            vehicles &= ~fleet_vehicle_bit(vehicle);
        }
    }
    return vehicles;
}

static void note_planned(struct replanning *replanning, const struct plan *plan)
{
    replanning->planned = 0;
    for (size_t i = 0; i < plan->step_count; i++) {
        const struct fleet_vehicle *vehicle =
            fleet_state_find(replanning->fleet, plan->steps[i].vehicle_id);
        replanning->planned |= vehicle ? fleet_vehicle_bit(vehicle) : 0;
    }
    replanning->declined = (replanning->declined | replanning->asked_free) & ~replanning->planned;
}

static void discard_inputs(const struct replanning *replanning)
{
    policy_fallback_discard(replanning->fallback);
    policy_history_discard(replanning->history);
}

bool replanning_make_request(struct replanning *replanning, struct plan_request *request)
{
    const struct open_mission *mission = &replanning->progress->mission;

    if (!progress_is_flying(replanning->progress) || mission->is_paused ||
        progress_is_swarm(replanning->progress) || waits_for_other_missions(replanning) ||
        replanning->is_answer_owed || !is_due(replanning) || is_setting_lift(replanning->fleet)) {
        discard_inputs(replanning);
        return false;
    }
    /* The caller forks. A store that is at work could hold a lock that the child then needs. */
    if (!policy_fallback_prepare(replanning->fallback) ||
        !policy_history_prepare(replanning->history, replanning->fallback->chosen) ||
        !store_is_idle(replanning->store)) {
        return false;
    }
    if (!point_survey_step(replanning->survey) || mission->point_count == 0) {
        return false; /* The survey goes on, or has given up the mission's last point. */
    }
    *request = fleet_snapshot_take(replanning->snapshot, &replanning->latest);
    replanning->asked_free = free_vehicles_on_offer(replanning);
    if (request->vehicle_count == 0 || request->point_count == 0) {
        note_planned(replanning, &(struct plan){ 0 });
        plan_request_release(request);
        discard_inputs(replanning);
        replanning_wait_for_vehicles(replanning);
        return false;
    }
    policy_fallback_choose(replanning->fallback, request);
    policy_history_fill(replanning->history, request);
    request->field.is_late = replanning->fleet->now_ms < replanning->field_late_until_ms;
    replanning->is_answer_owed = true;
    replanning->asked_mission_id = mission->id;
    replanning->offered_count = request->point_count;
    replanning->due_ms = MISSION_NEVER_MS;
    return true;
}

static void fail_idle_policy(struct replanning *replanning)
{
    char *fault = text_format("%s.lua: for %d s it gave no vehicle a point that it can fly.",
                              policy_fallback_name(replanning->fallback), PLAN_IDLE_LIMIT_S);

    replanning->idle_since_ms = MISSION_NEVER_MS;
    if (policy_fallback_note_failure(replanning->fallback, fault)) {
        replanning_ask_now(replanning);
    } else {
        progress_give_up_all(replanning->progress, "no_plan",
                             "no policy assigned it to a vehicle.");
    }
    free(fault);
}

/* The policy may be keeping a point for a vehicle that has gone for a fresh pack. */
static bool is_any_vehicle_coming_back(const struct replanning *replanning)
{
    FOR_EACH_VEHICLE (vehicle, replanning->fleet) {
        bool is_ready = vehicle->contact.is_online && vehicle->status.ready;
        bool awaits_pack = vehicle->work.duty == DUTY_PARKED &&
                           !point_survey_offers_vehicle(replanning->survey, vehicle) &&
                           battery_is_partly_used(replanning->battery, vehicle);
        if (is_ready && progress_can_use_vehicle(replanning->progress, vehicle) &&
            (vehicle->work.duty == DUTY_RECALLED || awaits_pack)) {
            return true;
        }
    }
    return false;
}

/* A pack may never be changed, so this excuse lasts no longer than any other wait. */
static bool may_keep_points(struct replanning *replanning)
{
    int64_t now_ms = replanning->fleet->now_ms;

    if (!is_any_vehicle_coming_back(replanning)) {
        replanning->kept_since_ms = MISSION_NEVER_MS;
        return false;
    }
    if (replanning->kept_since_ms == MISSION_NEVER_MS) {
        replanning->kept_since_ms = now_ms;
    }
    return open_mission_is_standing(&replanning->progress->mission) ||
           now_ms - replanning->kept_since_ms < WAIT_LIMIT_MIN * INT64_C(60000);
}

static bool does_any_vehicle_await_scripts(const struct fleet_state *fleet)
{
    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (fleet_vehicle_awaits_scripts(vehicle, fleet->now_ms)) {
            return true;
        }
    }
    return false;
}

static void watch_for_idle_policy(struct replanning *replanning)
{
    const struct fleet_state *fleet = replanning->fleet;

    /* The policy may also be keeping a point for a vehicle that another mission has. */
    if (is_any_vehicle_measuring(replanning) || replanning->progress->vehicles.kept_for_a_while ||
        may_keep_points(replanning) || does_any_vehicle_await_scripts(fleet) ||
        fleet->terrain.wait || !store_is_ready(replanning->store)) {
        replanning->idle_since_ms = MISSION_NEVER_MS;
    } else if (replanning->idle_since_ms == MISSION_NEVER_MS) {
        replanning->idle_since_ms = fleet->now_ms;
    } else if (fleet->now_ms - replanning->idle_since_ms >= IDLE_LIMIT_MS) {
        fail_idle_policy(replanning);
    }
}

void replanning_take_plan(struct replanning *replanning, const struct plan *plan)
{
    const struct open_mission *mission = &replanning->progress->mission;
    bool is_wanted = replanning->asked_mission_id && replanning->asked_mission_id == mission->id &&
                     !mission->is_paused && mission->point_count > 0;

    replanning->is_answer_owed = false;
    replanning->asked_mission_id = 0;
    if (plan->was_field_late) {
        replanning->field_late_until_ms = replanning->fleet->now_ms + FIELD_RETRY_MS;
    }
    if (!is_wanted) {
        return;
    }
    if (plan->failed && policy_fallback_note_failure(replanning->fallback, plan->fault.message)) {
        replanning_ask_now(replanning);
        return;
    }
    if (!plan->failed) {
        plan_release(&replanning->latest);
        replanning->latest = plan_copy(plan);
        policy_history_remember(replanning->history, plan);
    }
    note_planned(replanning, &replanning->latest);
    if (plan->step_count > 0) {
        policy_fallback_note_success(replanning->fallback);
    }
    replanning->has_unplanned_points = plan_count_points(plan) < replanning->offered_count;
    watch_for_idle_policy(replanning);
}
