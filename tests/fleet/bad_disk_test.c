/* Commands, restarts and growing work, while the ground's disk is slow, locked, full or dead. The
 * fleet itself checks the rules of tests/support/rules/command_rules.h throughout. */
#include "core/base/text.h"
#include "ground/record/command_log.h"
#include "sql/db/internal.h"
#include "sql/db/query.h"
#include "sql/missions/missions.h"
#include "tests/support/flights.h"

enum { FOR_GOOD_MS = 4 * 3600 * 1000, MANY_POINTS = 850 };

/* Both vehicles are on their way to the points of mission 1. */
static struct fleet *fleet_in_flight(enum disk_fault fault)
{
    struct fleet *fleet = fleet_of(2);

    fleet_request(fleet, TEN_POINTS);
    fleet_run_for(fleet, 30);
    assert_true(fleet_truth(fleet, 1).armed && fleet_truth(fleet, 2).armed);
    ground_disk_break(&fleet->disk, fault, FOR_GOOD_MS);
    fleet_run_for(fleet, 1);
    return fleet;
}

static void mend_disk(struct fleet *fleet)
{
    ground_disk_break(&fleet->disk, DISK_SOUND, 0);
    fleet_run_for(fleet, 2);
}

static void assert_stays_down(struct fleet *fleet)
{
    fleet_run_for(fleet, 300);
    rules_check_all_on_their_pads(fleet);
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        assert_int_equal(aircraft->takeoff_count, 1);
    }
}

/* A vehicle whose program has restarted cannot remind the ground of anything. */
static void restart_everything(struct fleet *fleet)
{
    fleet_kill_ground(fleet);
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        aircraft_boot(aircraft);
    }
    fleet_restart_ground(fleet);
}

static void assert_answer(struct fleet *fleet, const char *command, const char *state,
                          bool is_paused)
{
    struct error err;
    json_t *answer = fleet_try_command(fleet, command, 1, 0, &err);

    assert_succeeds(answer, err);
    assert_state(answer, state);
    assert_int_equal(json_is_true(json_object_get(answer, "paused")), is_paused);
    assert_int_equal(json_integer_at(answer, "pointCount"), 10);
    json_decref(answer);
}

TEST(a_recall_on_a_full_disk_outlasts_a_restart_and_reaches_the_audit_log)
{
    struct fleet *fleet = fleet_in_flight(DISK_FULL);
    char *entry =
        text_format("audit WHERE action = 'recall' AND time = %lld", (long long)fleet->now_ms);

    assert_true(fleet_command(fleet, "recall", 0, 0));
    fleet_run_for(fleet, 120);
    restart_everything(fleet);
    mend_disk(fleet);
    assert_stays_down(fleet);
    restart_everything(fleet);
    fleet_run_for(fleet, 10);
    assert_int_equal(fleet_count(fleet, entry), 1);

    assert_true(fleet_command(fleet, "release", 0, 0));
    assert_each_measured_once(fleet, fleet_finish(fleet, 1), 10);
    free(entry);
    fleet_free(fleet);
}

TEST(the_vehicles_remember_a_recall_that_a_dead_disk_has_lost)
{
    struct fleet *fleet = fleet_in_flight(DISK_DEAD);

    assert_true(fleet_command(fleet, "recall", 0, 0));
    fleet_run_for(fleet, 120);
    /* The new ground's first beacons know of no hold, and must not make the vehicles forget it. */
    fleet->channel.antennas[1].is_mute = fleet->channel.antennas[2].is_mute = true;
    fleet_restart_ground(fleet);
    mend_disk(fleet);
    fleet->channel.antennas[1].is_mute = fleet->channel.antennas[2].is_mute = false;
    assert_stays_down(fleet);

    assert_true(fleet_command(fleet, "release", 0, 0));
    assert_each_measured_once(fleet, fleet_finish(fleet, 1), 10);
    fleet_free(fleet);
}

