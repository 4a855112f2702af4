#include "sql/telemetry/rejects.h"

#include <string.h>

#include "core/base/text.h"
#include "sql/db/query.h"

enum { SHOWN_BYTES = 4096 };

bool rejects_add(struct db *db, const struct message *message, const struct error *reason,
                 struct error *err)
{
    return db_execute(db,
                      "INSERT INTO reject (time, topic, payload, size, code, reason, from_ground)"
                      " VALUES (?, ?, ?, ?, ?, ?, ?)",
                      DB_VALUES(db_integer(message->time_ms), db_text(message->topic),
                                db_blob(message->payload, message->length),
                                db_integer((int64_t)message->whole_length), db_text(reason->code),
                                db_text(reason->message), db_integer(message->is_from_ground)),
                      err);
}

bool rejects_trim(struct db *db, int64_t max_bytes, struct error *err)
{
    bool ok;

    do {
        ok = db_execute(db,
                        "DELETE FROM reject WHERE id = (SELECT min(id) FROM reject) AND (SELECT "
                        "bytes FROM reject_total) > ?",
                        DB_VALUES(db_integer(max_bytes)), err);
    } while (ok && db_changes(db) > 0);
    return ok;
}

/* A payload may hold any bytes, but JSON can carry only valid text. */
static json_t *payload_to_json(const struct db_rows *rows, int column)
{
    struct buffer text = { 0 };
    size_t length;
    const void *bytes = db_blob_at(rows, column, &length);

    buffer_append(&text, bytes, length < SHOWN_BYTES ? length : SHOWN_BYTES);
    text_repair_utf8(text.data, text.length);
    for (char *nul; (nul = memchr(text.data, '\0', text.length));) {
        *nul = '?';
    }
    json_t *payload = json_string(text.data);
    buffer_free(&text);
    return payload;
}

json_t *rejects_list(struct db *db, const struct list_filter *filter, struct error *err)
{
    json_t *list = json_array();
    struct db_rows rows =
        db_query(db,
                 "SELECT payload, id AS rejectId, time, topic, size, code, reason FROM reject"
                 " WHERE id < coalesce(?1, 1e18)"
                 "   AND (?2 IS NULL OR instr(topic, ?2) OR instr(reason, ?2) OR code = ?2)"
                 " ORDER BY id DESC LIMIT ?3",
                 DB_VALUES(db_optional(filter->after_id), db_text(filter->search),
                           db_integer(filter->limit)));

    while (db_next(&rows)) {
        json_t *reject = db_row_to_json(&rows);
        json_object_set_new(reject, "payload", payload_to_json(&rows, 0));
        json_array_append_new(list, reject);
    }
    return json_keep_if(db_finish(&rows, err), list);
}

bool rejects_load(struct db *db, int64_t first_id, int64_t last_id, struct stored_reject *reject,
                  struct error *err)
{
    struct db_rows rows = db_query(db,
                                   "SELECT id, topic, payload, size, from_ground FROM reject"
                                   " WHERE id BETWEEN ? AND ? ORDER BY id LIMIT 1",
                                   DB_VALUES(db_integer(first_id), db_integer(last_id)));

    reject->id = db_next(&rows) ? db_integer_at(&rows, 0) : 0;
    if (reject->id) {
        struct message *message = &reject->message;
        const char *topic = db_text_at(&rows, 1);
        const void *payload = db_blob_at(&rows, 2, &message->length);
        reject->bytes.length = 0;
        buffer_append(&reject->bytes, payload, message->length);
        buffer_append_text(&reject->bytes, topic);
        message->payload = reject->bytes.data;
        message->topic = reject->bytes.data + message->length;
        message->whole_length = (size_t)db_integer_at(&rows, 3);
        message->is_from_ground = db_integer_at(&rows, 4);
    }
    return db_finish(&rows, err);
}

bool rejects_set_reason(struct db *db, int64_t id, const struct error *reason, struct error *err)
{
    return db_execute(db, "UPDATE reject SET code = ?1, reason = ?2 WHERE id = ?3 AND reason <> ?2",
                      DB_VALUES(db_text(reason->code), db_text(reason->message), db_integer(id)),
                      err);
}

bool rejects_delete(struct db *db, int64_t first_id, int64_t last_id, int64_t *count,
                    struct error *err)
{
    bool ok = db_execute(db, "DELETE FROM reject WHERE id BETWEEN ? AND ?",
                         DB_VALUES(db_integer(first_id), db_integer(last_id)), err);

    *count += ok ? db_changes(db) : 0;
    return ok;
}
