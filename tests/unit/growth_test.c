/* What the console polls, and what the ground asks again and again, takes no more of SQLite's steps
 * in a season of ten times the size. */
#include "sql/db/internal.h"
#include "sql/db/query.h"
#include "sql/missions/deletion.h"
#include "sql/missions/missions.h"
#include "sql/missions/queue.h"
#include "sql/missions/report_writer.h"
#include "sql/missions/vehicles.h"
#include "sql/registry/tasks.h"
#include "sql/results/readings.h"
#include "sql/site/points.h"
#include "sql/telemetry/history.h"
#include "tests/support/season.h"
#include "tests/support/unit.h"

/* The smaller season already fills the 1,000 rows of a standing request's report. */
static struct season {
    int64_t missions;
    struct db *fleet;
    struct db *telemetry;
} seasons[] = { { .missions = 220 }, { .missions = 2200 } };

static struct error err;

static int fill(void **state)
{
    (void)state;
    for (struct season *season = seasons; season < seasons + 2; season++) {
        assert_succeeds(season->fleet = db_open_fleet(":memory:", &err), err);
        assert_succeeds(season->telemetry = db_open_telemetry_to_write(":memory:", &err), err);
        assert_succeeds(season_fill(season->fleet, season->telemetry, season->missions, &err), err);
    }
    return 0;
}

static int close_all(void **state)
{
    (void)state;
    for (struct season *season = seasons; season < seasons + 2; season++) {
        db_close(season->fleet);
        db_close(season->telemetry);
    }
    return 0;
}

/* Returns the steps that the connection has taken since the last call. */
static long take_steps(struct db *db)
{
    long steps = 0;

    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(db_handle(db), each));) {
        steps += sqlite3_stmt_status(each, SQLITE_STMTSTATUS_VM_STEP, true);
    }
    return steps;
}

