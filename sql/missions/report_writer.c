#include "sql/missions/report_writer.h"

#include <inttypes.h>

#include "sql/db/query.h"
#include "sql/db/slices.h"
#include "sql/missions/missions.h"
#include "sql/missions/report_columns.h"

enum { PAGE_ROWS = 500, PAGE_BYTES = 256 << 10, KEY_COLUMNS = 3 };

enum list_name { LIST_MEASUREMENTS, LIST_SHOTS, LIST_POINTS, LIST_EVENTS, LIST_COUNT };

/* Each query gives a row's key in its first three columns. ?1 is the mission. ?2, ?3 and ?4 are the
 * mission's last serial number, point and event at the start. (?5, ?6, ?7) is the key to start
 * after. */
static const char *const SELECT_PAGE[LIST_COUNT] = {
    [LIST_MEASUREMENTS] =
        "SELECT time, point_id, sequence, " MEASUREMENT_COLUMNS
        " FROM measurement WHERE mission_id = ?1 AND serial <= ?2"
        " AND (time, point_id, measurement.sequence) > (?5, ?6, ?7) ORDER BY 1, 2, 3",
    [LIST_SHOTS] = "SELECT time, 0, drone_id, " SHOT_COLUMNS " FROM shot"
                   " WHERE mission_id = ?1 AND serial <= ?2 AND (time, drone_id) > (?5, ?7)"
                   " ORDER BY time, drone_id",
    [LIST_POINTS] =
        "SELECT ordinal, 0, wanted.point_id, " POINT_COLUMNS
        " FROM mission_point AS wanted" JOIN_LATEST_MEASUREMENT JOIN_ASSIGNED_VEHICLE
        " WHERE wanted.mission_id = ?1 AND ordinal <= ?3 AND (ordinal, wanted.point_id) > (?5, ?7)"
        " ORDER BY ordinal, wanted.point_id",
    [LIST_EVENTS] = "SELECT 0, 0, id, " EVENT_COLUMNS " FROM mission_event"
                    " WHERE mission_id = ?1 AND id <= ?4 AND id > ?7 ORDER BY id",
};

struct list {
    int64_t after[KEY_COLUMNS];
    struct buffer page;
    bool has_rows;
    bool has_more;
};

struct writer {
    struct db *db;
    int64_t mission_id;
    struct report_sink sink;
    bool is_cut_off;
    json_t *summary;
    json_t *tasks_and_scripts;
    int64_t last_serial;
    int64_t last_ordinal;
    int64_t last_event;
    struct list lists[LIST_COUNT];
};

static void go_past_row(struct list *list, const struct db_rows *rows)
{
    for (int column = 0; column < KEY_COLUMNS; column++) {
        list->after[column] = db_integer_at(rows, column);
    }
}

static bool read_page(struct writer *writer, enum list_name name, struct error *err)
{
    struct list *list = &writer->lists[name];
    struct db_rows rows =
        db_query(writer->db, SELECT_PAGE[name],
                 DB_VALUES(db_integer(writer->mission_id), db_integer(writer->last_serial),
                           db_integer(writer->last_ordinal), db_integer(writer->last_event),
                           db_integer(list->after[0]), db_integer(list->after[1]),
                           db_integer(list->after[2])));

    list->page.length = 0;
    list->has_more = false;
    for (int count = 1; !list->has_more && db_next(&rows); count++) {
        buffer_append_text(&list->page, list->has_rows ? "," : "");
        db_row_append_json(&rows, KEY_COLUMNS, &list->page);
        go_past_row(list, &rows);
        list->has_rows = true;
        list->has_more = count == PAGE_ROWS || list->page.length >= PAGE_BYTES;
    }
    return db_finish(&rows, err);
}

static bool find_ends(struct writer *writer, struct error *err)
{
    struct db_rows rows = db_query(
        writer->db,
        "SELECT last_serial, (SELECT max(ordinal) FROM mission_point WHERE mission_id = ?1),"
        " (SELECT max(id) FROM mission_event WHERE mission_id = ?1) FROM mission WHERE id = ?1",
        DB_VALUES(db_integer(writer->mission_id)));

    if (db_next(&rows)) {
        writer->last_serial = db_integer_at(&rows, 0);
        writer->last_ordinal = db_integer_at(&rows, 1);
        writer->last_event = db_integer_at(&rows, 2);
    }
    return db_finish(&rows, err);
}

/* Keeps only the list's newest rows, unless `kept` is 0. */
static bool skip_older_rows(struct writer *writer, enum list_name name, const char *newest_left_out,
                            int64_t kept, struct error *err)
{
    if (kept == 0) {
        return true;
    }
    struct db_rows rows = db_query(writer->db, newest_left_out,
                                   DB_VALUES(db_integer(writer->mission_id), db_integer(kept)));

    if (db_next(&rows)) {
        go_past_row(&writer->lists[name], &rows);
    }
    return db_finish(&rows, err);
}