TEST(a_release_that_was_not_stored_is_not_replayed)
{
    struct fleet *fleet = fleet_in_flight(DISK_LOCKED);

    assert_true(fleet_command(fleet, "pause", 1, 0));
    assert_true(fleet_command(fleet, "resume", 1, 0));
    assert_true(fleet_command(fleet, "release", 0, 0));
    assert_true(fleet_command(fleet, "recall", 0, 0));
    fleet_run_for(fleet, 120);
    restart_everything(fleet);
    mend_disk(fleet);
    assert_stays_down(fleet);
    assert_int_equal(fleet_count(fleet, "mission WHERE paused"), 1);
    assert_int_equal(fleet_count(fleet, "audit"), 4);
    fleet_free(fleet);
}

TEST(a_mission_is_paused_and_aborted_while_the_database_is_locked)
{
    struct fleet *fleet = fleet_in_flight(DISK_LOCKED);
    struct error err;

    assert_answer(fleet, "pause", "running", true);
    assert_answer(fleet, "resume", "running", false);
    assert_answer(fleet, "abort", "aborted", false);
    assert_null(fleet_try_command(fleet, "abort", 1, 0, &err));
    assert_string_equal(err.code, "mission_over");
    assert_null(fleet_try_command(fleet, "abort", 2, 0, &err));
    assert_string_equal(err.code, "database_busy");
    assert_stays_down(fleet);

    restart_everything(fleet);
    mend_disk(fleet);
    assert_stays_down(fleet);
    assert_int_equal(fleet_count(fleet, "mission WHERE state = 'aborted'"), 1);
    assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'aborted'"), 1);
    fleet_free(fleet);
}

TEST(an_abort_stops_the_vehicles_without_the_disk)
{
    struct fleet *fleet = fleet_in_flight(DISK_STUCK);

    assert_answer(fleet, "abort", "aborted", false);
    assert_stays_down(fleet);
    fleet_free(fleet);
}

TEST(a_mission_that_is_aborted_while_it_is_being_loaded_is_not_flown)
{
    for (int64_t delay_ms = 0; delay_ms < 9000; delay_ms += 500) {
        struct fleet *fleet = fleet_of(1);
        ground_disk_break(&fleet->disk, DISK_SLOW, FOR_GOOD_MS);
        fleet_request(fleet, "[1]");
        fleet_run_until(fleet, fleet->now_ms + delay_ms);
        assert_true(fleet_command(fleet, "abort", 1, 0));
        fleet_run_for(fleet, 30);
        assert_int_equal(fleet_count(fleet,
                                     "mission_event WHERE code = 'started' AND id > "
                                     "(SELECT id FROM mission_event WHERE code = 'aborted')"),
                         0);
        assert_int_equal(fleet_count(fleet, "mission WHERE state = 'aborted'"), 1);
        fleet_free(fleet);
    }
}

TEST(a_mission_that_is_read_before_its_pause_is_stored_stays_paused)
{
    struct fleet *fleet = fleet_of(2);

    fleet_request(fleet, "{\"points\": " TEN_POINTS ", \"every\": 600}");
    fleet_run_for(fleet, 30);
    ground_disk_break(&fleet->disk, DISK_LOCKED, FOR_GOOD_MS);
    fleet_command(fleet, "hold", 0, 2); /* This has the standing request read again. */
    fleet_command(fleet, "pause", 1, 0);
    ground_disk_break(&fleet->disk, DISK_FULL, 5000);
    fleet_run_for(fleet, 120);
    assert_int_equal(fleet_count(fleet, "measurement"), 0);
    fleet_free(fleet);
}

TEST(a_mission_that_is_aborted_while_it_is_being_loaded_preempts_nothing)
{
    for (int64_t delay_ms = 0; delay_ms < 5000; delay_ms += 500) {
        struct fleet *fleet = fleet_in_flight(DISK_SLOW);
        int64_t urgent_id = fleet_request(fleet, "{\"points\": [3], \"priority\": 9}");
        fleet_run_until(fleet, fleet->now_ms + delay_ms);
        assert_true(fleet_command(fleet, "abort", urgent_id, 0));
        fleet_run_for(fleet, 15);
        assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'aborted'"), 1);
        assert_int_equal(fleet_count(fleet,
                                     "mission_event WHERE code = 'preempted' AND id > "
                                     "(SELECT id FROM mission_event WHERE code = 'aborted')"),
                         0);
        fleet_free(fleet);
    }
}

