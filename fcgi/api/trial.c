/* /trial: compares policies on a scenario. */
#include "fcgi/api/trial.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "fcgi/api/handlers.h"
#include "fcgi/http/reply.h"
#include "sql/missions/missions.h"

enum { TIME_LIMIT_S = 60, POLL_PERIOD_MS = 10, MAX_ANSWER_BYTES = 64 << 20, MAX_RUNNING = 4 };

/* A trial runs at low priority, so that a runaway script cannot take the CPU from the ground. */
enum { NICENESS = 10 };

static _Atomic int running_count;

/* The child's standard input, output and error are in-memory files. With pipes, either process
 * could block on the other. */
static pid_t start_child(const int files[3])
{
    char *program = file_beside_program("bandada");
    char *const arguments[] = { program, "trial", "-", "--json", "--data", ".", NULL };
    posix_spawn_file_actions_t actions;
    pid_t child;

    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        posix_spawn_file_actions_adddup2(&actions, files[fd], fd);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    errno = posix_spawn(&child, program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(program);
    return errno ? -1 : child;
}

/* Returns false if the child was killed, because it ran too long or reply_wait failed. */
static bool wait_for_child(struct request *request, pid_t child)
{
    int64_t until_ms = monotonic_ms() + INT64_C(1000) * TIME_LIMIT_S;

    setpriority(PRIO_PROCESS, (id_t)child, NICENESS);
    while (waitpid(child, NULL, WNOHANG) == 0) {
        if (monotonic_ms() >= until_ms || !reply_wait(request, POLL_PERIOD_MS)) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            return false;
        }
    }
    return true;
}

static bool read_back(int fd, struct buffer *text, struct error *err)
{
    char *path = text_format("/proc/self/fd/%d", fd);
    bool ok = file_read(path, MAX_ANSWER_BYTES, text, err);

    free(path);
    return ok;
}

/* If the child printed no JSON, its standard error says why. */
static json_t *read_answer(const int files[3], struct error *err)
{
    static const char prefix[] = "bandada: ";
    struct buffer text = { 0 };
    json_t *answer = read_back(files[STDOUT_FILENO], &text, err)
                         ? json_from_text(text.data, text.length, err)
                         : NULL;

    text.length = 0;
    if (!answer && read_back(files[STDERR_FILENO], &text, err)) {
        const char *cause = text.length ? strstr(text.data, prefix) : NULL;
        cause = cause ? cause + strlen(prefix) : "the trial's process died";
        error_set(err, ERROR_INVALID, "bad_trial", "%.*s", (int)strcspn(cause, "\n"), cause);
    }
    buffer_free(&text);
    return answer;
}

static json_t *run(struct request *request, const json_t *scenario, struct error *err)
{
    int files[3];
    json_t *answer = NULL;

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        files[i] = memfd_create("trial", MFD_CLOEXEC);
    }
    pid_t child = json_dumpfd(scenario, files[STDIN_FILENO], JSON_COMPACT | JSON_ENCODE_ANY) == 0
                      ? start_child(files)
                      : -1;
    if (child < 0) {
        error_set_errno(err, "cannot start a trial");
    } else if (wait_for_child(request, child)) {
        answer = read_answer(files, err);
    } else {
        error_set(err, ERROR_TOO_LARGE, "trial_too_long",
                  "the trial took over %d s; `bandada trial` has no limit", TIME_LIMIT_S);
    }
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        close(files[i]);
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
    const json_t *policies = json_object_get(scenario, "policies");

    for (size_t i = 0; i < json_array_size(policies); i++) {
        if (!json_is_string(json_array_get(policies, i)) && request->caller.role < ROLE_ADMIN) {
            return FAIL(err, ERROR_FORBIDDEN, "role_needed", "trying a draft needs the role admin");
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
        scenario && check_drafts(request, scenario, err) && check_mission(request, scenario, err)
            ? trial_call(request, scenario, err)
            : NULL;

    json_decref(scenario);
    return answer;
}
