#include "ground/cli/sim/demo.h"

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/ipc/client.h"
#include "sql/missions/queue.h"

enum { POLL_PERIOD_MS = 250, CALL_TIMEOUT_MS = 2000 };

static bool request_watch(struct error *err)
{
    json_t *request = json_pack("{s:s, s:s}", "name", "Demo", "watch", "irradiance");
    bool sent = json_discard(ipc_call(&IPC_GROUND, "request", request, CALL_TIMEOUT_MS, err));

    json_decref(request);
    return sent;
}

void demo_step(struct demo *demo)
{
    struct error err;
    int64_t watch_count;

    if (demo->is_requested || monotonic_ms() < demo->next_poll_ms) {
        return;
    }
    demo->next_poll_ms = monotonic_ms() + POLL_PERIOD_MS;
    demo->is_requested = queue_count_watches(demo->fleet, &watch_count, &err) &&
                         (watch_count > 0 || request_watch(&err));
    if (!demo->is_requested && !demo->failing) {
        log_warning("the demo's request is refused: %s", err.message);
    }
    demo->failing = !demo->is_requested;
}