static bool keep_to_extent(struct writer *writer, struct report_extent extent, struct error *err)
{
    int64_t usual = !extent.is_whole && missions_is_standing(writer->summary) ? STANDING_ROWS : 0;
    int64_t results = extent.latest ? extent.latest : usual;

    return skip_older_rows(writer, LIST_MEASUREMENTS,
                           "SELECT time, point_id, sequence FROM measurement WHERE mission_id = ?"
                           " ORDER BY time DESC, point_id DESC, sequence DESC LIMIT 1 OFFSET ?",
                           results, err) &&
           skip_older_rows(writer, LIST_SHOTS,
                           "SELECT time, 0, drone_id FROM shot WHERE mission_id = ?"
                           " ORDER BY time DESC, drone_id DESC LIMIT 1 OFFSET ?",
                           results, err) &&
           skip_older_rows(writer, LIST_EVENTS,
                           "SELECT 0, 0, id FROM mission_event WHERE mission_id = ?"
                           " ORDER BY id DESC LIMIT 1 OFFSET ?",
                           usual, err);
}

/* The first page of each list is read here too, so most reports need only this transaction. */
static bool take_snapshot(struct writer *writer, struct report_extent extent, struct error *err)
{
    if (!db_begin_reading(writer->db, err)) {
        return false;
    }
    writer->summary = missions_summary(writer->db, writer->mission_id, err);
    writer->tasks_and_scripts =
        writer->summary
            ? missions_tasks_and_scripts(writer->db, writer->mission_id, extent.has_texts, err)
            : NULL;
    for (enum list_name name = 0; name < LIST_COUNT; name++) {
        writer->lists[name].after[0] = INT64_MIN;
    }
    bool ok =
        writer->tasks_and_scripts && find_ends(writer, err) && keep_to_extent(writer, extent, err);
    for (enum list_name name = 0; ok && name < LIST_COUNT; name++) {
        ok = read_page(writer, name, err);
    }
    return db_end(writer->db, ok, err);
}

static bool check_not_deleted(const struct writer *writer, struct error *err)
{
    int64_t is_there = 0;

    return db_select_integer(writer->db,
                             "SELECT 1 FROM mission WHERE id = ? AND uid = ? AND hidden ISNULL",
                             DB_VALUES(db_integer(writer->mission_id),
                                       db_text(json_text_at(writer->summary, "uid"))),
                             &is_there, err) &&
           (is_there ||
            FAIL(err, ERROR_NOT_FOUND, "unknown_mission",
                 "mission %" PRId64 " was deleted while it was being sent", writer->mission_id));
}

static bool write_list(struct writer *writer, const char *key, enum list_name name,
                       struct error *err)
{
    struct list *list = &writer->lists[name];
    struct buffer *output = writer->sink.output;

    buffer_append_format(output, ",\"%s\":[", key);
    while (!writer->is_cut_off && list->page.length > 0) {
        buffer_append(output, list->page.data, list->page.length);
        list->page.length = 0;
        writer->is_cut_off = !writer->sink.flush(writer->sink.context);
        if (list->has_more && !writer->is_cut_off &&
            !(db_begin_page(writer->db, err) &&
              db_end_page(writer->db,
                          check_not_deleted(writer, err) && read_page(writer, name, err), err))) {
            return false;
        }
    }
    buffer_append_text(output, "]");
    return true;
}

static void write_member(const struct writer *writer, const char *key)
{
    buffer_append_format(writer->sink.output, ",\"%s\":", key);
    json_append_text(writer->sink.output, json_object_get(writer->tasks_and_scripts, key));
}

static bool write_report(struct writer *writer, struct error *err)
{
    struct buffer *output = writer->sink.output;

    json_append_text(output, writer->summary);
    output->length--; /* remove the closing brace */
    if (!write_list(writer, "measurements", LIST_MEASUREMENTS, err) ||
        !write_list(writer, "shots", LIST_SHOTS, err) ||
        !write_list(writer, "points", LIST_POINTS, err)) {
        return false;
    }
    write_member(writer, "tasks");
    if (!write_list(writer, "events", LIST_EVENTS, err)) {
        return false;
    }
    write_member(writer, "scripts");
    write_member(writer, "vehicleScripts");
    buffer_append_text(output, "}");
    return true;
}

bool report_write(struct db *db, int64_t mission_id, struct report_extent extent,
                  struct report_sink sink, struct error *err)
{
    struct writer writer = { .db = db, .mission_id = mission_id, .sink = sink };
    bool ok = take_snapshot(&writer, extent, err) && write_report(&writer, err);

    for (enum list_name name = 0; name < LIST_COUNT; name++) {
        buffer_free(&writer.lists[name].page);
    }
    json_decref(writer.summary);
    json_decref(writer.tasks_and_scripts);
    return ok;
}
