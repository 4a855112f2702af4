/* The simulated autopilot, against what ArduCopter 4.6.3 was seen to do. */
#include <stdlib.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "tests/support/unit.h"
#include "vehicle/sim/arducopter/copter.h"

enum { NO_ANSWER = -1 };

static const struct geo_point PAD = { 37.0947, -2.3584 };

static struct bench {
    struct copter *copter;
    struct mavlink_writer writer;
    struct mavlink_reader reader;
    int64_t now_ms;
    int counts[256];
    struct mavlink_message latest[256];
} bench;

struct item {
    enum mav_command command;
    double north_m;
    float height_m;
};

static const struct item HOME = { MAV_CMD_NAV_WAYPOINT, 0, 0 };

static void note(void *context, const struct mavlink_message *message)
{
    (void)context;
    bench.counts[message->id]++;
    bench.latest[message->id] = *message;
}

static void from_copter(void *context, const uint8_t *frame, size_t length)
{
    mavlink_read(&bench.reader, frame, length, note, context);
}

static void to_copter(void *context, const uint8_t *frame, size_t length)
{
    (void)context;
    copter_hear(bench.copter, frame, length);
}

static int set_up(void **state)
{
    const struct copter_config config = { 1, PAD, 500, 1500, .wire = { from_copter, NULL } };

    (void)state;
    bench = (struct bench){ .writer = { { to_copter, NULL }, { 1, 191 }, 0 } };
    bench.copter = copter_new(&config, 0);
    return 0;
}

/* The ground rises northwards by one in five. */
static double slope_m(void *context, struct geo_point place)
{
    (void)context;
    return 500 + geo_between(PAD, place).north_m / 5;
}

static int set_up_on_a_slope(void **state)
{
    const struct copter_config config = {
        1, PAD, 500, 1500, .wire = { from_copter, NULL }, .landscape = { slope_m, NULL }
    };

    set_up(state);
    copter_free(bench.copter);
    bench.copter = copter_new(&config, 0);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    copter_free(bench.copter);
    return 0;
}

static struct flight_state run_for(double seconds)
{
    for (int64_t end_ms = bench.now_ms + (int64_t)(seconds * 1000); bench.now_ms < end_ms;) {
        bench.now_ms += 50;
        copter_advance(bench.copter, bench.now_ms);
    }
    return copter_truth(bench.copter);
}

static double north_of_pad_m(void)
{
    return geo_between(PAD, copter_truth(bench.copter).place).north_m;
}

static int command_to(uint8_t system, uint16_t id, float param1, float param2)
{
    struct mavlink_command_long command = { param1, param2, .command = id,
                                            .target_system = system };
    int before = bench.counts[MAVLINK_COMMAND_ACK];

    mavlink_send(&bench.writer,
                 &(struct mavlink_message){ MAVLINK_COMMAND_LONG, .as.command_long = command });
    return bench.counts[MAVLINK_COMMAND_ACK] > before
               ? bench.latest[MAVLINK_COMMAND_ACK].as.command_ack.result
               : NO_ANSWER;
}

static int command(uint16_t id, float param1)
{
    return command_to(1, id, param1, 0);
}

static int set_mode(enum copter_mode mode)
{
    return command_to(1, MAV_CMD_DO_SET_MODE, 1, mode);
}

static void send_count(uint16_t count)
{
    mavlink_send(
        &bench.writer,
        &(struct mavlink_message){ MAVLINK_MISSION_COUNT, .as.mission_count = { count, 1, 1, 0 } });
}

static void send_item(uint16_t seq, struct item item)
{
    struct geo_point place = geo_moved(PAD, (struct geo_offset){ item.north_m, 0 });
    struct mavlink_mission_item_int wire = {
        .seq = seq,
        .command = item.command,
        .frame = MAV_FRAME_GLOBAL_RELATIVE_ALT_INT,
        .x = mavlink_from_degrees(place.latitude_deg),
        .y = mavlink_from_degrees(place.longitude_deg),
        .z = item.height_m,
    };

    mavlink_send(&bench.writer, &(struct mavlink_message){ MAVLINK_MISSION_ITEM_INT,
                                                           .as.mission_item_int = wire });
}

static int mission_ack(void)
{
    return bench.latest[MAVLINK_MISSION_ACK].as.mission_ack.type;
}