TEST(an_order_that_takes_airspace_and_a_receipt_wait_for_the_disk)
{
    struct fleet *fleet = fleet_of(1);

    fleet_request(fleet, "[1]");
    fleet_run_for(fleet, 20);
    ground_disk_break(&fleet->disk, DISK_LOCKED, FOR_GOOD_MS);
    fleet_run_for(fleet, 60);
    assert_int_equal(fleet_count(fleet, "measurement"), 0);
    fleet_restart_ground(fleet);
    mend_disk(fleet);
    fleet_run_for(fleet, 5);
    assert_int_equal(fleet_count(fleet, "measurement"), 1);
    fleet_free(fleet);

    fleet = fleet_in_flight(DISK_SOUND);
    fleet_command(fleet, "hold", 0, 2);
    fleet_command(fleet, "recall", 0, 1);
    fleet_run_for(fleet, 100);
    ground_disk_break(&fleet->disk, DISK_LOCKED, FOR_GOOD_MS);
    fleet_command(fleet, "land", 0, 2);
    fleet_run_for(fleet, 15);
    assert_true(fleet_reports(fleet, 2, "mode", "WAITING"));
    fleet_free(fleet);
}

TEST(a_mission_is_flown_on_a_slow_disk_and_a_flaky_disk)
{
    static const enum disk_fault faults[] = { DISK_SLOW, DISK_FLAKY };

    for (size_t i = 0; i < 2; i++) {
        struct fleet *fleet = fleet_in_flight(faults[i]);
        assert_each_measured_once(fleet, fleet_finish(fleet, 1), 10);
        assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'measured'"), 10);
        assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'in_contact'"), 0);
        fleet_free(fleet);
    }
}

TEST(a_command_log_that_has_overflowed_recalls_every_vehicle)
{
    struct fleet *fleet = fleet_of(2);

    ground_disk_break(&fleet->disk, DISK_FULL, FOR_GOOD_MS);
    fleet_command(fleet, "hold", 0, 1);
    for (int i = 0; i < COMMAND_LOG_ENTRIES; i++) {
        fleet_command(fleet, "release", 0, 2);
    }
    restart_everything(fleet);
    mend_disk(fleet);
    fleet_run_for(fleet, 10);
    assert_true(fleet_reports(fleet, 1, "service", "held"));
    assert_true(fleet_reports(fleet, 2, "service", "held"));
    assert_int_equal(fleet_count(fleet, "audit"), COMMAND_LOG_ENTRIES);
    fleet_free(fleet);
}

TEST(a_torn_command_recalls_every_vehicle_once)
{
    struct fleet *fleet = fleet_in_flight(DISK_FULL);

    fleet_command(fleet, "hold", 0, 1);
    fleet->disk.log_bytes[COMMAND_LOG_ENTRY_BYTES + 100] ^= 1;
    restart_everything(fleet);
    mend_disk(fleet);
    assert_stays_down(fleet);

    fleet_command(fleet, "release", 0, 0);
    fleet_run_for(fleet, 1);
    fleet_restart_ground(fleet);
    assert_each_measured_once(fleet, fleet_finish(fleet, 1), 10);
    fleet_free(fleet);
}

TEST(the_commands_of_another_database_are_not_replayed)
{
    struct fleet *fleet = fleet_in_flight(DISK_FULL);
    struct error err;

    fleet_command(fleet, "abort", 1, 0);
    assert_succeeds(
        db_execute(fleet->db, "UPDATE command_mark SET database_id = ~database_id", NULL, &err),
        err);
    fleet_restart_ground(fleet);
    mend_disk(fleet);
    assert_each_measured_once(fleet, fleet_finish(fleet, 1), 10);
    fleet_free(fleet);
}

