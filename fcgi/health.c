/* /health */
#include "core/control/client.h"
#include "fcgi/handlers.h"

enum { CALL_TIMEOUT_MS = 1000 };

static json_t *ask_part(const struct control_peer *peer)
{
    struct error err;
    json_t *status = control_call(peer, "status", NULL, CALL_TIMEOUT_MS, &err);

    return status ? status : json_pack("{s:b, s:s}", "ready", false, "problem", err.message);
}

json_t *health_read(struct request *request, struct error *err)
{
    const struct clock *clock = request->worker->clock;
    json_t *ingest = ask_part(&CONTROL_INGEST);
    json_t *ground = ask_part(&CONTROL_GROUND);
    bool all_ready = json_is_true(json_object_get(ingest, "ready")) &&
                     json_is_true(json_object_get(ground, "ready"));

    (void)err;
    return json_pack("{s:s, s:s, s:I, s:f, s:{s:o, s:o}}", "status", all_ready ? "ok" : "degraded",
                     "version", BANDADA_VERSION, "time", (json_int_t)clock_now_ms(clock), "rate",
                     clock->rate, "parts", "ingest", ingest, "ground", ground);
}
