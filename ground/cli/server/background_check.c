#include "ground/cli/server/background_check.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/log.h"

enum { FIRST_DELAY_MS = 1000, PERIOD_MS = 24 * 60 * 60 * 1000 };

static struct child *start(bool shares_output)
{
    char *program = file_beside_program("bandada");
    struct child *child = child_new("check", program, shares_output);
    struct error err;

    free(program);
    child_argument(child, "doctor");
    child_argument(child, "--background");
    child_option(child, "--data", ".");
    if (!child_start(child, &err)) {
        log_warning("%s", err.message);
    }
    return child;
}

void background_check_step(struct background_check *check, bool shares_output)
{
    int64_t now_ms = monotonic_ms();

    if (check->child && child_has_ended(check->child)) {
        background_check_stop(check);
    }
    if (!check->due_ms) {
        check->due_ms = now_ms + FIRST_DELAY_MS;
    }
    if (!check->child && now_ms >= check->due_ms) {
        check->due_ms = now_ms + PERIOD_MS;
        check->child = start(shares_output);
    }
}

void background_check_stop(struct background_check *check)
{
    if (check->child) {
        child_stop(check->child);
        child_free(check->child);
        check->child = NULL;
    }
}