TEST(an_order_id_that_was_never_stored_is_not_taken_for_a_new_order)
{
    struct fleet *fleet = fleet_in_flight(DISK_DEAD);

    /* The vehicles get an order to wait, and the disk loses both the order and the command. */
    fleet_command(fleet, "pause", 1, 0);
    fleet_run_for(fleet, 5);
    fleet_restart_ground(fleet);
    fleet_command(fleet, "recall", 0, 0);
    fleet_run_for(fleet, 5);
    assert_false(fleet_reports(fleet, 1, "mode", "WAITING"));
    assert_false(fleet_reports(fleet, 2, "mode", "WAITING"));
    assert_stays_down(fleet);
    fleet_free(fleet);
}

TEST(a_replayed_pause_keeps_the_fleet_from_a_more_urgent_mission)
{
    struct fleet *fleet = fleet_in_flight(DISK_SOUND);
    struct error err;

    fleet_command(fleet, "pause", fleet_request(fleet, "{\"points\": [3], \"priority\": 0}"), 0);
    ground_disk_break(&fleet->disk, DISK_FULL, FOR_GOOD_MS);
    fleet_command(fleet, "pause", 1, 0);
    /* As if that mission had been queued just before the pause, and not been chosen yet. */
    assert_succeeds(db_execute(fleet->db,
                               "UPDATE mission SET paused = 0, priority = 9 WHERE id = 2", NULL,
                               &err),
                    err);
    fleet_restart_ground(fleet);
    mend_disk(fleet);
    fleet_run_for(fleet, 20);
    assert_int_equal(fleet_count(fleet, "mission WHERE id = 1 AND holds_fleet"), 1);
    assert_int_equal(fleet_count(fleet, "mission WHERE id = 2 AND state = 'queued'"), 1);
    fleet_free(fleet);
}

TEST(a_command_is_logged_while_the_previous_command_is_being_synced)
{
    struct fleet *fleet = fleet_in_flight(DISK_LOCKED);

    ground_disk_break(&fleet->disk, DISK_SLOW, FOR_GOOD_MS);
    fleet_command(fleet, "hold", 0, 1);
    assert_non_null(fleet->disk.sync.job);
    fleet->disk.sync.due_ms = fleet->disk.store.due_ms = fleet->disk.fault_until_ms;
    fleet_command(fleet, "abort", 1, 0);
    fleet_restart_ground(fleet);
    mend_disk(fleet);
    assert_int_equal(fleet_count(fleet, "mission WHERE state = 'aborted'"), 1);
    assert_int_equal(fleet_count(fleet, "audit"), 2);
    fleet_free(fleet);
}

TEST(a_pause_stops_the_vehicles_while_the_next_mission_is_being_chosen)
{
    for (int64_t paused_id = 1; paused_id <= 2; paused_id++) {
        struct fleet *fleet = fleet_of(1);
        fleet_request(fleet, "{\"points\": [20], \"deadline\": 25}");
        fleet_request(fleet, "[1]");
        fleet_run_for(fleet, 23);
        ground_disk_break(&fleet->disk, DISK_LOCKED, FOR_GOOD_MS);
        fleet_run_for(fleet, 3);
        assert_false(fleet_reports(fleet, 1, "mode", "WAITING"));
        assert_true(fleet_command(fleet, "pause", paused_id, 0));
        fleet_run_for(fleet, 3);
        assert_true(fleet_reports(fleet, 1, "mode", "WAITING"));
        fleet_free(fleet);
    }
}

TEST(a_vehicle_with_an_order_that_the_disk_has_lost_is_out_of_service)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ .vehicle_count = 1, .has_crew = true });

    fleet_command(fleet, "release", 0, 0);
    fleet_request(fleet, TEN_POINTS);
    fleet_run_for(fleet, 30);
    ground_disk_break(&fleet->disk, DISK_STUCK, FOR_GOOD_MS);
    fleet_command(fleet, "abort", 1, 0);
    assert_stays_down(fleet);
    fleet_restart_ground(fleet);
    mend_disk(fleet);
    assert_stays_down(fleet);
    assert_true(fleet_reports(fleet, 1, "service", "unreleased"));
    fleet_free(fleet);
}

