/* /health: whether each of the server's programs is working, and whether its data is sound. */
#include <unistd.h>

#include "core/config/data_folder.h"
#include "core/ipc/client.h"
#include "fcgi/api/handlers.h"
#include "sql/db/condition.h"

enum { CALL_TIMEOUT_MS = 1000 };

static json_t *ask_status(const struct ipc_peer *peer)
{
    struct error err;
    json_t *status = ipc_call(peer, "status", NULL, CALL_TIMEOUT_MS, &err);

    return status ? status : json_pack("{s:b, s:s}", "ready", false, "problem", err.message);
}

static bool read_nothing(struct db *fleet, void *context, struct error *err)
{
    (void)fleet;
    (void)context;
    (void)err;
    return true;
}

/* The program is ready if it can open fleet.db. A writer's lock is no problem. */
static json_t *describe_fcgi(struct request *request)
{
    struct error err;
    bool is_ready = worker_read_fleet_at_once(request->worker, read_nothing, NULL, &err);

    return json_pack("{s:b, s:s*}", "ready", is_ready, "problem", is_ready ? NULL : err.message);
}

/* Adds what `bandada up` knows of its child processes. The broker, nginx and a simulation's
 * programs cannot be asked for their status directly. */
static void add_children(json_t *parts)
{
    struct error err;
    json_t *children = ipc_call(&IPC_UP, "children", NULL, CALL_TIMEOUT_MS, &err);
    const char *name;
    json_t *child;

    json_object_foreach (children, name, child) {
        json_t *known = json_object_get(parts, name);
        if (known) {
            json_object_set(known, "restarts", json_object_get(child, "restarts"));
        } else {
            json_object_set(parts, name, child);
        }
    }
    json_decref(children);
}

static void add_problem(json_t *parts, const char *name, const char *problem)
{
    json_attach(parts, name, json_pack("{s:b, s:s}", "ready", false, "problem", problem));
}

/* The databases and the user's own broker are listed only while something is wrong with them. */
static void add_data_problems(json_t *parts)
{
    const char *session_problem = json_text_at(json_object_get(parts, "ingest"), "sessionProblem");
    struct error err;

    if (!condition_check(DATA_FLEET_DB, &err)) {
        add_problem(parts, DATA_FLEET_DB, err.message);
    }
    if (!condition_check(DATA_TELEMETRY_DB, &err)) {
        add_problem(parts, DATA_TELEMETRY_DB, err.message);
    }
    if (*session_problem) {
        add_problem(parts, "broker", session_problem);
    }
}

/* A program that has crashed leaves its socket behind. No socket means that this server is not
 * meant to run the program, and gives NULL. */
static json_t *ask_optional_status(const struct ipc_peer *program)
{
    return access(program->path, F_OK) == 0 ? ask_status(program) : NULL;
}

json_t *health_read(struct request *request, struct error *err)
{
    const struct clock *clock = request->worker->clock;
    json_t *parts = json_pack("{s:o, s:o*, s:o*, s:o}", "ingest", ask_status(&IPC_INGEST), "field",
                              ask_optional_status(&IPC_FIELD), "ground",
                              ask_optional_status(&IPC_GROUND), "fcgi", describe_fcgi(request));
    bool all_ready = true;
    const char *name;
    json_t *part;

    (void)err;
    add_data_problems(parts);
    add_children(parts);
    json_object_foreach (parts, name, part) {
        all_ready &= json_is_true(json_object_get(part, "ready"));
    }
    return json_pack("{s:s, s:s, s:I, s:f, s:o}", "status", all_ready ? "ok" : "degraded",
                     "version", BANDADA_VERSION, "time", (json_int_t)clock_now_ms(clock),
                     "clockSpeed", clock->rate, "parts", parts);
}
