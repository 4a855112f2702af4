#include "ground/radio/uplink.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "ground/airspace/shared_heights.h"
#include "ground/assign/replanning.h"
#include "ground/assign/swarm_auction.h"
#include "ground/fleet/battery.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/fleet/manual_control.h"
#include "ground/fleet/service.h"
#include "ground/missions/progress.h"
#include "ground/radio/backfill.h"
#include "ground/record/journal.h"
#include "ground/record/publish.h"

enum { ANNOUNCE_PERIOD_MS = 1000, NEXT_STATUS_MS = 2000, REST_MS = 30000 };

static const double TURN_WEIGHT = 0.02;

static bool enrol(struct ground *ground, struct member *member)
{
    int64_t sensor_id;
    struct error err;

    if (!vehicles_enrol(ground->config.fleet, member->record.id, &sensor_id, &err)) {
        journal_trouble(ground, &err);
        return false;
    }
    member->record.sensor_id = sensor_id;
    return true;
}

/* A vehicle ignores ids below its latest, which a restored database would give it. Such a database
 * may not know that it is flying, either. */
static void catch_up_with_order_ids(struct ground *ground, struct member *member)
{
    struct vehicle_record *record = &member->record;

    if (member->status.order_id <= record->order_id) {
        return;
    }
    record->order_id = member->status.order_id;
    member->unsaved = true;
    if (member_has_order(member) || !member->status.landed) {
        journal_member(ground, member, "sent_home",
                       "has an order that is not on record, and is ordered home.");
        member_set_duty(member, geo_is_fix(record->pad) ? DUTY_RECALLED : DUTY_PARKED, 0);
    }
}

static bool is_obeying(const struct member *member)
{
    enum duty duty = member->record.duty;

    if ((duty == DUTY_SPARE && !member->status.traffic.is_present) || duty == DUTY_STOPPING) {
        return member_is_still(member);
    }
    return member->status.ready && (!member_has_order(member) || member_acknowledged(member));
}

/* A turn in which a result took the place of its status counts as missed, which is rare enough. */
static void rate_link(const struct ground *ground, struct member *member, int64_t stamp_ms)
{
    const struct tdma_schedule *schedule = &ground->config.mesh.schedule;
    double turns =
        round((double)(stamp_ms - member->status.time_ms) / (double)tdma_cycle_ms(schedule));

    member->link_quality =
        member->status.vehicle_id
            ? member->link_quality * pow(1 - TURN_WEIGHT, fmax(turns, 1)) + TURN_WEIGHT
            : 1;
}

void uplink_status(struct ground *ground, const struct mesh_status *status)
{
    struct member *member = member_find(ground, status->vehicle_id);

    if (!member || (member->online && status->time_ms <= member->status.time_ms)) {
        return;
    }
    if (!member->record.sensor_id && !(journal_can_store(ground) && enrol(ground, member))) {
        return;
    }
    bool news = !member->online || status->mode != member->status.mode ||
                status->landed != member->status.landed;
    if (!member->online) {
        journal_member(ground, member, "in_contact", "is in contact.");
    }
    if (status->mode != MODE_MEASURING || member->status.mode != MODE_MEASURING) {
        member->measuring_since_ms = ground->now_ms;
    }
    rate_link(ground, member, status->time_ms);
    gaps_notice(ground, member, status);
    if (status->teleop.port) {
        member->teleop = status->teleop;
    }
    battery_notice(member, status);
    service_notice(ground, member, status);
    member->online = true;
    member->heard_ms = ground->now_ms;
    member->status = *status;
    member_learn_pad(member);
    catch_up_with_order_ids(ground, member);
    call_hear(ground, member);
    traffic_hear(ground, member);
    if (status->hindrance != HINDRANCE_AUTOPILOT) {
        member->located_ms = ground->now_ms;
    }
    if (is_obeying(member)) {
        member->obedient_ms = ground->now_ms;
    }

    bridge_sample(ground,
                  &(struct stream_name){ member->record.mission_id, member->record.task_id,
                                         STREAM_DRONE, member->record.id },
                  status);
    if (news || ground->now_ms - member->announced_ms >= ANNOUNCE_PERIOD_MS) {
        member->announced_ms = ground->now_ms;
        bridge_fleet(ground, member);
    }
}

