/* /trial */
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
#include "sql/missions/missions.h"

enum { TIME_LIMIT_S = 60, LOOK_PERIOD_MS = 10, MAX_ANSWER_BYTES = 64 << 20, MOST_AT_ONCE = 4 };

/* Whatever a draft does, the ground must have the processor first. */
enum { NICENESS = 10 };

static _Atomic int running_count;

/* Its standard input, output and error are files in memory, so neither side can block. */
static pid_t start(const int files[3])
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

/* False if it had to be killed. */
static bool await(const struct request *request, pid_t child)
{
    int64_t until_ms = monotonic_ms() + INT64_C(1000) * TIME_LIMIT_S;

    setpriority(PRIO_PROCESS, (id_t)child, NICENESS);
    while (waitpid(child, NULL, WNOHANG) == 0) {
        if (monotonic_ms() >= until_ms || !transport_stays(&request->transport, LOOK_PERIOD_MS)) {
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

/* Without an answer, its standard error has the cause. */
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
                      ? start(files)
                      : -1;
    if (child < 0) {
        error_set_errno(err, "cannot start a trial");
    } else if (await(request, child)) {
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
    bool has_room =
        ++running_count <= MOST_AT_ONCE || FAIL(err, ERROR_UNAVAILABLE, "too_many_trials",
                                                "%d trials are under way already", MOST_AT_ONCE);
    json_t *answer = has_room ? run(request, scenario, err) : NULL;

    running_count--;
    return answer;
}

/* Only an admin has the server run Lua of their own. */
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

/* The trial's process would say so too, but not with the status that an unknown id has. */
static bool check_mission(struct request *request, const json_t *scenario, struct error *err)
{
    int64_t mission_id = json_integer_at(scenario, "missionId");
    struct db *fleet = request_fleet(request, err);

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
