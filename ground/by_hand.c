#include "ground/by_hand.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "ground/airspace.h"
#include "ground/bridge.h"
#include "ground/journal.h"
#include "ground/member.h"
#include "ground/planning.h"

/* A mission of its own keeps the flight's history, and lets the one that it has left finish. */
static bool give_own_mission(struct ground *ground, struct member *member, struct error *err)
{
    struct db *fleet = ground->config.fleet;
    char *name = text_format("Vehicle %" PRIu32 ", by hand", member->record.id);
    int64_t mission_id = 0;
    int64_t task_id = 0;
    bool ok = db_begin(fleet, err) &&
              db_end(fleet,
                     missions_register(fleet, &(struct mission_label){ .name = name },
                                       ground->now_ms, &mission_id, err) &&
                         vehicles_ensure_task(fleet, &member->record, mission_id, &task_id, err),
                     err);

    if (ok) {
        member->manual_mission_id = mission_id;
        member_set_mission(member, mission_id, task_id);
    }
    free(name);
    return ok;
}

static bool has_own_mission(const struct member *member)
{
    return member->manual_mission_id && member->manual_mission_id == member->record.mission_id;
}

static void follow(struct ground *ground, struct member *member)
{
    struct error err;

    if (member->record.duty != DUTY_MANUAL) {
        journal_member(ground, member, "taken_over", "is taken over by hand.");
        member_set_duty(member, DUTY_MANUAL, 0);
        planning_refresh(ground);
    }
    airspace_follow(ground, member);
    if (!member->status.landed && !has_own_mission(member) && journal_can_store(ground) &&
        !give_own_mission(ground, member, &err)) {
        journal_trouble(ground, &err);
    }
}

void by_hand_watch(struct ground *ground, struct member *member)
{
    const struct mesh_status *status = &member->status;
    enum duty duty = member->record.duty;
    bool is_told_to_stop =
        member_has_order(member) && !member_is_at_work(member) && !member_acknowledged(member);

    if (!member->online || status->on_its_own || !(status->was_driven || duty == DUTY_MANUAL)) {
        return;
    }
    if (status->mode == MODE_MANUAL && member_may_be_driven(ground, member)) {
        follow(ground, member);
    } else if (!is_told_to_stop) {
        airspace_follow(ground, member);
        journal_member(ground, member, "handed_back", "is back with the fleet.");
        member_set_duty(member, member_is_coming_down(member) ? DUTY_RECALLED : DUTY_SPARE, 0);
    }
}

/* The one that it had then: a measurement may come long after the link has ended a spell by hand.
 */
static bool find_task(struct ground *ground, struct member *member, struct mission_reading *reading,
                      struct error *err)
{
    const struct vehicle_record *record = &member->record;

    if (record->duty == DUTY_MANUAL && !has_own_mission(member) &&
        !give_own_mission(ground, member, err)) {
        return false;
    }
    struct stream_name stream = { record->mission_id, .task_id = record->task_id };
    bool ok =
        has_own_mission(member) || vehicles_find_stream(ground->config.fleet, record->id,
                                                        reading->measurement.time_ms, &stream, err);

    reading->measurement.mission_id = stream.mission_id;
    reading->task_id = stream.task_id;
    return ok;
}

bool by_hand_take_measurement(struct ground *ground, struct member *member,
                              const struct mesh_measurement *taken, struct error *err)
{
    struct mission_reading reading = { *taken, .sensor_id = member->record.sensor_id };
    bool is_stored = false;

    if (!find_task(ground, member, &reading, err) ||
        (reading.task_id &&
         !missions_add_unasked(ground->config.fleet, &reading.measurement, &is_stored, err))) {
        return false;
    }
    if (is_stored) {
        bridge_reading(ground, &reading);
    }
    if (is_stored || !reading.task_id) {
        journal_measurement(ground, &reading.measurement, true);
    }
    return true;
}
