#include "fcgi/shared/paging.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "fcgi/http/reply.h"
#include "sql/db/slices.h"

enum { DEFAULT_LIMIT = 1000, MAX_LIMIT = 10000, ROWS_PER_QUERY = 250 };

bool paging_read_cursor(const char *text, int64_t *parts, size_t count, struct error *err)
{
    const char *next = text;

    for (size_t i = 0; next && i < count; i++) {
        char *end;
        parts[i] = strtoll(next, &end, 10);
        if (!isdigit((unsigned char)*next) || parts[i] > ID_MAX ||
            *end != (i + 1 < count ? '_' : '\0')) {
            return FAIL(err, ERROR_INVALID, "bad_cursor",
                        "cursor must be a value that this route returned earlier");
        }
        next = end + 1;
    }
    return true;
}

static bool check_state(const char *state, struct error *err)
{
    static const char states[] = "queued running done aborted failed external";

    return !state || text_is_listed(state, states) ||
           FAIL(err, ERROR_INVALID, "bad_parameter", "state must be one of: %s", states);
}

bool paging_read_filter(const struct request *request, struct list_filter *filter,
                        struct error *err)
{
    int64_t limit = DEFAULT_LIMIT;
    int64_t cursor[2] = { 0 };
    bool ok = request_integer(request, "limit", 1, MAX_LIMIT, &limit, err) &&
              paging_read_cursor(request_text(request, "cursor"), cursor, COUNT_OF(cursor), err);
    const char *search = request_text(request, "q");

    *filter = (struct list_filter){
        .limit = limit + 1,
        .after_id = cursor[0],
        .after_time_ms = cursor[1],
        .search = search && *search ? search : NULL,
        .state = request_text(request, "state"),
    };
    return ok && check_state(filter->state, err) &&
           request_id(request, "missionId", &filter->mission_id, err) &&
           request_id(request, "droneId", &filter->drone_id, err) &&
           request_id(request, "sensorId", &filter->sensor_id, err) &&
           request_switch(request, "noDrone", &filter->has_no_drone, err);
}

static void move_past(const json_t *row, const char *name, struct list_filter *filter)
{
    char *id_key = text_format("%sId", name);

    filter->after_id = json_integer_at(row, id_key);
    filter->after_time_ms = json_integer_at(row, "requestedAt");
    free(id_key);
}

static json_t *cursor_after(const json_t *row, const char *name)
{
    struct list_filter next;

    move_past(row, name, &next);
    return json_sprintf("%" PRId64 "_%" PRId64, next.after_id, next.after_time_ms);
}

static json_t *load_more(struct db *db, list_loader *load, const struct list_filter *filter,
                         struct error *err)
{
    if (!db_begin_page(db, err)) {
        return NULL;
    }
    json_t *rows = load(db, filter, err);
    return json_keep_if(db_end_page(db, rows, err), rows);
}

bool paging_write_page(struct request *request, const char *name, struct db *db, list_loader *load,
                       struct error *err)
{
    struct list_filter filter;

    if (!paging_read_filter(request, &filter, err)) {
        return false;
    }
    struct buffer *output = reply_begin(request, HTTP_OK, REPLY_JSON, "");
    size_t wanted = (size_t)filter.limit - 1;
    size_t written = 0;
    bool has_more = true;

    buffer_append_format(output, "{\"%ss\":[", name);
    while (has_more && written < wanted && reply_flush(request)) {
        size_t count = wanted - written < ROWS_PER_QUERY ? wanted - written : ROWS_PER_QUERY;
        filter.limit = (int64_t)count + 1;
        json_t *rows = written ? load_more(db, load, &filter, err) : load(db, &filter, err);
        has_more = json_array_size(rows) > count;
        for (size_t i = 0; i < count && i < json_array_size(rows); i++) {
            buffer_append_text(output, written++ ? "," : "");
            json_append_text(output, json_array_get(rows, i));
        }
        move_past(json_array_get(rows, count - 1), name, &filter);
        if (!json_discard(rows)) {
            return false;
        }
    }
    buffer_append_text(output, "]");
    if (has_more) {
        buffer_append_format(output, ",\"next\":\"%" PRId64 "_%" PRId64 "\"", filter.after_id,
                             filter.after_time_ms);
    }
    buffer_append_text(output, "}\n");
    return true;
}

json_t *paging_build_page(const char *name, json_t *rows, const struct list_filter *filter)
{
    size_t count = json_array_size(rows);
    json_t *next = NULL;

    if (count == (size_t)filter->limit) {
        json_array_remove(rows, count - 1);
        next = cursor_after(json_array_get(rows, count - 2), name);
    }
    return json_pack("{s+:o, s:o*}", name, "s", rows, "next", next);
}