/* With no room in the beacon, the vehicle says it again and gets its receipt then. */
static void give_receipt(struct ground *ground, uint32_t vehicle_id, uint32_t order_id)
{
    struct mesh_beacon *beacon = &ground->beacon;

    if (beacon->receipt_count < MESH_MAX_RECEIPTS) {
        beacon->receipts[beacon->receipt_count++] = (struct mesh_receipt){ vehicle_id, order_id };
    }
}

static bool take_in(struct ground *ground, struct member *member,
                    const struct mesh_measurement *taken, struct error *err)
{
    struct db *fleet = ground->config.fleet;
    struct mission_reading reading = { *taken, .sensor_id = member->record.sensor_id };
    bool first_for_its_point;

    if (!vehicles_find_task(fleet, &member->record, taken->mission_id, &reading.task_id, err)) {
        return false;
    }
    if (!reading.task_id) {
        journal_member(ground, member, "stray_report",
                       "reported for mission %" PRId64 ", which it never flew.", taken->mission_id);
        return true;
    }
    if (!missions_add_measurement(fleet, taken, &first_for_its_point, err)) {
        return false;
    }
    if (first_for_its_point) {
        member->straight_failures = 0;
        call_note_result(ground);
        member->measured_on_this_pack++;
        bridge_reading(ground, &reading);
        journal_measurement(ground, taken, false);
        progress_point_measured(ground, taken->mission_id, taken->point_id);
        if (member->record.duty == DUTY_FREE) {
            member->finishing_until_ms = ground->now_ms + NEXT_STATUS_MS;
        }
    }
    return true;
}

void uplink_measurement(struct ground *ground, const struct mesh_measurement *measurement)
{
    struct member *member = member_find(ground, measurement->vehicle_id);
    struct error err;

    if (!member || !journal_can_store(ground)) {
        return;
    }
    bool has_original_schema = !member->record.boot_id; /* which cannot name a mission */
    bool is_taken = measurement->mission_id || has_original_schema
                        ? take_in(ground, member, measurement, &err)
                        : by_hand_take_measurement(ground, member, measurement, &err);
    if (is_taken) {
        give_receipt(ground, measurement->vehicle_id, measurement->order_id);
    } else {
        journal_trouble(ground, &err);
    }
}

/* A vehicle that fails everything says nothing about a point, so long as another might succeed. */
static bool may_be_the_points_fault(struct ground *ground, const struct member *failed)
{
    FOR_EACH_MEMBER (member, ground) {
        if (failed->straight_failures > 0 && member->straight_failures == 0 && member->online &&
            member->status.ready) {
            return false;
        }
    }
    return true;
}

static void take_back_order(struct ground *ground, struct member *member,
                            const struct mesh_failure *failure)
{
    int64_t point_id = failure->point_id ? failure->point_id : member->record.point_id;
    bool blames_point =
        member->record.mission_id == ground->mission.id && may_be_the_points_fault(ground, member);

    member->resting_until_ms = ground->now_ms + REST_MS;
    member->straight_failures += !failure->overruled;
    if (!member_is_coming_down(member)) {
        journal_member(ground, member, "sent_home", "is ordered home.");
        member_set_duty(member, DUTY_RECALLED, 0);
    }
    if (blames_point) {
        progress_attempt_failed(ground, point_id, failure->reason);
    }
}

static void note_failure(struct ground *ground, const struct member *member,
                         const struct mesh_failure *failure)
{
    if (failure->falls_back) {
        journal_member(ground, member, "protocol_failed",
                       "goes on with the last script that worked, or the shipped one, after: %s",
                       failure->reason);
    } else {
        journal_member(ground, member, "order_failed", "%s: %s",
                       failure->overruled ? "left its order" : "failed its order", failure->reason);
    }
}

void uplink_failure(struct ground *ground, const struct mesh_failure *failure)
{
    struct member *member = member_find(ground, failure->vehicle_id);

    if (!member) {
        return;
    }
    give_receipt(ground, failure->vehicle_id, failure->order_id);
    if (failure->order_id <= member->failed_order_id) {
        return;
    }
    member->failed_order_id = failure->order_id;
    note_failure(ground, member, failure);
    if (failure->overruled) {
        service_withdraw(member);
    }
    bool is_current = failure->order_id == member->record.order_id && member_has_order(member);
    if (!failure->falls_back && is_current) {
        take_back_order(ground, member, failure);
    }
    if (failure->falls_back && is_current && member_is_at_work(member)) {
        member_set_duty(member, DUTY_SPARE, 0);
        planning_refresh(ground);
    }
}
