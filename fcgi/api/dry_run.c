/* /dry-run: flies a protocol on the simulator, in a `bandada-dry-run` child process. */
#include "fcgi/api/handlers.h"
#include "fcgi/shared/child_job.h"

enum { MAX_RUNNING = 2 };

static _Atomic int running_count;

static json_t *run(struct request *request, const json_t *body, struct error *err)
{
    static const char *const arguments[] = { "bandada-dry-run", "--data", ".", NULL };
    bool is_within_limit = ++running_count <= MAX_RUNNING ||
                           FAIL(err, ERROR_UNAVAILABLE, "too_many_dry_runs",
                                "%d dry runs are already running; try again later", MAX_RUNNING);
    json_t *answer =
        is_within_limit ? child_job_run(request, arguments, "bad_dry_run", body, err) : NULL;

    running_count--;
    return answer;
}

/* A draft is Lua sent in the request, and only an admin may make the server run new code. */
static bool check_draft(const struct request *request, const json_t *body, struct error *err)
{
    return !json_object_get(body, "text") || request->caller.role >= ROLE_ADMIN ||
           FAIL(err, ERROR_FORBIDDEN, "role_needed", "flying a draft needs the role admin");
}

json_t *dry_run_post(struct request *request, struct error *err)
{
    json_t *body = request_json(request, err);
    json_t *answer = body && check_draft(request, body, err) ? run(request, body, err) : NULL;

    json_decref(body);
    return answer;
}
