#include "ground/cli/server/supervisor.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/text.h"

void supervisor_extend_path(void)
{
    const char *path = getenv("PATH");
    char *extended = text_format("%s:/usr/local/sbin:/usr/sbin", path ? path : "/usr/bin");

    setenv("PATH", extended, true);
    free(extended);
}

struct child *supervisor_add(struct supervisor *supervisor, const char *name, const char *program)
{
    struct child *child = child_new(name, program, supervisor->shares_output);

    supervisor->children = memory_grow(supervisor->children, &supervisor->capacity,
                                       supervisor->count + 1, sizeof(struct child *));
    supervisor->children[supervisor->count++] = child;
    return child;
}

bool supervisor_all_running(struct supervisor *supervisor, struct error *err)
{
    for (size_t i = 0; i < supervisor->count; i++) {
        if (!child_check_running(supervisor->children[i], err)) {
            return false;
        }
    }
    return true;
}

void supervisor_signal(const struct supervisor *supervisor, const char *name, int signal_number)
{
    for (size_t i = 0; i < supervisor->count; i++) {
        const struct child *child = supervisor->children[i];
        if (child->pid && strcmp(child->name, name) == 0) {
            kill(child->pid, signal_number);
        }
    }
}

void supervisor_restart_ended(struct supervisor *supervisor)
{
    int64_t now_ms = monotonic_ms();

    for (size_t i = 0; i < supervisor->count; i++) {
        child_restart_if_ended(supervisor->children[i], now_ms);
    }
}

json_t *supervisor_describe(const struct supervisor *supervisor)
{
    json_t *children = json_object();

    for (size_t i = 0; i < supervisor->count; i++) {
        const struct child *child = supervisor->children[i];
        json_attach(children, child->name,
                    json_pack("{s:b, s:i, s:s*}", "ready", child->pid != 0, "restarts",
                              child->restart_count, "problem",
                              child->pid ? NULL : "it has ended, and will be restarted"));
    }
    return children;
}

void supervisor_remove(struct supervisor *supervisor, const char *name)
{
    size_t kept = 0;

    for (size_t i = 0; i < supervisor->count; i++) {
        struct child *child = supervisor->children[i];
        if (strcmp(child->name, name) == 0) {
            child_stop(child);
            child_free(child);
        } else {
            supervisor->children[kept++] = child;
        }
    }
    supervisor->count = kept;
}

void supervisor_stop_after(struct supervisor *supervisor, const struct child *last)
{
    for (size_t i = supervisor->count; i-- > 0 && supervisor->children[i] != last;) {
        child_stop(supervisor->children[i]);
    }
}

void supervisor_stop(struct supervisor *supervisor)
{
    for (size_t i = supervisor->count; i-- > 0;) {
        child_stop(supervisor->children[i]);
        child_free(supervisor->children[i]);
    }
    free(supervisor->children);
    *supervisor = (struct supervisor){ 0 };
}
