#include "ground/fleet/dispatch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "ground/airspace/layers.h"
#include "ground/assign/replanning.h"
#include "ground/assign/snapshot.h"
#include "ground/assign/swarm_auction.h"
#include "ground/fleet/battery.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/fleet/safety.h"
#include "ground/missions/progress.h"
#include "ground/missions/scheduler.h"
#include "ground/record/journal.h"

static const double AS_GOOD_AS_HOME_M = 15;
static const double OVER_ITS_SPOT_M = 2;

/* A vehicle is late after this many times its flight, and these seconds more. */
static const double LATE_FACTOR = 1.5;
static const double LATE_S = 15;

static bool is_between_points(const struct member *member)
{
    return member->record.duty == DUTY_FREE || member->record.duty == DUTY_SPARE;
}

static void park_if_landed(struct ground *ground, struct member *member)
{
    enum duty duty = member->record.duty;
    bool at_rest = member->online && member->status.landed && member->status.mode == MODE_WAITING &&
                   member_acknowledged(member);

    member->has_flown |= !member->status.landed || duty == DUTY_MEASURE;
    if (at_rest && duty != DUTY_PARKED && !member_is_at_work(member) && duty != DUTY_MANUAL) {
        journal_member(ground, member, "landed",
                       member->has_flown ? "has landed." : "stays on its pad.");
        member->has_flown = false;
        member_set_duty(member, DUTY_PARKED, 0);
        member_set_mission(member, 0, 0);
        member_learn_pad(member);
        airspace_narrow(ground, member);
    }
}

static bool join_mission(struct ground *ground, struct member *member)
{
    int64_t mission_id = ground->mission.id;
    int64_t task_id;
    struct error err;

    if (member->record.mission_id == mission_id) {
        return true;
    }
    if (!vehicles_ensure_task(ground->config.fleet, &member->record, mission_id, &task_id, &err)) {
        journal_trouble(ground, &err);
        return false;
    }
    if (member->record.mission_id) {
        journal_member(ground, member, "moved_on",
                       "goes on to mission %" PRId64 " without landing.", mission_id);
    }
    member_set_mission(member, mission_id, task_id);
    return true;
}

static void note_refusal(struct ground *ground, const struct member *member,
                         const struct member *blocker, int64_t point_id)
{
    char *message = text_format("Vehicle %" PRIu32 " is not cleared for point %" PRId64
                                ": it could meet vehicle %" PRIu32 " in a climb or a descent.",
                                member->record.id, point_id, blocker->record.id);

    journal_add(ground, &(struct mission_event){ .mission_id = ground->mission.id,
                                                 .time_ms = ground->now_ms,
                                                 .drone_id = member->record.id,
                                                 .point_id = point_id,
                                                 .code = "not_cleared",
                                                 .message = message });
    free(message);
}

/* Whoever is in the way is out already, and takes the point unless this one is clear first. Waiting
 * alone would not do: a spare stays where it is until every point is measured. */
static void hand_over(struct ground *ground, struct member *member, struct member *blocker,
                      const struct open_point *point)
{
    int64_t point_id = point->id;
    bool blocker_can_take_it = fresh_battery_allows_point(ground, blocker, point);

    if (member->blocked_point_id != point_id) {
        note_refusal(ground, member, blocker, point_id);
    }
    member->blocked_point_id = point_id;
    if (blocker_can_take_it) {
        blocker->handed_point_id = point_id;
    }
    bool block_each_other = member->handed_point_id == point_id &&
                            blocker->blocked_point_id == point_id &&
                            member->record.duty == DUTY_SPARE && blocker < member;
    if ((block_each_other || !blocker_can_take_it) && blocker->record.duty == DUTY_SPARE &&
        blocker->record.service == SERVICE_ON) {
        journal_member(ground, blocker, "sent_home",
                       "goes home to make way for vehicle %" PRIu32 ".", member->record.id);
        member_set_duty(blocker, DUTY_RECALLED, 0);
    }
    ground->planning.idle_since_ms = NEVER_MS;
}

