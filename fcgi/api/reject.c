/* /reject: lists, replays and deletes the messages that ingest could not store. */
#include <inttypes.h>

#include "fcgi/api/handlers.h"
#include "fcgi/shared/ingest_job.h"
#include "fcgi/shared/paging.h"
#include "sql/telemetry/rejects.h"

bool reject_list(struct request *request, struct error *err)
{
    struct db *telemetry = request_telemetry_db(request, err);

    return telemetry && paging_write_page(request, "reject", telemetry, rejects_list, err);
}

/* Returns {"first", "last"}: the id in the path, or else the ids of all current rejects. The range
 * is fixed at the start, because new rejects may keep arriving. */
static json_t *read_range(struct request *request, struct error *err)
{
    struct db *telemetry = request_telemetry_db(request, err);
    int64_t id = 0;

    if (!telemetry || !request_id(request, "id", &id, err)) {
        return NULL;
    }
    const struct list_filter filter = { .limit = 1, .after_id = id ? id + 1 : 0 };
    json_t *newest = rejects_list(telemetry, &filter, err);
    json_int_t last = json_integer_at(json_array_get(newest, 0), "rejectId");
    if (!json_discard(newest)) {
        return NULL;
    }
    if (id && last != id) {
        error_set(err, ERROR_NOT_FOUND, "unknown_reject", "there is no reject %" PRId64, id);
        return NULL;
    }
    return json_pack("{s:I, s:I}", "first", (json_int_t)(id ? id : 1), "last", last);
}

static void add_up(json_t *total, const json_t *batch)
{
    const char *key;
    json_t *sum;

    json_object_foreach (total, key, sum) {
        json_integer_set(sum, json_integer_value(sum) + json_integer_at(batch, key));
    }
}

json_t *reject_replay(struct request *request, struct error *err)
{
    json_t *range = read_range(request, err);
    json_t *total = json_pack("{s:i, s:i, s:i}", "stored", 0, "duplicates", 0, "rejected", 0);
    bool ok = range;

    for (bool more = true; ok && more;) {
        json_t *batch = ingest_job_run("replay_rejects", json_incref(range), err);
        add_up(total, batch);
        more = json_object_set(range, "first", json_object_get(batch, "next")) == 0;
        ok = json_discard(batch);
    }
    json_decref(range);
    return json_keep_if(ok, total);
}

json_t *reject_delete(struct request *request, struct error *err)
{
    json_t *range = request_check_id_or_all(request, err) ? read_range(request, err) : NULL;

    return range ? ingest_job_run("delete_rejects", range, err) : NULL;
}
