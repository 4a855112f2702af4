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

bool by_hand_take_measurement(struct ground *ground, struct member *member,
                              const struct mesh_measurement *taken, struct error *err)
{
    struct mission_reading reading = { *taken, .sensor_id = member->record.sensor_id };

    if (taken->order_id == member->manual_result_id) {
        return true;
    }
    if (!has_own_mission(member) && member->record.duty == DUTY_MANUAL &&
        !give_own_mission(ground, member, err)) {
        return false;
    }
    member->manual_result_id = taken->order_id;
    reading.measurement.mission_id = member->record.mission_id;
    reading.task_id = member->record.task_id;
    if (reading.task_id) {
        bridge_reading(ground, &reading);
    }
    journal_member(ground, member, "measured_by_hand", "measured by hand: %s %.4g %s.",
                   taken->magnitude, taken->value, taken->unit);
    return true;
}
