/* What operators can tell a mission or a vehicle to do. Each command may be repeated harmlessly. */
#include <inttypes.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "ground/assign/replanning.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/fleet/service.h"
#include "ground/missions/progress.h"
#include "ground/record/journal.h"
#include "ground/record/publish.h"

static void note(struct ground *ground, int64_t mission_id, const char *code, const char *message)
{
    journal_add(ground, &(struct mission_event){ .mission_id = mission_id,
                                                 .time_ms = ground->now_ms,
                                                 .code = code,
                                                 .message = message });
}

static bool is_paused(struct ground *ground, int64_t mission_id)
{
    struct error err;
    json_t *summary = missions_summary(ground->config.fleet, mission_id, &err);
    bool paused = json_is_true(json_object_get(summary, "paused"));

    json_decref(summary);
    return paused;
}

static bool pause_mission(struct ground *ground, int64_t mission_id, struct error *err)
{
    bool has_fleet = mission_id == ground->mission.id && ground->mission.started;
    bool was_paused = is_paused(ground, mission_id);

    if (!missions_pause(ground->config.fleet, mission_id, has_fleet, err)) {
        return false;
    }
    if (!was_paused) {
        note(ground, mission_id, "paused", "Paused by an operator.");
    }
    ground->queue_changed = true;
    ground->mission.paused |= mission_id == ground->mission.id;
    return true;
}

static bool resume_mission(struct ground *ground, int64_t mission_id, struct error *err)
{
    bool was_paused = is_paused(ground, mission_id);

    if (!missions_resume(ground->config.fleet, mission_id, err)) {
        return false;
    }
    if (was_paused) {
        note(ground, mission_id, "resumed", "Resumed by an operator.");
    }
    ground->queue_changed = true;
    if (mission_id == ground->mission.id && ground->mission.paused) {
        ground->mission.paused = false;
        planning_restart(ground);
    }
    return true;
}

static bool abort_mission(struct ground *ground, int64_t mission_id, struct error *err)
{
    if (!missions_abort(ground->config.fleet, mission_id, ground->now_ms, err)) {
        return false;
    }
    note(ground, mission_id, "aborted", "Aborted by an operator.");
    ground->queue_changed = true;
    if (mission_id == ground->mission.id || !ground->mission.id) {
        progress_drop_mission(ground);
    }
    return true;
}

/* One that is in the air gets the duty; on the ground it is only taken out of service. */
static void take_in_hand(struct member *member, enum duty duty)
{
    service_set(member, SERVICE_HELD);
    if (member->record.duty != DUTY_PARKED && member->record.duty != duty) {
        member_set_duty(member, duty, 0);
    }
}

static void hold_vehicle(struct ground *ground, struct member *member)
{
    journal_member(ground, member, "held", "is held by an operator.");
    take_in_hand(member, DUTY_SPARE);
}

static void recall_vehicle(struct ground *ground, struct member *member)
{
    journal_member(ground, member, "recalled", "is recalled by an operator.");
    take_in_hand(member, DUTY_RECALLED);
}

static void land_vehicle(struct ground *ground, struct member *member)
{
    journal_member(ground, member, "told_to_land", "is told by an operator to land.");
    take_in_hand(member, member->record.duty == DUTY_ALIGHTING ? DUTY_ALIGHTING : DUTY_STOPPING);
}

/* A release is of the vehicle as the operator sees it, so one that is not in contact gets none. */
static void release_vehicle(struct ground *ground, struct member *member)
{
    if (member->online) {
        journal_member(ground, member, "released", "is released by an operator.");
        service_set(member, SERVICE_ON);
    }
}

static const struct command {
    const char *name;
    bool (*for_mission)(struct ground *ground, int64_t mission_id, struct error *err);
    void (*for_vehicle)(struct ground *ground, struct member *member);
} COMMANDS[] = {
    { "pause", .for_mission = pause_mission },     { "resume", .for_mission = resume_mission },
    { "abort", .for_mission = abort_mission },     { "hold", .for_vehicle = hold_vehicle },
    { "recall", .for_vehicle = recall_vehicle },   { "land", .for_vehicle = land_vehicle },
    { "release", .for_vehicle = release_vehicle },
};

static json_t *command_vehicle(struct ground *ground, const struct command *command, int64_t id,
                               struct error *err)
{
    struct member *member = member_find(ground, id);

    if (!member || !member->record.sensor_id) {
        error_set(err, ERROR_NOT_FOUND, "unknown_drone",
                  "the ground has never heard a vehicle %" PRId64, id);
        return NULL;
    }
    if (command->for_vehicle == release_vehicle && !member->online) {
        error_set(err, ERROR_CONFLICT, "not_in_contact", "vehicle %" PRId64 " is not in contact",
                  id);
        return NULL;
    }
    if ((command->for_vehicle == hold_vehicle || command->for_vehicle == land_vehicle) &&
        member->online && member->status.is_overridden) {
        error_set(err, ERROR_CONFLICT, "takes_no_orders",
                  "vehicle %" PRId64 " is flown by a pilot or a failsafe until it has landed", id);
        return NULL;
    }
    command->for_vehicle(ground, member);
    return bridge_describe(ground, member);
}

static json_t *command_fleet(struct ground *ground, const struct command *command)
{
    FOR_EACH_MEMBER (member, ground) {
        if (member->record.sensor_id) {
            command->for_vehicle(ground, member);
        }
    }
    return ground_fleet(ground);
}

static const struct command *find_command(const char *name, bool is_for_mission, struct error *err)
{
    for (size_t i = 0; name && i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(name, COMMANDS[i].name) == 0 && is_for_mission == !COMMANDS[i].for_vehicle) {
            return &COMMANDS[i];
        }
    }
    error_set(err, ERROR_NOT_FOUND, "unknown_command", "%s",
              is_for_mission ? "with a missionId, the command is pause, resume or abort"
                             : "for vehicles, the command is hold, recall, land or release");
    return NULL;
}

/* A client that has lost an id must not command the whole fleet by it. */
static bool check_one_target(int64_t mission_id, int64_t drone_id, bool is_for_all,
                             struct error *err)
{
    return (mission_id != 0) + (drone_id != 0) + is_for_all == 1 ||
           FAIL(err, ERROR_INVALID, "bad_request",
                "a command has one of missionId, droneId and \"all\":true");
}

json_t *ground_command(struct ground *ground, int64_t now_ms, json_t *body, struct error *err)
{
    const char *name = NULL;
    int64_t mission_id = 0;
    int64_t drone_id = 0;
    bool is_for_all = false;
    const struct field fields[] = {
        { "command", .text = &name, .limit = FIELD_NAME_BYTES },
        { "missionId", .id = &mission_id },
        { "droneId", .id = &drone_id },
        { "all", .flag = &is_for_all },
    };

    ground->now_ms = now_ms;
    if (!fields_read(body, "command", fields, COUNT_OF(fields), err) ||
        !check_one_target(mission_id, drone_id, is_for_all, err)) {
        return NULL;
    }
    const struct command *command = find_command(name, mission_id, err);
    if (!command) {
        return NULL;
    }
    if (command->for_vehicle) {
        return is_for_all ? command_fleet(ground, command)
                          : command_vehicle(ground, command, drone_id, err);
    }
    return command->for_mission(ground, mission_id, err)
               ? missions_summary(ground->config.fleet, mission_id, err)
               : NULL;
}
