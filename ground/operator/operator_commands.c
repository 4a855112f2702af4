#include "ground/operator/operator_commands.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/checks/battery.h"
#include "ground/dispatch/service.h"

enum { LONGEST_LOOKUP_MS = 200, MAX_LOOKUPS = 256 };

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
        battery_note_release(journal->fleet->config, vehicle);
        service_release(vehicle);
    }
}

/* A command for a single vehicle is refused if the vehicle lacks what the command needs. */
static const struct command {
    const char *name;
    void (*for_mission)(const struct mission_commands *commands, const struct live_mission *mission,
                        bool has_fleet);
    void (*for_vehicle)(struct journal *journal, struct fleet_vehicle *vehicle);
    bool needs_contact;
    bool needs_control;  /* Neither a pilot nor a failsafe is flying the vehicle. */
    bool starts_flights; /* It is never replayed: when in doubt, a vehicle stays down. */
} COMMANDS[] = {
    { "pause", .for_mission = mission_commands_pause },
    { "resume", .for_mission = mission_commands_resume, .starts_flights = true },
    { "abort", .for_mission = mission_commands_abort },
    { "hold", .for_vehicle = hold_vehicle, .needs_control = true },
    { "recall", .for_vehicle = recall_vehicle },
    { "land", .for_vehicle = land_vehicle, .needs_control = true },
    { "release", .for_vehicle = release_vehicle, .needs_contact = true, .starts_flights = true },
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

/* An id of 0 stands for every vehicle. */
static void command_vehicles(const struct operator_commands *commands,
                             const struct command *command, int64_t id)
{
    FOR_EACH_VEHICLE (vehicle, commands->fleet) {
        if (fleet_vehicle_is_enrolled(vehicle) && (!id || id == vehicle->id)) {
            command->for_vehicle(commands->journal, vehicle);
        }
    }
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

/* A command that has been read, and whose caller waits for an answer. */
struct call {
    const struct command *command;
    int64_t mission_id;
    int64_t drone_id;
    bool has_fleet; /* Whether the mission had the fleet when the command came. */
    const struct audit_entry *audit;
    struct ground_caller caller;
    int64_t since_ms;
};

/* Takes over the answer, which is NULL if the command was refused. */
static void conclude(const struct operator_commands *commands, const struct call *call,
                     json_t *answer, const struct error *refusal)
{
    if (!answer) {
        ground_caller_refuse(&call->caller, refusal);
        return;
    }
    int64_t number = command_log_add(commands->log, call->command->name, call->mission_id,
                                     call->drone_id, call->has_fleet, call->audit);
    command_answers_hold(commands->answers, call->caller, answer, number, call->mission_id,
                         call->since_ms);
}

static void refuse_ended_mission(int64_t mission_id, const char *state, struct error *err)
{
    error_set(err, ERROR_CONFLICT, "mission_over",
              "mission %" PRId64 " is %s, not queued or running", mission_id, state);
}

static json_t *command_mission(const struct operator_commands *commands,
                               const struct command *command, const struct live_mission *mission,
                               bool has_fleet, struct error *err)
{
    if (mission->aborted_ms) {
        refuse_ended_mission(mission->id, "aborted", err);
        return NULL;
    }
    /* A stop is never refused. Without resumes, only so many stops can wait to be stored. */
    if (command->starts_flights && store_is_full(commands->store)) {
        error_set(err, ERROR_UNAVAILABLE, "database_busy",
                  "too many changes are waiting to be stored");
        return NULL;
    }
    command->for_mission(commands->missions, mission, has_fleet);
    return live_missions_describe(mission);
}

/* A mission that is not among the live missions has no vehicles. It has ended or never was.
 * The database says which. */
struct mission_lookup {
    struct store_work work;
    struct operator_commands *commands;
    struct call call;
    struct audit_entry audit;
    char *audit_texts[4];
    bool is_answered;
    json_t *summary;
    struct mission_lookup *next;
};

static void remove_lookup(struct mission_lookup *lookup)
{
    struct mission_lookup **link = &lookup->commands->lookups;

    while (*link != lookup) {
        link = &(*link)->next;
    }
    *link = lookup->next;
    lookup->is_answered = true;
}

static bool look_up_mission(struct store_work *work, struct db *db, struct error *err)
{
    struct mission_lookup *lookup = (struct mission_lookup *)work;

    lookup->summary = missions_summary(db, lookup->call.mission_id, err);
    return lookup->summary;
}

static void act_on_lookup(struct store_work *work, const struct error *failure)
{
    struct mission_lookup *lookup = (struct mission_lookup *)work;
    struct operator_commands *commands = lookup->commands;
    const struct call *call = &lookup->call;
    struct error err;

    commands->lookup_count--;
    if (lookup->is_answered) {
        return;
    }
    remove_lookup(lookup);
    if (failure) {
        ground_caller_refuse(&call->caller, failure);
        return;
    }
    live_missions_take_summary(commands->live_missions, lookup->summary);
    refuse_ended_mission(call->mission_id, json_text_at(lookup->summary, "state"), &err);

    const struct live_mission *mission =
        live_missions_find(commands->live_missions, call->mission_id);
    conclude(commands, call,
             mission ? command_mission(commands, call->command, mission, call->has_fleet, &err)
                     : NULL,
             &err);
}

static void release_lookup(struct store_work *work)
{
    struct mission_lookup *lookup = (struct mission_lookup *)work;

    json_decref(lookup->summary);
    for (size_t i = 0; i < COUNT_OF(lookup->audit_texts); i++) {
        free(lookup->audit_texts[i]);
    }
}

static void refuse_for_slow_lookup(const struct call *call)
{
    struct error err;

    error_set(&err, ERROR_UNAVAILABLE, "database_busy",
              "no vehicle is flying mission %" PRId64 ", and fleet.db is too busy to say more",
              call->mission_id);
    ground_caller_refuse(&call->caller, &err);
}

static char *copy_text(const char *text)
{
    return text ? text_format("%s", text) : NULL;
}

static void start_lookup(struct operator_commands *commands, const struct call *call)
{
    if (commands->lookup_count == MAX_LOOKUPS) {
        refuse_for_slow_lookup(call);
        return;
    }
    struct mission_lookup *lookup = memory_new(1, sizeof *lookup);
    *lookup = (struct mission_lookup){
        .work = { .run = look_up_mission, .finish = act_on_lookup, .release = release_lookup },
        .commands = commands,
        .call = *call,
        .next = commands->lookups,
    };
    if (call->audit) {
        char **texts = lookup->audit_texts;
        lookup->audit = *call->audit;
        lookup->audit.actor = texts[0] = copy_text(call->audit->actor);
        lookup->audit.address = texts[1] = copy_text(call->audit->address);
        lookup->audit.action = texts[2] = copy_text(call->audit->action);
        lookup->audit.detail = texts[3] = copy_text(call->audit->detail);
        lookup->call.audit = &lookup->audit;
    }
    commands->lookups = lookup;
    commands->lookup_count++;
    store_add_task(commands->store, &lookup->work);
}

static bool read_call(json_t *body, struct call *call, struct error *err)
{
    const char *name = NULL;
    bool is_for_all = false;
    const struct field fields[] = {
        { "command", .text = &name, .limit = FIELD_NAME_BYTES },
        { "missionId", .id = &call->mission_id },
        { "droneId", .id = &call->drone_id },
        { "all", .flag = &is_for_all },
    };

    if (!fields_read(body, "command", fields, COUNT_OF(fields), err) ||
        !check_one_target(call->mission_id, call->drone_id, is_for_all, err)) {
        return false;
    }
    call->command = find_command(name, call->mission_id, err);
    return call->command;
}

void operator_commands_run(struct operator_commands *commands, json_t *body,
                           const struct audit_entry *audit, struct ground_caller caller)
{
    struct call call = { .audit = audit, .caller = caller, .since_ms = commands->fleet->now_ms };
    struct error err;

    if (!read_call(body, &call, &err)) {
        ground_caller_refuse(&caller, &err);
        return;
    }
    const struct live_mission *mission =
        live_missions_find(commands->live_missions, call.mission_id);
    if (mission) {
        call.has_fleet = active_missions_has_fleet(commands->missions->missions, mission->id);
        conclude(commands, &call,
                 command_mission(commands, call.command, mission, call.has_fleet, &err), &err);
    } else if (call.mission_id) {
        start_lookup(commands, &call);
    } else if (call.drone_id) {
        conclude(commands, &call, command_vehicle(commands, call.command, call.drone_id, &err),
                 &err);
    } else {
        command_vehicles(commands, call.command, 0);
        conclude(commands, &call, vehicle_report_describe_fleet(commands->report), NULL);
    }
}

/* A mission that has been deleted needs no stop. */
static bool replay_for_mission(const struct operator_commands *commands,
                               const struct command *command, const struct logged_command *logged,
                               struct error *err)
{
    json_t *summary = missions_summary(commands->fleet->config->db, logged->mission_id, err);

    if (!summary) {
        return err->kind == ERROR_NOT_FOUND;
    }
    live_missions_take_summary(commands->live_missions, summary);
    json_decref(summary);

    const struct live_mission *mission =
        live_missions_find(commands->live_missions, logged->mission_id);
    if (mission) {
        json_decref(command_mission(commands, command, mission, logged->has_fleet, err));
    }
    return true;
}

static bool replay(const struct operator_commands *commands, const struct logged_command *logged,
                   struct error *err)
{
    const struct command *command = find_command(logged->name, logged->mission_id, err);

    if (!command || command->starts_flights) {
        return true;
    }
    if (logged->mission_id) {
        return replay_for_mission(commands, command, logged, err);
    }
    command_vehicles(commands, command, logged->drone_id);
    return true;
}

bool operator_commands_replay(struct operator_commands *commands, struct error *err)
{
    struct command_log *log = commands->log;
    bool has_lost_commands;

    if (!command_log_open(log, &has_lost_commands, err)) {
        return false;
    }
    for (int64_t number = log->mark.stored_through + 1; number <= log->last_number; number++) {
        const struct logged_command *logged = command_log_find(log, number);
        if (logged) {
            if (!replay(commands, logged, err)) {
                return false;
            }
            command_log_store(log, logged);
        }
    }
    if (has_lost_commands) {
        log_error(
            "some commands may be missing from the command log, so every vehicle is recalled");
        command_vehicles(commands, find_command("recall", false, err), 0);
        command_log_add(log, "recall", 0, 0, false, NULL);
    }
    return true;
}

static int64_t lookup_due_ms(const struct mission_lookup *lookup)
{
    return lookup->call.since_ms +
           ground_config_real_ms(lookup->commands->fleet->config, LONGEST_LOOKUP_MS);
}

static void refuse_lookups_due_by(const struct operator_commands *commands, int64_t time_ms)
{
    for (struct mission_lookup *lookup = commands->lookups; lookup; lookup = lookup->next) {
        if (lookup_due_ms(lookup) <= time_ms) {
            remove_lookup(lookup);
            refuse_for_slow_lookup(&lookup->call);
        }
    }
}

void operator_commands_answer(struct operator_commands *commands)
{
    refuse_lookups_due_by(commands, commands->fleet->now_ms);
    command_answers_send_due(commands->answers);
}

int64_t operator_commands_wake_ms(const struct operator_commands *commands)
{
    int64_t wake_ms = command_answers_wake_ms(commands->answers);

    for (const struct mission_lookup *lookup = commands->lookups; lookup; lookup = lookup->next) {
        wake_ms = lookup_due_ms(lookup) < wake_ms ? lookup_due_ms(lookup) : wake_ms;
    }
    return wake_ms;
}

void operator_commands_close(struct operator_commands *commands)
{
    refuse_lookups_due_by(commands, MISSION_NEVER_MS);
    command_answers_send_all(commands->answers);
}