static void upload(const struct item *items, uint16_t count)
{
    send_count(count);
    for (uint16_t seq = 0; seq < count; seq++) {
        assert_int_equal(bench.latest[MAVLINK_MISSION_REQUEST].as.mission_request.seq, seq);
        send_item(seq, items[seq]);
    }
    assert_int_equal(mission_ack(), MAV_MISSION_ACCEPTED);
}

#define UPLOAD(...)                                                                                \
    upload((struct item[]){ __VA_ARGS__ }, COUNT_OF(((struct item[]){ __VA_ARGS__ })))

static void launch(void)
{
    UPLOAD(HOME, { MAV_CMD_NAV_TAKEOFF, 0, 40 }, { MAV_CMD_NAV_WAYPOINT, 0, 40 },
           { MAV_CMD_NAV_LOITER_UNLIM, 0, 40 });
    assert_int_equal(set_mode(COPTER_GUIDED), MAV_RESULT_ACCEPTED);
    assert_int_equal(command(MAV_CMD_COMPONENT_ARM_DISARM, 1), MAV_RESULT_ACCEPTED);
    assert_int_equal(command(MAV_CMD_MISSION_START, 0), MAV_RESULT_ACCEPTED);
}

static void hover(void)
{
    launch();
    run_for(30);
}

static void retask(struct item item)
{
    set_mode(COPTER_BRAKE);
    UPLOAD(HOME, item);
    command(MAV_CMD_DO_SET_MISSION_CURRENT, 1);
    set_mode(COPTER_AUTO);
}

static double seconds_to_fly_north(double metres)
{
    double goal_m = north_of_pad_m() + metres;
    int64_t start_ms = bench.now_ms;

    retask((struct item){ MAV_CMD_NAV_LOITER_UNLIM, goal_m, 40 });
    while (fabs(run_for(0.1).north_m_s) > 0.5 || fabs(north_of_pad_m() - goal_m) > 1) {
        assert_true(north_of_pad_m() < goal_m + 1.5);
    }
    return (double)(bench.now_ms - start_ms) / 1000;
}

TEST(only_heartbeats_come_unasked)
{
    run_for(5);
    assert_int_equal(bench.counts[MAVLINK_HEARTBEAT], 5);
    assert_int_equal(bench.counts[MAVLINK_GLOBAL_POSITION_INT], 0);

    command_to(1, MAV_CMD_SET_MESSAGE_INTERVAL, MAVLINK_GLOBAL_POSITION_INT, 200000);
    run_for(5);
    assert_int_equal(bench.counts[MAVLINK_GLOBAL_POSITION_INT], 25);
}

TEST(commands_get_the_real_results)
{
    assert_int_equal(command(31000, 0), MAV_RESULT_UNSUPPORTED);
    assert_int_equal(command(MAV_CMD_SET_MESSAGE_INTERVAL, 9999), MAV_RESULT_DENIED);
    assert_int_equal(command(MAV_CMD_MISSION_START, 1), MAV_RESULT_DENIED);
    assert_int_equal(command_to(2, MAV_CMD_COMPONENT_ARM_DISARM, 1, 0), NO_ANSWER);
    hover();
    assert_int_equal(command(MAV_CMD_COMPONENT_ARM_DISARM, 1), MAV_RESULT_ACCEPTED);
    assert_int_equal(command(MAV_CMD_COMPONENT_ARM_DISARM, 0), MAV_RESULT_FAILED);
}

TEST(the_copter_climbs_and_cruises_in_the_real_times)
{
    launch();
    assert_near(run_for(3.4).height_m, 0, 0.01);
    assert_true(run_for(17).height_m < 39.5);
    assert_near(run_for(1.6).height_m, 40, 0.5);
    run_for(5);
    assert_near(seconds_to_fly_north(100), 16.5, 1);
    run_for(5);
    assert_near(seconds_to_fly_north(400), 46, 1);
}

TEST(the_copter_brakes_from_full_speed_in_22_metres)
{
    hover();
    retask((struct item){ MAV_CMD_NAV_LOITER_UNLIM, 1000, 40 });
    assert_near(run_for(20).north_m_s, 10, 0.1);

    double from_m = north_of_pad_m();
    set_mode(COPTER_BRAKE);
    assert_near(run_for(60).height_m, 40, 0.1);
    assert_near(north_of_pad_m() - from_m, 22.5, 0.6);
}

