/* Long reads and writes of fleet.db, while another connection uses it too. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/site/site_json.h"
#include "sql/db/query.h"
#include "sql/db/slices.h"
#include "sql/missions/auto_register.h"
#include "sql/missions/deletion.h"
#include "sql/missions/measurement_pages.h"
#include "sql/missions/missions.h"
#include "sql/missions/report_writer.h"
#include "sql/results/shots.h"
#include "sql/site/editions.h"
#include "sql/site/site.h"
#include "tests/support/unit.h"

#define UP_TO(last)                                                                                \
    "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < " #last ") "

struct store {
    char *folder;
    struct db *db;
    struct db *other; /* fails at once if it meets a lock */
    int calls;
};

static int64_t ask(struct db *db, const char *sql)
{
    int64_t result = 0;
    struct error err;

    assert_succeeds(db_select_integer(db, sql, NULL, &result, &err), err);
    return result;
}

/* Mission 1 is a running standing request, which has measured its 600 points ten times. */
static struct store open_store(void)
{
    struct error err;
    struct store store = { .folder = file_make_temporary_folder(&err) };
    char *path = text_format("%s/fleet.db", store.folder);

    store.db = db_open_fleet(path, &err);
    store.other = db_open_fleet(path, &err);
    assert_succeeds(store.db && store.other, err);
    db_set_lock_timeout(store.other, 0);
    free(path);
    ask(store.db, "PRAGMA synchronous = OFF");
    ask(store.other, "PRAGMA synchronous = OFF");
    ask(store.db, "INSERT INTO drone (id) VALUES (1)");
    ask(store.db, "INSERT INTO mission (id, state, requested_at, every_s, request_key)"
                  " VALUES (1, 'running', 1, 60, 'key')");
    ask(store.db,
        UP_TO(600) "INSERT INTO mission_point (mission_id, point_id, ordinal, name,"
                   " latitude, longitude, due_at) SELECT 1, i, -i, 'P', 37, -2, 1 FROM n");
    ask(store.db, UP_TO(6000) "INSERT INTO measurement (mission_id, point_id, drone_id, time,"
                              " magnitude, value, unit, latitude, longitude, height)"
                              " SELECT 1, 1 + i % 600, 1, 10 * i, 'm', i, 'u', 37, -2, 30 FROM n");
    ask(store.db, UP_TO(1200) "INSERT INTO mission_event (mission_id, time, code, message)"
                              " SELECT 1, i, 'measured', 'Measured.' FROM n");
    return store;
}

static void close_store(struct store *store)
{
    struct error err;

    db_close(store->db);
    db_close(store->other);
    assert_succeeds(file_remove_folder(store->folder, &err), err);
    free(store->folder);
}

static bool do_nothing(void *context)
{
    (void)context;
    return true;
}

/* Stores a new measurement, a measurement that comes late, and an event. */
static bool fly_on(void *context)
{
    struct store *store = context;
    struct mesh_measurement taken = { .mission_id = 1, .point_id = 1, .vehicle_id = 1 };
    const struct mission_event event = { 1, 5000, .code = "measured", .message = "Again." };
    struct error err;
    bool stored;

    store->calls++;
    for (int64_t start_ms = 50001; start_ms < 100000; start_ms += 40000) {
        taken.time_ms = start_ms + INT64_C(10) * store->calls;
        assert_succeeds(missions_add_measurement(store->other, &taken, &stored, &err), err);
        assert_true(stored);
    }
    assert_succeeds(missions_add_event(store->other, &event, &err), err);
    return true;
}

static bool delete_mission(void *context)
{
    const struct store *store = context;
    struct error err;

    ask(store->other, "UPDATE mission SET state = 'done'");
    assert_succeeds(deletion_begin(store->other, 1, 9000, &err), err);
    return true;
}

static bool write_report(struct store *store, struct report_extent extent, bool (*flush)(void *),
                         struct buffer *text, struct error *err)
{
    return report_write(store->db, 1, extent, (struct report_sink){ text, flush, store }, err);
}

TEST(a_report_in_pages_equals_the_report_in_one_piece)
{
    struct store store = open_store();
    struct buffer text = { 0 };
    struct error err;
    json_t *report = missions_report(store.db, 1, &err);
    char *expected = json_to_text(report);

    assert_succeeds(write_report(&store, REPORT_LATEST, do_nothing, &text, &err), err);
    assert_true(strcmp(text.data, expected) == 0);
    free(expected);
    json_decref(report);
    buffer_free(&text);
    close_store(&store);
}

TEST(an_export_holds_no_lock_while_it_waits_and_shows_one_moment)
{
    struct store store = open_store();
    struct buffer before = { 0 };
    struct buffer during = { 0 };
    struct error err;

    assert_succeeds(write_report(&store, REPORT_WHOLE, do_nothing, &before, &err), err);
    assert_succeeds(write_report(&store, REPORT_WHOLE, fly_on, &during, &err), err);
    assert_true(store.calls > 10);
    assert_true(strcmp(before.data, during.data) == 0);
    buffer_free(&before);
    buffer_free(&during);
    close_store(&store);
}