static void note_departure(struct ground *ground, const struct member *member,
                           const struct open_point *point)
{
    char height[48] = "";

    if (!isnan(point->height_m) && !ground->config.limits.shares_heights) {
        snprintf(height, sizeof height, ", to measure at %g m", point->height_m);
    }
    journal_member(
        ground, member, "assigned", "flies to point %" PRId64 " at %.0f m%s%s.", point->id,
        ground->config.limits.shares_heights && !isnan(point->height_m)
            ? point->height_m
            : member_cruise_height_m(ground, member),
        member->record.clearance.via_pad ? ", by way of its pad to keep off another's" : "",
        height);
}

static double cleared_leg_s(const struct ground *ground, const struct member *member,
                            struct flight_place target)
{
    const struct flight_model model = battery_flight_model(ground, member);
    const struct flight_place over_pad = { model.pad, NAN };

    if (!member->record.clearance.via_pad) {
        return flight_leg_s(&model, member_place(member), target);
    }
    return flight_leg_s(&model, member_place(member), over_pad) +
           flight_leg_s(&model, over_pad, target);
}

/* True if it was sent. */
static bool send_to(struct ground *ground, struct member *member, const struct open_point *point)
{
    const struct flight_place target = { point->place, point->height_m };
    struct member *blocker = airspace_grant_leg(ground, member, target);

    if (blocker) {
        hand_over(ground, member, blocker, point);
    }
    if (blocker || !join_mission(ground, member)) {
        return false;
    }
    if (member->record.clearance.via_pad && !battery_allows_point_via_pad(ground, member, point)) {
        safety_recall_for_battery(ground, member);
        return false;
    }
    double expected_s = cleared_leg_s(ground, member, target) + ground->mission.terms.dwell_s;
    member_set_duty(member, DUTY_MEASURE, point->id);
    member->late_ms = ground->now_ms + llround(1000 * (LATE_FACTOR * expected_s + LATE_S));
    member->blocked_point_id = 0;
    note_departure(ground, member, point);
    ground->planning.idle_since_ms = NEVER_MS;
    ground->planning.said_waiting = false;
    return true;
}

static const struct open_point *next_point(struct ground *ground, struct member *member)
{
    const struct open_point *handed = progress_find_point(ground, member->handed_point_id);

    if (handed && !progress_point_is_taken(ground, handed->id) && is_between_points(member)) {
        return handed;
    }
    member->handed_point_id = 0;
    return planning_next_point(ground, member);
}

/* A leg is cleared from a known place, so one that is moving stops first. */
static void stop_for_new_work(struct member *member)
{
    if (member->record.duty != DUTY_SPARE) {
        member_set_duty(member, DUTY_SPARE, 0);
    }
}

/* One that has just finished waits for the policy to hear of that before it becomes a spare. */
static void go_without_work(struct ground *ground, struct member *member)
{
    if (member->record.duty != DUTY_FREE) {
        planning_offer_what_is_left(ground);
    } else if (member->replanned_for_order != member->record.order_id) {
        member->replanned_for_order = member->record.order_id;
        planning_refresh(ground);
    } else if (!planning_is_pending(ground)) {
        journal_member(ground, member, "holding", "waits as a spare.");
        member_set_duty(member, DUTY_SPARE, 0);
    }
}

/* False if it has none. */
static bool find_work(struct ground *ground, struct member *member)
{
    const struct open_point *point = next_point(ground, member);

    if (!point || !member_is_available(ground, member)) {
        return false;
    }
    if (!battery_allows_point(ground, member, point)) {
        if (is_between_points(member)) {
            safety_recall_for_battery(ground, member);
        }
        planning_offer_again(ground);
        return true;
    }
    if (member->record.duty != DUTY_PARKED && !member_is_still(member) &&
        !ground->config.limits.shares_heights) {
        stop_for_new_work(member);
        return true;
    }
    return send_to(ground, member, point);
}

static void enlist(struct ground *ground, struct member *member)
{
    if (journal_can_store(ground) && picture_has_vehicle(ground, member) &&
        join_mission(ground, member)) {
        member_set_duty(member, DUTY_SWARM, 0);
    } else if (member->record.duty == DUTY_FREE) {
        member_set_duty(member, DUTY_SPARE, 0);
    }
}

