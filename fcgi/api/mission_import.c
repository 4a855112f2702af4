/* /mission/import: stores a flight log or a mission's export, in a `bandada-import` child process.
 */
#include <sys/stat.h>

#include "core/import/flight_log.h"
#include "core/ipc/program_call.h"
#include "fcgi/access/audit_trail.h"
#include "fcgi/api/handlers.h"
#include "fcgi/http/reply.h"

/* An import takes as long as its file needs. It can be repeated, so it stops if the client goes. */
static bool keep_waiting(void *request, int wait_ms)
{
    return reply_wait(request, wait_ms);
}

json_t *mission_import(struct request *request, struct error *err)
{
    static const char *const arguments[] = { "bandada-import", NULL };
    const struct program_call call = {
        arguments, "bad_log", keep_waiting, request, .files = &request->upload_fd, .file_count = 1,
    };
    const char *start = request_text(request, "start");
    int64_t drone_id = 0;
    int64_t start_ms = 0;

    if (!request_id(request, "droneId", &drone_id, err) ||
        (start && !flight_log_read_start(start, &start_ms, err))) {
        return NULL;
    }
    json_t *input = json_pack("{s:s*, s:I, s:I}", "name", request_text(request, "name"), "droneId",
                              (json_int_t)drone_id, "start", (json_int_t)start_ms);
    json_t *reply = program_call(&call, input, err);

    json_decref(input);
    audit_trail_set_created_id(request, json_integer_at(reply, "missionId"));
    return reply;
}