TEST(an_export_fails_if_its_mission_is_deleted_meanwhile)
{
    struct store store = open_store();
    struct buffer text = { 0 };
    struct error err;

    assert_false(write_report(&store, REPORT_WHOLE, delete_mission, &text, &err));
    assert_contains(err.message, "was deleted");
    buffer_free(&text);
    close_store(&store);
}

TEST(a_search_for_few_measurements_looks_at_a_part_at_a_time)
{
    struct store store = open_store();
    const struct measurement_filter filter = { .point_id = 600, .end_ms = INT64_MAX };
    struct measurement_cursor cursor = { 0 };
    struct error err;

    for (size_t expected = 0; expected <= 10; expected += 10) {
        assert_false(cursor.is_at_end);
        json_t *page = measurement_pages_next(store.db, &filter, &cursor, &err);
        assert_succeeds(page, err);
        assert_int_equal(json_array_size(page), expected);
        json_decref(page);
    }
    assert_true(cursor.is_at_end);
    close_store(&store);
}

/* Point 601 is a path, with 4,900 readings in groups of seven, and 1,200 shots. */
TEST(pages_lose_no_reading_of_one_moment_and_a_path_gives_no_point_a_value)
{
    struct store store = open_store();
    const struct measurement_filter filter = { .point_id = 601, .end_ms = INT64_MAX };
    struct measurement_cursor cursor = { 0 };
    struct shot_cursor shot_cursor = { 0 };
    struct buffer text = { 0 };
    struct error err;
    size_t count = 0;

    ask(store.db, "INSERT INTO mission_point (mission_id, point_id, ordinal, name, latitude,"
                  " longitude, path) VALUES (1, 601, 1, 'Path', 37, -2, '[]')");
    ask(store.db,
        UP_TO(4900) "INSERT INTO measurement (mission_id, point_id, drone_id, time, sequence,"
                    " magnitude, value, unit, latitude, longitude, height)"
                    " SELECT 1, 601, 1, 70000 + i / 7, i, 'm', i, 'u', 37, -2, 30 FROM n");
    ask(store.db, UP_TO(1200) "INSERT INTO shot SELECT 1, i / 3, 1 + i % 3, 601, NULL, i, NULL,"
                              " 37, -2, 530, 30, 0, -90, 0, 0 FROM n");
    assert_int_equal(ask(store.db, "SELECT count(*) FROM visit WHERE point_id = 601"), 0);
    while (!cursor.is_at_end) {
        json_t *page = measurement_pages_next(store.db, &filter, &cursor, &err);
        count += json_array_size(page);
        assert_succeeds(json_discard(page), err);
    }
    while (!shot_cursor.is_at_end) {
        json_t *page = shots_next_page(store.db, 1, &shot_cursor, &err);
        count += json_array_size(page);
        assert_succeeds(json_discard(page), err);
    }
    assert_int_equal(count, 4900 + 1200);

    const struct report_extent extents[] = { REPORT_WHOLE, { .latest = 1003 } };
    for (size_t i = 0; i < 2; i++) {
        text.length = 0;
        assert_succeeds(write_report(&store, extents[i], do_nothing, &text, &err), err);
        json_t *report = json_loads(text.data, 0, NULL);
        assert_int_equal(json_array_size(json_object_get(report, "measurements")),
                         i ? 1003 : 10900);
        assert_int_equal(json_array_size(json_object_get(report, "shots")), i ? 1003 : 1200);
        assert_int_equal(json_integer_at(report, "measurementCount"), 10900);
        assert_int_equal(json_integer_at(report, "measuredCount"), 600);
        json_decref(report);
    }
    delete_mission(&store);
    assert_succeeds(deletion_sweep(store.db, 1, &err), err);
    assert_int_equal(
        ask(store.db, "SELECT (SELECT count(*) FROM shot) + count(*) FROM point_value"), 0);
    buffer_free(&text);
    close_store(&store);
}

TEST(a_deleted_mission_is_gone_at_once_and_its_rows_go_later)
{
    struct store store = open_store();
    struct error err;

    delete_mission(&store);
    assert_null(missions_summary(store.db, 1, &err));
    assert_int_equal(ask(store.db, "SELECT count(*) FROM visit"), 0);
    assert_int_equal(ask(store.db, "SELECT count(request_key) FROM mission"), 0);

    json_t *changes = missions_changes(store.db, 0, INT64_MAX, 10, &err);
    assert_int_equal(json_array_size(changes), 1);
    assert_string_equal(json_text_at(json_array_get(changes, 0), "state"), "deleted");
    json_decref(changes);

    assert_int_equal(ask(store.db, "SELECT count(*) FROM measurement"), 6000);
    assert_succeeds(deletion_sweep(store.db, 1, &err), err);
    assert_int_equal(ask(store.db, "SELECT count(*) FROM measurement"), 0);
    assert_int_equal(ask(store.db, "SELECT count(*) FROM mission"), 0);
    assert_int_equal(ask(store.db, "SELECT count(*) FROM mission_event"), 1);
    close_store(&store);
}