TEST(a_failure_is_reported_again_until_it_has_been_stored)
{
    struct fleet *fleet = fleet_in_flight(DISK_STUCK);

    aircraft_pilot_selects(&fleet->aircraft[0], COPTER_BRAKE);
    fleet_run_for(fleet, 10);
    fleet_restart_ground(fleet);
    mend_disk(fleet);
    fleet_run_for(fleet, 10);
    assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'order_failed'"), 1);
    fleet_free(fleet);
}

TEST(the_last_mission_of_a_long_queue_is_aborted_just_after_a_restart)
{
    enum { QUEUED = 60 };
    struct fleet *fleet = fleet_of(1);

    fleet_command(fleet, "hold", 0, 1);
    for (int i = 0; i < QUEUED; i++) {
        fleet_request(fleet, "[1]");
    }
    ground_disk_break(&fleet->disk, DISK_LOCKED, FOR_GOOD_MS);
    fleet_restart_ground(fleet);
    assert_true(fleet_command(fleet, "abort", 1, 0));
    assert_true(fleet_command(fleet, "abort", QUEUED, 0));
    fleet_free(fleet);
}

static int fail_one_read_of_points(void *context, int action, const char *table, const char *column,
                                   const char *database, const char *trigger)
{
    bool *has_failed = context;

    (void)column;
    (void)database;
    (void)trigger;
    if (*has_failed || action != SQLITE_READ || !text_is_listed(table, "mission_point")) {
        return SQLITE_OK;
    }
    *has_failed = true;
    return SQLITE_DENY;
}

TEST(the_ground_does_not_start_without_a_stop_that_it_cannot_replay)
{
    struct fleet *fleet = fleet_in_flight(DISK_LOCKED);
    bool has_failed = false;
    struct error err;

    fleet_command(fleet, "abort", 1, 0);
    sqlite3_set_authorizer(db_handle(fleet->db), fail_one_read_of_points, &has_failed);
    assert_false(fleet_try_restart_ground(fleet, &err));
    sqlite3_set_authorizer(db_handle(fleet->db), NULL, NULL);
    fleet_restart_ground(fleet);
    mend_disk(fleet);
    assert_int_equal(fleet_count(fleet, "mission WHERE state = 'aborted'"), 1);
    fleet_free(fleet);
}

TEST(a_mission_flies_while_a_long_queue_expires)
{
    enum { QUEUED = 200 };
    struct fleet *fleet = fleet_of(2);

    fleet_command(fleet, "hold", 0, 2);
    for (int i = 0; i < QUEUED; i++) {
        fleet_request(fleet, "{\"points\": [20], \"vehicles\": [2], \"deadline\": 10}");
    }
    fleet_restart_ground(fleet);
    ground_disk_break(&fleet->disk, DISK_SLOW, FOR_GOOD_MS);
    fleet_run_for(fleet, 15);
    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[1]")), 1);
    assert_in_range(fleet_count(fleet, "mission WHERE state = 'failed'"), 1, QUEUED - 1);
    mend_disk(fleet);
    assert_int_equal(fleet_count(fleet, "mission WHERE state = 'failed'"), QUEUED);
    assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'deadline_passed'"), QUEUED);
    fleet_free(fleet);
}

/* The last point is the one given. */
static int64_t request_many_points(struct fleet *fleet, double last_north_m, struct error *err)
{
    struct buffer json = { 0 };

    for (int i = 1; i <= MANY_POINTS; i++) {
        struct geo_point place = geo_moved(
            FLEET_ORIGIN, (struct geo_offset){ i < MANY_POINTS ? 100 : last_north_m, 0.1 * i });
        buffer_append_format(&json, "%c{\"latitude\": %.7f, \"longitude\": %.7f}",
                             i > 1 ? ',' : '[', place.latitude_deg, place.longitude_deg);
    }
    buffer_append_text(&json, "]");

    int64_t mission_id = fleet_try_request(fleet, json.data, err);
    buffer_free(&json);
    return mission_id;
}

