#include "ground/virtual_fleet/station.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/settings/settings.h"
#include "ground/assign/policy/run.h"
#include "ground/record/command_log.h"

static void publish(void *context, const char *topic, const char *payload)
{
    const struct virtual_hooks *hooks = context;

    if (hooks->publish) {
        hooks->publish(hooks->context, topic, payload);
    }
}

static bool read_log(void *log, void *bytes, size_t length, struct error *err)
{
    (void)err;
    memcpy(bytes, log, length);
    return true;
}

static bool write_log(void *log, size_t offset, const void *bytes, size_t length, struct error *err)
{
    (void)err;
    memcpy((char *)log + offset, bytes, length);
    return true;
}

static bool sync_log(void *log, struct error *err)
{
    (void)log;
    (void)err;
    return true;
}

bool virtual_station_open(struct virtual_station *station, const struct virtual_config *fleet,
                          struct mesh_config mesh, int64_t now_ms, struct error *err)
{
    *station = (struct virtual_station){ .hooks = fleet->hooks,
                                         .command_log = memory_new(1, COMMAND_LOG_BYTES) };

    const struct job_runner runner = job_queue_runner(&station->jobs);
    const struct ground_config config = {
        .db = fleet->db,
        .store_runner = runner,
        .request_runner = runner,
        .command_log = { read_log, write_log, sync_log, station->command_log },
        .command_log_runner = runner,
        .command_sync_runner = runner,
        .clock_rate = 1,
        .mesh = mesh,
        .pairs.count = 1,
        .publisher = { publish, &station->hooks },
        .topic_prefix = SETTINGS_DEFAULT_PREFIX,
        .scripts = fleet->ground_scripts,
        .endurance_s = fleet->endurance_s,
        .linger_s = fleet->linger_s,
        .policy = fleet->policy,
        .autonomy_s = FLEET_AUTONOMY_S,
        .limits = fleet->limits,
        .releases_by_itself = true,
    };

    station->ground = ground_open(&config, now_ms, err);
    return station->ground;
}

void virtual_station_close(struct virtual_station *station)
{
    ground_close(station->ground);
    free(station->command_log);
}

/* The whole fleet is in a child process already, so the policy needs none of its own. */
static void decide(struct virtual_station *station, int64_t now_ms)
{
    const struct virtual_hooks *hooks = &station->hooks;
    struct plan_request request;

    if (ground_wants_plan(station->ground, now_ms, &request)) {
        struct plan plan =
            hooks->plan ? hooks->plan(hooks->context, &request) : policy_run(&request);
        ground_take_plan(station->ground, now_ms, request.mission_id, &plan);
        plan_release(&plan);
        plan_request_release(&request);
    }
    ground_decide(station->ground, now_ms);
}

void virtual_station_step(struct virtual_station *station, int64_t now_ms)
{
    ground_transmit(station->ground, now_ms);
    ground_all_delivered(station->ground);
    ground_set_time(station->ground, now_ms);
    do {
        decide(station, now_ms);
    } while (job_queue_step(&station->jobs));
}

static void take_answer(void *context, const char *json, const struct error *refusal)
{
    struct virtual_station *station = context;
    json_t *mission = json ? json_loads(json, 0, NULL) : NULL;

    station->is_answer_due = false;
    station->mission_id = json_integer_at(mission, "missionId");
    if (refusal) {
        station->refusal = *refusal;
    }
    json_decref(mission);
}

void virtual_station_request(struct virtual_station *station, int64_t now_ms, json_t *request)
{
    station->is_answer_due = true;
    ground_request(station->ground, now_ms, request,
                   (struct ground_caller){ take_answer, .context = station });
    virtual_station_step(station, now_ms);
}
