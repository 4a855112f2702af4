#include "ground/fleet/manual_control.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "ground/airspace/layers.h"
#include "ground/assign/replanning.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/record/journal.h"
#include "ground/record/publish.h"

static bool register_spell(struct ground *ground, const struct member *member,
                           struct stream_name *stream, struct error *err)
{
    struct db *fleet = ground->config.fleet;

    if (!db_begin(fleet, err)) {
        return false;
    }
    char *name = text_format("Vehicle %" PRIu32 ", by hand", member->record.id);
    bool ok =
        missions_register(fleet, &(struct mission_label){ .name = name, .is_by_hand = true },
                          ground->now_ms, &stream->mission_id, err) &&
        vehicles_ensure_task(fleet, &member->record, stream->mission_id, &stream->task_id, err);
    free(name);
    return db_end(fleet, ok, err);
}

/* A mission of its own keeps the flight's history, and lets the one that it has left finish. */
static bool give_own_mission(struct ground *ground, struct member *member, struct error *err)
{
    struct stream_name stream;

    if (!register_spell(ground, member, &stream, err)) {
        return false;
    }
    member->manual_mission_id = stream.mission_id;
    member_set_mission(member, stream.mission_id, stream.task_id);
    return true;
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

    if (!member->online || status->is_overridden || !(status->was_driven || duty == DUTY_MANUAL)) {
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

/* A measurement may come long after its spell by hand, which the ground may never have heard of. */
static bool find_spell(struct ground *ground, struct member *member, int64_t time_ms,
                       struct stream_name *stream, struct error *err)
{
    struct db *fleet = ground->config.fleet;
    const struct vehicle_record *record = &member->record;
    bool is_by_hand = false;

    if (record->duty == DUTY_MANUAL && !has_own_mission(member) &&
        !give_own_mission(ground, member, err)) {
        return false;
    }
    if (has_own_mission(member)) {
        *stream = (struct stream_name){ record->mission_id, .task_id = record->task_id };
        return true;
    }
    return vehicles_find_stream(fleet, record->id, time_ms, stream, err) &&
           missions_is_by_hand(fleet, stream->mission_id, &is_by_hand, err) &&
           (is_by_hand || register_spell(ground, member, stream, err));
}

static bool store(struct ground *ground, struct member *member,
                  const struct mesh_measurement *taken, struct error *err)
{
    struct stream_name stream;

    if (!find_spell(ground, member, taken->time_ms, &stream, err)) {
        return false;
    }
    struct mission_reading reading = { *taken, stream.task_id, member->record.sensor_id };
    reading.measurement.mission_id = stream.mission_id;
    if (!missions_add_unasked(ground->config.fleet, &reading.measurement, err)) {
        return false;
    }
    bridge_reading(ground, &reading);
    journal_measurement(ground, &reading.measurement, true);
    return true;
}

bool by_hand_take_measurement(struct ground *ground, struct member *member,
                              const struct mesh_measurement *taken, struct error *err)
{
    bool is_repeat = false;

    return missions_have_unasked(ground->config.fleet, taken, &is_repeat, err) &&
           (is_repeat || store(ground, member, taken, err));
}