TEST(a_request_that_is_checked_in_steps_is_queued_whole_or_not_at_all)
{
    struct fleet *fleet = fleet_of(1);
    struct error err;

    fleet_command(fleet, "hold", 0, 1);
    fleet_add_area(fleet, (struct fleet_area){ KIND_FENCE, CORNERS({ 0, 0 }), .radius_m = 300 });
    assert_int_equal(request_many_points(fleet, 400, &err), 0);
    assert_contains(err.message, "point 1000000850");
    assert_int_equal(fleet_count(fleet, "mission_point"), 0);
    assert_int_equal(request_many_points(fleet, 200, &err), 1);
    assert_int_equal(fleet_count(fleet, "mission_point"), MANY_POINTS);
    fleet_free(fleet);
}

TEST(a_large_mission_is_surveyed_in_slices_and_then_flown)
{
    struct fleet *fleet = fleet_of(2);
    struct error err;

    assert_int_equal(request_many_points(fleet, 30000, &err), 1);
    assert_int_equal(ground_wake_ms(fleet->ground, fleet->now_ms), fleet->now_ms + 1);
    assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'assigned'"), 0);
    fleet_run_for(fleet, 1);
    assert_int_equal(fleet_count(fleet, "mission_point WHERE failure_code = 'unreachable'"), 1);
    assert_int_not_equal(fleet_count(fleet, "mission_event WHERE code = 'assigned'"), 0);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recall_on_a_full_disk_outlasts_a_restart_and_reaches_the_audit_log),
        cmocka_unit_test(the_vehicles_remember_a_recall_that_a_dead_disk_has_lost),
        cmocka_unit_test(a_release_that_was_not_stored_is_not_replayed),
        cmocka_unit_test(a_mission_is_paused_and_aborted_while_the_database_is_locked),
        cmocka_unit_test(an_abort_stops_the_vehicles_without_the_disk),
        cmocka_unit_test(a_mission_that_is_aborted_while_it_is_being_loaded_is_not_flown),
        cmocka_unit_test(a_mission_that_is_read_before_its_pause_is_stored_stays_paused),
        cmocka_unit_test(a_mission_that_is_aborted_while_it_is_being_loaded_preempts_nothing),
        cmocka_unit_test(an_order_that_takes_airspace_and_a_receipt_wait_for_the_disk),
        cmocka_unit_test(a_mission_is_flown_on_a_slow_disk_and_a_flaky_disk),
        cmocka_unit_test(a_command_log_that_has_overflowed_recalls_every_vehicle),
        cmocka_unit_test(a_torn_command_recalls_every_vehicle_once),
        cmocka_unit_test(the_commands_of_another_database_are_not_replayed),
        cmocka_unit_test(an_order_id_that_was_never_stored_is_not_taken_for_a_new_order),
        cmocka_unit_test(a_replayed_pause_keeps_the_fleet_from_a_more_urgent_mission),
        cmocka_unit_test(a_command_is_logged_while_the_previous_command_is_being_synced),
        cmocka_unit_test(a_pause_stops_the_vehicles_while_the_next_mission_is_being_chosen),
        cmocka_unit_test(a_vehicle_with_an_order_that_the_disk_has_lost_is_out_of_service),
        cmocka_unit_test(a_failure_is_reported_again_until_it_has_been_stored),
        cmocka_unit_test(the_last_mission_of_a_long_queue_is_aborted_just_after_a_restart),
        cmocka_unit_test(the_ground_does_not_start_without_a_stop_that_it_cannot_replay),
        cmocka_unit_test(a_mission_flies_while_a_long_queue_expires),
        cmocka_unit_test(a_request_that_is_checked_in_steps_is_queued_whole_or_not_at_all),
        cmocka_unit_test(a_large_mission_is_surveyed_in_slices_and_then_flown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
