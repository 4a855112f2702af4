/* /health */
#include <unistd.h>

#include "core/control/client.h"
#include "fcgi/handlers.h"

enum { CALL_TIMEOUT_MS = 1000 };

static json_t *ask_part(const struct control_peer *peer)
{
    struct error err;
    json_t *status = control_call(peer, "status", NULL, CALL_TIMEOUT_MS, &err);

    return status ? status : json_pack("{s:b, s:s}", "ready", false, "problem", err.message);
}

static bool is_ready(const json_t *status)
{
    return json_is_true(json_object_get(status, "ready"));
}

json_t *health_read(struct request *request, struct error *err)
{
    const struct clock *clock = request->worker->clock;
    /* A ground that has crashed leaves its socket behind; a server without one has none. */
    bool has_ground = access(CONTROL_GROUND.path, F_OK) == 0;
    json_t *ingest = ask_part(&CONTROL_INGEST);
    json_t *ground = has_ground ? ask_part(&CONTROL_GROUND) : NULL;
    bool all_ready = is_ready(ingest) && (!has_ground || is_ready(ground));

    (void)err;
    return json_pack("{s:s, s:s, s:I, s:f, s:{s:o, s:o*}}", "status", all_ready ? "ok" : "degraded",
                     "version", BANDADA_VERSION, "time", (json_int_t)clock_now_ms(clock), "rate",
                     clock->rate, "parts", "ingest", ingest, "ground", ground);
}
