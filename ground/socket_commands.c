#include "ground/socket_commands.h"

#include <stdlib.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"

enum { STUCK_AFTER_MS = 5000 };

static const char *find_problem(const struct socket_commands *commands)
{
    const char *problem = ground_problem(commands->ground);

    if (job_thread_busy_ms(commands->store_thread) >= STUCK_AFTER_MS) {
        return "the disk that holds fleet.db is stuck, so vehicles can be stopped but get no work";
    }
    return problem ? problem : mqtt_problem(commands->mqtt);
}

static void add_problem(struct buffer *problems, const char *problem)
{
    if (problem && *problem) {
        buffer_append_format(problems, "%s%s", problems->length ? "; " : "", problem);
    }
}

static json_t *answer_status(void *context, json_t *arguments, struct error *err)
{
    const struct socket_commands *commands = context;
    struct mesh_counts counts = ground_radio_counts(commands->ground);
    json_t *radios = radio_set_describe(commands->radios, commands->ground);
    struct buffer problems = { 0 };

    (void)arguments;
    (void)err;
    add_problem(&problems, find_problem(commands));
    for (size_t i = 0; i < json_array_size(radios); i++) {
        add_problem(&problems, json_text_at(json_array_get(radios, i), "problem"));
    }
    json_t *status =
        json_pack("{s:b, s:s*, s:{s:I, s:I, s:I}, s:o}", "ready", !problems.length, "problem",
                  problems.data, "radio", "accepted", (json_int_t)counts.accepted, "garbage",
                  (json_int_t)counts.garbage, "stale", (json_int_t)counts.stale, "radios", radios);
    buffer_free(&problems);
    return status;
}

static json_t *answer_fleet(void *context, json_t *arguments, struct error *err)
{
    const struct socket_commands *commands = context;

    (void)arguments;
    (void)err;
    return ground_fleet(commands->ground);
}

static void send_answer(void *context, const char *json, const struct error *refusal)
{
    ipc_reply(*(struct ipc_ticket *)context, json, refusal);
    free(context);
}

static bool is_waiting(void *context)
{
    return ipc_is_waiting(*(struct ipc_ticket *)context);
}

static struct ground_caller caller_of(struct ipc_ticket ticket)
{
    struct ipc_ticket *kept = memory_new(1, sizeof *kept);

    *kept = ticket;
    return (struct ground_caller){ send_answer, is_waiting, kept };
}

static void begin_request(void *context, json_t *arguments, struct ipc_ticket ticket)
{
    const struct socket_commands *commands = context;

    ground_request(commands->ground, clock_now_ms(commands->clock), arguments, caller_of(ticket));
}

/* Only the socket takes "audit" out of a command. Over MQTT it is refused as an unknown field. */
static void begin_command(void *context, json_t *arguments, struct ipc_ticket ticket)
{
    const struct socket_commands *commands = context;
    json_t *audit = json_incref(json_object_get(arguments, "audit"));
    const struct audit_entry entry = {
        .actor = json_text_at(audit, "actor"),
        .address = json_text_at(audit, "address"),
        .action = json_text_at(audit, "action"),
        .detail = json_text_at(audit, "detail"),
        .time_ms = clock_now_ms(&(struct clock){ 0 }),
    };

    json_object_del(arguments, "audit");
    ground_command(commands->ground, clock_now_ms(commands->clock), arguments,
                   json_is_object(audit) ? &entry : NULL, caller_of(ticket));
    json_decref(audit);
}

static json_t *answer_move(void *context, json_t *arguments, struct error *err)
{
    const struct socket_commands *commands = context;
    json_t *fleet = ground_fleet(commands->ground);
    json_t *answer = teleop_client_move(commands->teleop, arguments, fleet, err);

    json_decref(fleet);
    return answer;
}

static const struct ipc_command COMMANDS[] = {
    { "move", .answer = answer_move },     { "status", .answer = answer_status },
    { "fleet", .answer = answer_fleet },   { "request", .begin = begin_request },
    { "command", .begin = begin_command }, { 0 },
};

struct ipc_server *socket_commands_listen(struct socket_commands *commands, const char *path,
                                          struct error *err)
{
    return ipc_listen(path, COMMANDS, commands, err);
}
