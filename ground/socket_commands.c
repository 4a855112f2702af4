#include "ground/socket_commands.h"

#include "sql/access/audit.h"

static const char *find_problem(const struct socket_commands *commands)
{
    const struct channel *radio = &commands->radio->channel;
    const char *problem = ground_problem(commands->ground);

    problem = problem ? problem : mqtt_problem(commands->mqtt);
    if (!problem && radio->kind != CHANNEL_NONE && radio->fd < 0) {
        return radio->problem.message;
    }
    return problem;
}

static json_t *answer_status(void *context, json_t *arguments, struct error *err)
{
    const struct socket_commands *commands = context;
    const char *problem = find_problem(commands);
    struct mesh_counts counts = ground_radio_counts(commands->ground);

    (void)arguments;
    (void)err;
    return json_pack("{s:b, s:s*, s:{s:I, s:I, s:I}}", "ready", !problem, "problem", problem,
                     "radio", "accepted", (json_int_t)counts.accepted, "garbage",
                     (json_int_t)counts.garbage, "stale", (json_int_t)counts.stale);
}

static json_t *answer_fleet(void *context, json_t *arguments, struct error *err)
{
    const struct socket_commands *commands = context;

    (void)arguments;
    (void)err;
    return ground_fleet(commands->ground);
}

static json_t *answer_request(void *context, json_t *arguments, struct error *err)
{
    const struct socket_commands *commands = context;

    return ground_request(commands->ground, clock_now_ms(commands->clock), arguments, err);
}

static json_t *answer_command(void *context, json_t *arguments, struct error *err)
{
    const struct socket_commands *commands = context;
    json_t *audit = json_incref(json_object_get(arguments, "audit"));

    json_object_del(arguments, "audit");
    json_t *answer =
        ground_command(commands->ground, clock_now_ms(commands->clock), arguments, err);
    ground_decide(commands->ground, clock_now_ms(commands->clock));
    if (answer && audit) {
        audit_add(commands->db,
                  &(struct audit_entry){ json_text_at(audit, "actor"),
                                         json_string_value(json_object_get(audit, "address")),
                                         json_text_at(audit, "action"),
                                         .detail = json_text_at(audit, "detail") });
    }
    json_decref(audit);
    return answer;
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
    { "move", answer_move },       { "status", answer_status },   { "fleet", answer_fleet },
    { "request", answer_request }, { "command", answer_command }, { 0 },
};

struct ipc_server *socket_commands_listen(struct socket_commands *commands, const char *path,
                                          struct error *err)
{
    return ipc_listen(path, COMMANDS, commands, err);
}