TEST(nothing_is_registered_in_a_mission_that_is_being_swept_away)
{
    struct store store = open_store();
    const struct stream_name stream = { 1, 1, STREAM_DRONE, 1 };
    struct error err;

    ask(store.db, "UPDATE mission SET state = 'external'");
    assert_succeeds(deletion_begin(store.db, 1, 9000, &err), err);
    assert_false(auto_register_stream(store.db, &stream, 9001, &err));
    assert_contains(err.message, "it has been deleted");
    assert_succeeds(deletion_sweep(store.db, 1, &err), err);
    assert_succeeds(auto_register_stream(store.db, &stream, 9002, &err), err);
    close_store(&store);
}

/* Each step outlasts a slice. */
static bool add_drone_slowly(void *context, bool *is_done, struct error *err)
{
    struct store *store = context;

    assert_int_equal(ask(store->other, "SELECT count(*) FROM drone"), ++store->calls);
    usleep(50000);
    *is_done = store->calls == 3;
    return db_execute(store->db, "INSERT INTO drone DEFAULT VALUES", NULL, err);
}

TEST(a_long_job_commits_after_each_slice)
{
    struct store store = open_store();
    const struct sliced_job job = { .step = add_drone_slowly, .context = &store };
    struct error err;

    assert_succeeds(db_write_in_slices(store.db, &job, &err), err);
    assert_int_equal(ask(store.other, "SELECT count(*) FROM drone"), 4);
    close_store(&store);
}

TEST(a_draft_of_the_site_is_unseen_and_cannot_undo_a_later_change)
{
    struct store store = open_store();
    struct site site = { 0 };
    struct points_draft draft = { 0 };
    json_t *point = json_pack("{s:f, s:f}", "latitude", 37.0, "longitude", -2.0);
    struct error err;

    assert_succeeds(site_add_json(&site, KIND_POINT, point, &err), err);
    assert_succeeds(points_prepare(store.db, &site, &draft, &err), err);
    assert_int_equal(ask(store.other, "SELECT count(*) FROM point"), 0);
    assert_succeeds(editions_check_draft(store.db, draft.edition, &err), err);

    assert_succeeds(json_discard(site_part_add(store.other, KIND_POINT, point, &err)), err);
    assert_false(editions_check_draft(store.db, draft.edition, &err));
    assert_string_equal(err.code, "site_changed");
    json_decref(point);
    site_free(&site);
    close_store(&store);
}

TEST(a_draft_that_could_not_begin_does_not_sweep_away_another)
{
    struct store store = open_store();
    struct site site = { 0 };
    struct points_draft failed = { 0 };
    struct points_draft draft = { 0 };
    json_t *point = json_pack("{s:f, s:f}", "latitude", 37.0, "longitude", -2.0);
    struct error err;

    assert_succeeds(site_add_json(&site, KIND_POINT, point, &err), err);
    assert_succeeds(db_begin_reading(store.db, &err), err);
    ask(store.db, "SELECT count(*) FROM site");
    assert_false(points_prepare(store.other, &site, &failed, &err));
    assert_succeeds(db_end(store.db, true, &err), err);

    assert_succeeds(points_prepare(store.db, &site, &draft, &err), err);
    editions_sweep(store.other, failed.edition);
    assert_int_equal(ask(store.db, "SELECT count(*) FROM edition_point"), 1);
    json_decref(point);
    site_free(&site);
    close_store(&store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_report_in_pages_equals_the_report_in_one_piece),
        cmocka_unit_test(an_export_holds_no_lock_while_it_waits_and_shows_one_moment),
        cmocka_unit_test(an_export_fails_if_its_mission_is_deleted_meanwhile),
        cmocka_unit_test(a_search_for_few_measurements_looks_at_a_part_at_a_time),
        cmocka_unit_test(pages_lose_no_reading_of_one_moment_and_a_path_gives_no_point_a_value),
        cmocka_unit_test(a_deleted_mission_is_gone_at_once_and_its_rows_go_later),
        cmocka_unit_test(nothing_is_registered_in_a_mission_that_is_being_swept_away),
        cmocka_unit_test(a_long_job_commits_after_each_slice),
        cmocka_unit_test(a_draft_of_the_site_is_unseen_and_cannot_undo_a_later_change),
        cmocka_unit_test(a_draft_that_could_not_begin_does_not_sweep_away_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
