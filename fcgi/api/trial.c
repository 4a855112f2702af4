/* /trial: compares policies on a scenario, or policies and models under a sky. */
#include "fcgi/api/trial.h"

#include <string.h>

#include "core/base/memory.h"
#include "fcgi/api/handlers.h"
#include "fcgi/shared/child_job.h"
#include "fcgi/shared/true_sky.h"
#include "sql/missions/missions.h"

enum { MAX_RUNNING = 4 };

static _Atomic int running_count;

static json_t *run(struct request *request, const json_t *scenario, struct error *err)
{
    static const char *const on_model[] = {
        "bandada", "trial", "-", "--json", "--data", ".", NULL
    };
    static const char *const under_sky[] = { "bandada-sky-trial", "--data", ".", NULL };
    const char *const *arguments = json_object_get(scenario, "sky") ? under_sky : on_model;
    json_t *answer = child_job_run(request, arguments, "bad_trial", scenario, err);

    if (!answer && strcmp(err->code, "child_stopped") == 0) {
        error_set(err, ERROR_TOO_LARGE, "trial_too_long",
                  "the trial took over %d s; `bandada trial` has no limit", CHILD_JOB_TIME_LIMIT_S);
    }
    return answer;
}

json_t *trial_call(struct request *request, const json_t *scenario, struct error *err)
{
    bool is_within_limit = ++running_count <= MAX_RUNNING ||
                           FAIL(err, ERROR_UNAVAILABLE, "too_many_trials",
                                "%d trials are already running; try again later", MAX_RUNNING);
    json_t *answer = is_within_limit ? run(request, scenario, err) : NULL;

    running_count--;
    return answer;
}

/* A draft is Lua sent in the request, and only an admin may make the server run new code. */
static bool check_drafts(const struct request *request, const json_t *scenario, struct error *err)
{
    static const char *const lists[] = { "policies", "patrols", "models" };

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const json_t *scripts = json_object_get(scenario, lists[i]);
        for (size_t j = 0; j < json_array_size(scripts); j++) {
            if (!json_is_string(json_array_get(scripts, j)) && request->caller.role < ROLE_ADMIN) {
                return FAIL(err, ERROR_FORBIDDEN, "role_needed",
                            "trying a draft needs the role admin");
            }
        }
    }
    return true;
}

/* The child would also refuse an unknown mission, but that would be answered with 400 instead of
 * 404. */
static bool check_mission(struct request *request, const json_t *scenario, struct error *err)
{
    int64_t mission_id = json_integer_at(scenario, "missionId");
    struct db *fleet = request_fleet_db(request, err);

    return fleet && (mission_id <= 0 || json_discard(missions_summary(fleet, mission_id, err)));
}

json_t *trial_post(struct request *request, struct error *err)
{
    json_t *scenario = request_json(request, err);
    json_t *answer =
        scenario && check_drafts(request, scenario, err) && check_mission(request, scenario, err) &&
                (strcmp(json_text_at(scenario, "sky"), "sim") != 0 || true_sky_find(request, err))
            ? trial_call(request, scenario, err)
            : NULL;

    json_decref(scenario);
    return answer;
}
