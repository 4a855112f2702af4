#include "fcgi/shared/mission_reply.h"

#include "fcgi/http/reply.h"

static bool flush(void *request)
{
    return reply_flush(request);
}

bool mission_reply_append(struct request *request, int64_t mission_id, struct report_extent extent,
                          struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);
    const struct report_sink sink = { &request->worker->output, flush, request };

    return fleet && report_write(fleet, mission_id, extent, sink, err);
}
