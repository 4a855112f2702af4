#include "ground/operator/operator_commands.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "ground/dispatch/service.h"
#include "sql/missions/missions.h"

static bool is_paused(struct db *db, int64_t mission_id)
{
    struct error err;
    json_t *summary = missions_summary(db, mission_id, &err);
    bool paused = json_is_true(json_object_get(summary, "paused"));

    json_decref(summary);
    return paused;
}

static bool pause_mission(const struct operator_commands *commands, int64_t mission_id,
                          struct error *err)
{
    const struct open_mission *open = &commands->progress->mission;
    bool has_fleet = mission_id == open->id && open->is_started;
    bool was_paused = is_paused(commands->db, mission_id);

    if (!missions_pause(commands->db, mission_id, has_fleet, err)) {
        return false;
    }
    if (!was_paused) {
        journal_mission(commands->journal, mission_id, "paused", "Paused by an operator.");
    }
    scheduler_invalidate(commands->scheduler);
    if (mission_id == open->id) {
        progress_set_paused(commands->progress, true);
    }
    return true;
}

static bool resume_mission(const struct operator_commands *commands, int64_t mission_id,
                           struct error *err)
{
    const struct open_mission *open = &commands->progress->mission;
    bool was_paused = is_paused(commands->db, mission_id);

    if (!missions_resume(commands->db, mission_id, err)) {
        return false;
    }
    if (was_paused) {
        journal_mission(commands->journal, mission_id, "resumed", "Resumed by an operator.");
    }
    scheduler_invalidate(commands->scheduler);
    if (mission_id == open->id && open->is_paused) {
        progress_set_paused(commands->progress, false);
        replanning_restart(commands->replanning);
    }
    return true;
}

static bool abort_mission(const struct operator_commands *commands, int64_t mission_id,
                          struct error *err)
{
    const struct open_mission *open = &commands->progress->mission;

    if (!missions_abort(commands->db, mission_id, commands->fleet->now_ms, err)) {
        return false;
    }
    journal_mission(commands->journal, mission_id, "aborted", "Aborted by an operator.");
    scheduler_invalidate(commands->scheduler);
    /* If no mission is open, this still ends the vehicles' linger. */
    if (mission_id == open->id || !open->id) {
        progress_drop_mission(commands->progress);
    }
    return true;
}

/* A vehicle in the air gets the duty. A parked vehicle is only taken out of service. */
static void hold_with_duty(struct fleet_vehicle *vehicle, enum duty duty)
{
    service_hold(vehicle);
    if (vehicle->work.duty != DUTY_PARKED && vehicle->work.duty != duty) {
        fleet_vehicle_set_duty(vehicle, duty);
    }
}

static void hold_vehicle(struct journal *journal, struct fleet_vehicle *vehicle)
{
    journal_vehicle(journal, vehicle, "held", "is held by an operator.");
    hold_with_duty(vehicle, DUTY_HOLDING);
}

static void recall_vehicle(struct journal *journal, struct fleet_vehicle *vehicle)
{
    journal_vehicle(journal, vehicle, "recalled", "is recalled by an operator.");
    hold_with_duty(vehicle, DUTY_RECALLED);
}

static void land_vehicle(struct journal *journal, struct fleet_vehicle *vehicle)
{
    bool is_landing = vehicle->work.duty == DUTY_LANDING_IN_PLACE;

    journal_vehicle(journal, vehicle, "told_to_land", "is told by an operator to land.");
    hold_with_duty(vehicle, is_landing ? DUTY_LANDING_IN_PLACE : DUTY_WAITING_TO_LAND);
}

/* An operator vouches for a vehicle's state as shown, so a vehicle out of contact is left alone. */
static void release_vehicle(struct journal *journal, struct fleet_vehicle *vehicle)
{
    if (vehicle->contact.is_online) {
        journal_vehicle(journal, vehicle, "released", "is released by an operator.");
        service_release(vehicle);
    }
}

/* A command for a single vehicle is refused if the vehicle lacks what the command needs. */
static const struct command {
    const char *name;
    bool (*for_mission)(const struct operator_commands *commands, int64_t mission_id,
                        struct error *err);
    void (*for_vehicle)(struct journal *journal, struct fleet_vehicle *vehicle);
    bool needs_contact;
    bool needs_control; /* Neither a pilot nor a failsafe is flying the vehicle. */
} COMMANDS[] = {
    { "pause", .for_mission = pause_mission },
    { "resume", .for_mission = resume_mission },
    { "abort", .for_mission = abort_mission },
    { "hold", .for_vehicle = hold_vehicle, .needs_control = true },
    { "recall", .for_vehicle = recall_vehicle },
    { "land", .for_vehicle = land_vehicle, .needs_control = true },
    { "release", .for_vehicle = release_vehicle, .needs_contact = true },
};

static json_t *command_vehicle(const struct operator_commands *commands,
                               const struct command *command, int64_t id, struct error *err)
{
    struct fleet_vehicle *vehicle = fleet_state_find_enrolled(commands->fleet, id, err);

    if (!vehicle) {
        return NULL;
    }
    if (command->needs_contact && !vehicle->contact.is_online) {
        error_set(err, ERROR_CONFLICT, "not_in_contact", "vehicle %" PRId64 " is not in contact",
                  id);
        return NULL;
    }
    if (command->needs_control && vehicle->contact.is_online && vehicle->status.is_overridden) {
        error_set(
            err, ERROR_CONFLICT, "takes_no_orders",
            "vehicle %" PRId64
            " is being flown by a pilot or a failsafe, and takes no orders until it has landed",
            id);
        return NULL;
    }
    command->for_vehicle(commands->journal, vehicle);
    return vehicle_report_describe(commands->report, vehicle);
}

static json_t *command_fleet(const struct operator_commands *commands,
                             const struct command *command)
{
    FOR_EACH_VEHICLE (vehicle, commands->fleet) {
        if (fleet_vehicle_is_enrolled(vehicle)) {
            command->for_vehicle(commands->journal, vehicle);
        }
    }
    return vehicle_report_describe_fleet(commands->report);
}

static const struct command *find_command(const char *name, bool is_for_mission, struct error *err)
{
    for (size_t i = 0; name && i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(name, COMMANDS[i].name) == 0 && is_for_mission == !COMMANDS[i].for_vehicle) {
            return &COMMANDS[i];
        }
    }
    error_set(err, ERROR_NOT_FOUND, "unknown_command", "%s",
              is_for_mission ? "with a missionId, the command must be pause, resume or abort"
                             : "for vehicles, the command must be hold, recall, land or release");
    return NULL;
}

/* A client that leaves out an id by mistake must not command the whole fleet. */
static bool check_one_target(int64_t mission_id, int64_t drone_id, bool is_for_all,
                             struct error *err)
{
    return (mission_id != 0) + (drone_id != 0) + is_for_all == 1 ||
           FAIL(err, ERROR_INVALID, "bad_request",
                "a command needs exactly one of missionId, droneId and \"all\":true");
}

json_t *operator_commands_run(const struct operator_commands *commands, json_t *body,
                              struct error *err)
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

    if (!fields_read(body, "command", fields, COUNT_OF(fields), err) ||
        !check_one_target(mission_id, drone_id, is_for_all, err)) {
        return NULL;
    }
    const struct command *command = find_command(name, mission_id, err);
    if (!command) {
        return NULL;
    }
    if (command->for_vehicle) {
        return is_for_all ? command_fleet(commands, command)
                          : command_vehicle(commands, command, drone_id, err);
    }
    return command->for_mission(commands, mission_id, err)
               ? missions_summary(commands->db, mission_id, err)
               : NULL;
}