/* `call` may use `season`, and its `db`, which is fleet.db. */
#define assert_flat(call)                                                                          \
    do {                                                                                           \
        long steps[2];                                                                             \
        for (const struct season *season = seasons; season < seasons + 2; season++) {              \
            struct db *db = season->fleet;                                                         \
            take_steps(db);                                                                        \
            take_steps(season->telemetry);                                                         \
            assert_succeeds(call, err);                                                            \
            steps[season - seasons] = take_steps(db) + take_steps(season->telemetry);              \
        }                                                                                          \
        compare_steps(#call, steps);                                                               \
    } while (0)

static void compare_steps(const char *call, const long *steps)
{
    if (steps[0] == 0 || 2 * steps[1] > 3 * steps[0]) {
        fail_msg("%s took %ld steps, and then %ld", call, steps[0], steps[1]);
    }
}

static bool has_rows(json_t *list, size_t count)
{
    assert_succeeds(list, err);
    assert_int_equal(json_array_size(list), count);
    return json_discard(list);
}

#define FILTER(...) (&(struct list_filter){ .limit = 50, __VA_ARGS__ })

TEST(lists_of_missions_do_not_grow)
{
    assert_flat(has_rows(missions_list(db, FILTER(), &err), 50));
    assert_flat(has_rows(missions_list(db, FILTER(.state = "done"), &err), 50));
    assert_flat(has_rows(missions_list(db, FILTER(.state = "running"), &err), 1));
    assert_flat(has_rows(missions_list(db, FILTER(.state = "queued"), &err), 0));
    assert_flat(has_rows(missions_list(db, FILTER(.drone_id = SEASON_RARE_DRONE), &err), 1));
    assert_flat(has_rows(missions_list(db, FILTER(.drone_id = 2), &err), 50));
}

TEST(lists_of_tasks_do_not_grow)
{
    assert_flat(has_rows(tasks_list(db, FILTER(), &err), 50));
    assert_flat(has_rows(tasks_list(db, FILTER(.sensor_id = 2), &err), 50));
    assert_flat(has_rows(tasks_list(db, FILTER(.sensor_id = SEASON_RARE_DRONE), &err), 1));
    assert_flat(has_rows(tasks_list(db, FILTER(.drone_id = SEASON_RARE_DRONE), &err), 1));
    assert_flat(has_rows(tasks_list(db, FILTER(.mission_id = 2, .drone_id = 2), &err), 1));
}

static bool discard_page(void *output)
{
    ((struct buffer *)output)->length = 0;
    return true;
}

static bool write_report(struct db *db, int64_t mission_id)
{
    struct buffer output = { 0 };
    bool ok = report_write(db, mission_id, REPORT_LATEST,
                           (struct report_sink){ &output, discard_page, &output }, &err);

    buffer_free(&output);
    return ok;
}

TEST(a_standing_request_does_not_grow)
{
    int64_t newest = 0;

    assert_flat(json_discard(missions_summary(db, season->missions + 1, &err)));
    assert_flat(json_discard(missions_results(db, season->missions + 1, &err)));
    assert_flat(json_discard(missions_report(db, season->missions + 1, &err)));
    assert_flat(write_report(db, season->missions + 1));
    assert_flat(write_report(db, 1));
    assert_flat(missions_newest_event(db, &newest, &err) &&
                has_rows(missions_changes(db, newest - 32, newest, 32, &err), 32));
}

TEST(points_do_not_grow)
{
    assert_flat(has_rows(points_list(db, 0, 1000, NULL, SEASON_END_MS, &err), SEASON_POINTS));
    assert_flat(json_discard(points_get(db, 1, SEASON_END_MS, &err)));
    assert_flat(json_discard(points_get(db, SEASON_MOVED_POINT, SEASON_END_MS, &err)));
}

static int64_t last_mission_at(struct db *db, int64_t point_id)
{
    json_t *point = points_get(db, point_id, SEASON_END_MS, &err);
    int64_t mission_id = json_integer_at(json_object_get(point, "last"), "missionId");

    assert_succeeds(json_discard(point), err);
    return mission_id;
}

TEST(a_point_has_the_last_measurement_that_is_left_at_its_place)
{
    struct db *db = seasons->fleet;

    assert_int_equal(last_mission_at(db, SEASON_MOVED_POINT), 0);
    assert_int_equal(last_mission_at(db, 1), 221);
    assert_succeeds(db_begin(db, &err), err);
    assert_true(db_execute(db, "UPDATE mission SET state = 'aborted' WHERE id = 221", NULL, &err));
    assert_succeeds(deletion_begin(db, 221, SEASON_END_MS, &err), err);
    assert_int_equal(last_mission_at(db, 1), 200);
    assert_succeeds(deletion_begin(db, 200, SEASON_END_MS, &err), err);
    assert_int_equal(last_mission_at(db, 1), 150);
    db_end(db, false, &err);
}

static bool count_sample(void *count, const struct sample *sample)
{
    (void)sample;
    return ++*(int *)count;
}

/* Vehicle 1 has two samples in its own mission of that minute, and three in the standing request.
 */
static bool read_minute(const struct season *season, int64_t minute)
{
    struct history_filter filter = history_of((struct stream_name){ .source_id = 1 });
    int count = 0;

    filter.start_ms = SEASON_END_MS - 60000 * (season->missions - minute);
    filter.end_ms = filter.start_ms + 59999;
    bool ok = history_walk(season->telemetry, &filter, (struct sample_sink){ count_sample, &count },
                           &err);
    assert_int_equal(count, 5);
    return ok;
}

TEST(a_time_range_of_a_drone_does_not_grow)
{
    assert_flat(read_minute(season, 0));
    assert_flat(read_minute(season, season->missions - 4));
}

static bool load_queue(struct db *db)
{
    struct queued_mission *missions;
    size_t count;
    bool ok = queue_load(db, SEASON_END_MS, &missions, &count, &err);

    free(missions);
    return ok;
}

static bool open_standing(const struct season *season)
{
    struct open_mission mission;
    bool ok = queue_open(season->fleet, season->missions + 1, SEASON_END_MS, &mission, &err);

    assert_int_equal(mission.point_count, SEASON_POINTS);
    open_mission_release(&mission);
    return ok;
}

static bool measure_and_roll_back(const struct season *season)
{
    const struct mesh_measurement taken = {
        .mission_id = season->missions + 1, .point_id = 1, .vehicle_id = 1, .time_ms = SEASON_END_MS
    };
    struct reading_message *readings = NULL;
    size_t count = 0;
    bool stored = false;
    bool ok = db_begin(season->fleet, &err) &&
              missions_add_measurement(season->fleet, &taken, &stored, &err) &&
              readings_load_undelivered(season->fleet, 100, &readings, &count, &err);

    free(readings);
    db_end(season->fleet, false, &err);
    return ok && stored;
}

TEST(the_questions_of_the_ground_do_not_grow)
{
    struct stream_name stream;
    int64_t found;
    bool flag;

    assert_flat(load_queue(db));
    assert_flat(open_standing(season));
    assert_flat(measure_and_roll_back(season));
    assert_flat(queue_count(db, &found, &err));
    assert_flat(missions_expire_one(db, SEASON_END_MS, &found, &err));
    assert_flat(missions_finish_one(db, SEASON_END_MS, &found, &flag, &err));
    assert_flat(missions_is_settled(db, season->missions + 1, &flag, &err));
    assert_flat(vehicles_find_task(db, 1, 1, season->missions + 1, &found, &err));
    assert_flat(vehicles_find_stream(db, 1, SEASON_END_MS, &stream, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_of_missions_do_not_grow),
        cmocka_unit_test(lists_of_tasks_do_not_grow),
        cmocka_unit_test(a_standing_request_does_not_grow),
        cmocka_unit_test(points_do_not_grow),
        cmocka_unit_test(a_point_has_the_last_measurement_that_is_left_at_its_place),
        cmocka_unit_test(a_time_range_of_a_drone_does_not_grow),
        cmocka_unit_test(the_questions_of_the_ground_do_not_grow),
    };

    return cmocka_run_group_tests(tests, fill, close_all);
}