TEST(after_a_landing_the_copter_stays_in_auto_and_refuses_to_arm)
{
    hover();
    retask((struct item){ MAV_CMD_NAV_LAND, 0, 0 });
    assert_true(run_for(37).height_m > 0);
    assert_false(run_for(8).armed);
    assert_int_equal(run_for(0).custom_mode, COPTER_AUTO);
    assert_int_equal(command(MAV_CMD_COMPONENT_ARM_DISARM, 1), MAV_RESULT_FAILED);
    assert_contains(bench.latest[MAVLINK_STATUSTEXT].as.statustext.text, "not armable");
}

TEST(a_fresh_pack_comes_30_seconds_after_landing)
{
    hover();
    assert_near(run_for(723.5).battery_pct, 50, 0.1);
    retask((struct item){ MAV_CMD_NAV_LAND, 0, 0 });
    while (run_for(0.1).armed) {
        /* until it has landed */
    }
    assert_true(run_for(29.5).battery_pct < 50);
    assert_near(run_for(1).battery_pct, 100, 0);
}

TEST(mission_item_0_is_overwritten_by_home)
{
    UPLOAD({ MAV_CMD_NAV_TAKEOFF, 0, 40 }, { MAV_CMD_NAV_WAYPOINT, 100, 40 });
    set_mode(COPTER_GUIDED);
    command(MAV_CMD_COMPONENT_ARM_DISARM, 1);
    assert_int_equal(command(MAV_CMD_MISSION_START, 0), MAV_RESULT_FAILED);

    mavlink_send(&bench.writer, &(struct mavlink_message){ .id = MAVLINK_MISSION_REQUEST_INT });
    const struct mavlink_mission_item_int *item =
        &bench.latest[MAVLINK_MISSION_ITEM_INT].as.mission_item_int;
    assert_int_equal(item->frame, MAV_FRAME_GLOBAL);
    assert_near(item->z, 500, 0);
}

TEST(auto_without_a_start_stays_down_and_disarms)
{
    UPLOAD(HOME, { MAV_CMD_NAV_TAKEOFF, 0, 40 });
    set_mode(COPTER_GUIDED);
    command(MAV_CMD_COMPONENT_ARM_DISARM, 1);
    assert_int_equal(set_mode(COPTER_AUTO), MAV_RESULT_ACCEPTED);
    assert_true(run_for(9).armed);
    assert_false(run_for(2).armed);
}

TEST(an_upload_keeps_the_item_index_and_skips_the_climb)
{
    hover();
    UPLOAD(HOME, { MAV_CMD_NAV_TAKEOFF, 0, 50 }, { MAV_CMD_NAV_WAYPOINT, 100, 50 },
           { MAV_CMD_NAV_LOITER_UNLIM, 100, 40 });
    assert_int_equal(command(MAV_CMD_MISSION_START, 0), MAV_RESULT_ACCEPTED);
    assert_near(run_for(10).height_m, 40, 0.5);
    assert_true(north_of_pad_m() > 50);
}

TEST(an_upload_does_not_stop_a_descent)
{
    hover();
    retask((struct item){ MAV_CMD_NAV_LAND, 0, 0 });
    run_for(10);
    UPLOAD(HOME, { MAV_CMD_NAV_TAKEOFF, 0, 50 });
    assert_int_equal(command(MAV_CMD_MISSION_START, 0), MAV_RESULT_ACCEPTED);
    assert_false(run_for(40).armed);
}

TEST(arrival_is_announced_for_a_waypoint_and_never_for_a_hover)
{
    hover();
    run_for(30);
    assert_int_equal(bench.counts[MAVLINK_MISSION_ITEM_REACHED], 2);
}

TEST(the_copter_sinks_in_loiter)
{
    hover();
    set_mode(COPTER_LOITER);
    assert_near(run_for(8).down_m_s, 2.5, 0.05);
    assert_true(run_for(12).armed);
    assert_false(run_for(11).armed);
}

TEST(a_faulty_upload_gets_the_real_answers)
{
    send_count(2);
    send_item(1, HOME);
    assert_int_equal(mission_ack(), MAV_MISSION_INVALID_SEQUENCE);
    run_for(7.5);
    assert_int_equal(bench.counts[MAVLINK_MISSION_REQUEST], 8);
    run_for(1);
    assert_int_equal(mission_ack(), MAV_MISSION_OPERATION_CANCELLED);

    UPLOAD(HOME);
    send_item(0, HOME);
    assert_int_equal(mission_ack(), MAV_MISSION_ERROR);
    send_count(651);
    assert_int_equal(mission_ack(), MAV_MISSION_NO_SPACE);
    send_count(1);
    send_item(0, (struct item){ MAV_CMD_NAV_WAYPOINT, 0, NAN });
    assert_int_equal(mission_ack(), MAV_MISSION_INVALID_PARAM7);
}