/* One that cannot be heard is left to it for as long as its mission lasts. */
static void release_from_swarm(struct ground *ground, struct member *member)
{
    bool is_its_mission = call_is_open(ground) && member->record.mission_id == ground->mission.id;

    if (!is_its_mission ||
        (member->online && member->status.ready && !member_is_available(ground, member))) {
        member_set_duty(member, DUTY_SPARE, 0);
    }
}

static void employ(struct ground *ground, struct member *member)
{
    bool can_take_part =
        journal_can_store(ground) && (!is_between_points(member) || join_mission(ground, member));

    if (can_take_part && !find_work(ground, member)) {
        go_without_work(ground, member);
    }
}

static void land_when_clear(struct ground *ground, struct member *member)
{
    struct geo_point here = member->status.position.point;
    bool has_spot = geo_distance_m(here, member->record.clearance.spot) < OVER_ITS_SPOT_M;

    if (geo_distance_m(here, member->record.pad) < AS_GOOD_AS_HOME_M ||
        airspace_neighbour(ground, member, here)) {
        journal_member(ground, member, "landing", "is near the pads, and lands on its own.");
        member_set_duty(member, DUTY_RECALLED, 0);
    } else if (zones_room_m(&ground->fences.routers.zones, here, 0) < ZONE_MARGIN_M) {
        journal_member(ground, member, "landing",
                       "is over ground that is out of bounds, and lands on its pad.");
        member_set_duty(member, DUTY_RECALLED, 0);
    } else if (has_spot || !airspace_grant_spot(ground, member)) {
        journal_member(ground, member, "landing", "lands where it is.");
        member_set_duty(member, DUTY_ALIGHTING, 0);
    } else if (!battery_allows_staying_out(ground, member)) {
        safety_recall_for_battery(ground, member);
    } else if (member->said_holding_for_order != member->record.order_id) {
        member->said_holding_for_order = member->record.order_id;
        journal_member(ground, member, "holding",
                       "holds until no lower vehicle could pass beneath it.");
    }
}

static void notice_changes(struct ground *ground, struct member *member)
{
    bool available = member_is_available(ground, member);

    if (available != member->was_available) {
        member->was_available = available;
        ground->queue_changed = true;
        planning_refresh(ground);
    }
    if (ground->now_ms >= member->late_ms) {
        member->late_ms = NEVER_MS;
        journal_member(ground, member, "late", "is late, so the rest is planned again.");
        planning_refresh(ground);
    }
}

static void stand_down(struct ground *ground, struct member *member)
{
    if (!turns_keep_airborne(ground) && !airspace_pad_is_crossed(ground, member)) {
        if (member->has_flown) {
            journal_member(ground, member, "landing", "returns to its pad.");
        }
        member_set_duty(member, DUTY_LANDING, 0);
    } else if (member->record.duty == DUTY_FREE) {
        journal_member(ground, member, "holding", "stays airborne for what comes next.");
        member_set_duty(member, DUTY_SPARE, 0);
    }
}

void dispatch_member(struct ground *ground, struct member *member)
{
    park_if_landed(ground, member);
    notice_changes(ground, member);
    if (member->record.duty == DUTY_SWARM) {
        release_from_swarm(ground, member);
    }

    enum duty duty = member->record.duty;
    if (duty == DUTY_STOPPING && member_is_still(member)) {
        land_when_clear(ground, member);
    }
    bool is_held = member->record.service == SERVICE_HELD ||
                   (ground->mission.started && ground->mission.paused);
    if (is_held && (duty == DUTY_FREE || member_is_at_work(member))) {
        journal_member(ground, member, "holding", "holds where it is.");
        member_set_duty(member, DUTY_SPARE, 0);
    }
    if (is_held || !member->online || member->status.was_driven ||
        member_is_finishing(ground, member) ||
        !(is_between_points(member) || duty == DUTY_PARKED || duty == DUTY_LANDING)) {
        return;
    }
    bool is_wanted = ground->mission.started && member_suits_mission(ground, member);
    if (is_wanted && call_is_open(ground)) {
        enlist(ground, member);
    } else if (is_wanted) {
        employ(ground, member);
    } else if (is_between_points(member) && !ground->queue_changed) {
        stand_down(ground, member);
    }
}