TEST(without_gps_the_copter_lands_after_8_s_and_reports_its_last_position)
{
    hover();
    retask((struct item){ MAV_CMD_NAV_LOITER_UNLIM, 1000, 40 });
    run_for(10);
    copter_sensor_faults(bench.copter)->gps_is_out = true;
    assert_int_equal(run_for(7.5).custom_mode, COPTER_AUTO);
    assert_int_equal(run_for(1).custom_mode, COPTER_LAND);
    assert_int_equal(set_mode(COPTER_RTL), MAV_RESULT_FAILED);
    assert_near(run_for(3).height_m, 40, 0.5);

    const struct mavlink_global_position_int *said =
        &bench.latest[MAVLINK_GLOBAL_POSITION_INT].as.global_position_int;
    command(MAV_CMD_REQUEST_MESSAGE, MAVLINK_GLOBAL_POSITION_INT);
    assert_true(north_of_pad_m() >
                geo_between(PAD, mavlink_to_place(said->lat, said->lon)).north_m + 20);
    copter_sensor_faults(bench.copter)->gps_is_out = false;
    assert_int_equal(run_for(5).custom_mode, COPTER_LAND);
    assert_int_equal(set_mode(COPTER_RTL), MAV_RESULT_ACCEPTED);
}

TEST(the_copter_flies_by_its_barometer_which_is_zeroed_at_arming)
{
    copter_sensor_faults(bench.copter)->barometer_error_m = 5;
    run_for(1);
    hover();
    assert_near(run_for(1).height_m, 40, 0.2);
    copter_sensor_faults(bench.copter)->barometer_error_m = 8;
    assert_near(run_for(10).height_m, 37, 0.2);
}

TEST(the_copter_lands_on_a_slope_above_or_below_its_pad)
{
    hover();
    retask((struct item){ MAV_CMD_NAV_LAND, 100, 0 });
    assert_near(run_for(90).altitude_m, 520, 0.3);
    assert_false(copter_truth(bench.copter).armed);

    hover();
    retask((struct item){ MAV_CMD_NAV_LAND, -100, 0 });
    assert_near(run_for(180).altitude_m, 480, 0.3);
    assert_false(copter_truth(bench.copter).armed);
    assert_false(copter_has_crashed(bench.copter));
}

TEST(a_copter_that_flies_into_a_slope_crashes_and_does_not_arm_again)
{
    hover();
    retask((struct item){ MAV_CMD_NAV_LOITER_UNLIM, 400, 40 });
    assert_false(run_for(30).armed);
    assert_true(copter_has_crashed(bench.copter));
    assert_near(north_of_pad_m(), 200, 2);
    assert_int_equal(set_mode(COPTER_GUIDED), MAV_RESULT_ACCEPTED);
    assert_int_equal(command(MAV_CMD_COMPONENT_ARM_DISARM, 1), MAV_RESULT_FAILED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(only_heartbeats_come_unasked, set_up, tear_down),
        cmocka_unit_test_setup_teardown(commands_get_the_real_results, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_copter_climbs_and_cruises_in_the_real_times, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_copter_brakes_from_full_speed_in_22_metres, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(after_a_landing_the_copter_stays_in_auto_and_refuses_to_arm,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_fresh_pack_comes_30_seconds_after_landing, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(mission_item_0_is_overwritten_by_home, set_up, tear_down),
        cmocka_unit_test_setup_teardown(auto_without_a_start_stays_down_and_disarms, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(an_upload_keeps_the_item_index_and_skips_the_climb, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(an_upload_does_not_stop_a_descent, set_up, tear_down),
        cmocka_unit_test_setup_teardown(arrival_is_announced_for_a_waypoint_and_never_for_a_hover,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_copter_sinks_in_loiter, set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            without_gps_the_copter_lands_after_8_s_and_reports_its_last_position, set_up,
            tear_down),
        cmocka_unit_test_setup_teardown(the_copter_flies_by_its_barometer_which_is_zeroed_at_arming,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_faulty_upload_gets_the_real_answers, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_copter_lands_on_a_slope_above_or_below_its_pad,
                                        set_up_on_a_slope, tear_down),
        cmocka_unit_test_setup_teardown(
            a_copter_that_flies_into_a_slope_crashes_and_does_not_arm_again, set_up_on_a_slope,
            tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
