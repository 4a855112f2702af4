/* The camera and the gimbal, driven through the simulated autopilot and judged by its truth. */
#include "core/base/random.h"
#include "tests/support/unit.h"
#include "vehicle/autopilot/ardupilot/ardupilot.h"
#include "vehicle/autopilot/autopilot.h"
#include "vehicle/sim/arducopter/copter.h"

enum { STEP_MS = 50 };

struct setting {
    const char *name;
    float value;
};

#define SETTINGS(...) ((const struct setting[]){ __VA_ARGS__, { NULL, 0 } })

struct bench {
    struct copter *copter;
    struct autopilot autopilot;
    struct buffer to_copter, to_computer;
    struct random random;
    int loss_pct;
    int64_t now_ms;
};

static struct bench bench;

static void send_frame(void *queue, const uint8_t *bytes, size_t length)
{
    if ((int)random_below(&bench.random, 100) >= bench.loss_pct) {
        buffer_append(queue, bytes, length);
    }
}

static void step(void)
{
    bench.now_ms += STEP_MS;
    copter_advance(bench.copter, bench.now_ms);
    copter_hear(bench.copter, (const uint8_t *)bench.to_copter.data, bench.to_copter.length);
    bench.to_copter.length = 0;
    autopilot_set_time(&bench.autopilot, bench.now_ms);
    autopilot_hear(&bench.autopilot, (const uint8_t *)bench.to_computer.data,
                   bench.to_computer.length);
    bench.to_computer.length = 0;
    autopilot_tend(&bench.autopilot);
}

static void run_for(int seconds)
{
    for (int i = 0; i < seconds * 1000 / STEP_MS; i++) {
        step();
    }
}

static enum request_state await(const enum request_state *request)
{
    while (*request == REQUEST_PENDING) {
        step();
    }
    return *request;
}

static int stop(void **state)
{
    (void)state;
    copter_free(bench.copter);
    buffer_free(&bench.to_copter);
    buffer_free(&bench.to_computer);
    bench = (struct bench){ 0 };
    return 0;
}

/* The aircraft has the simulator's usual camera and gimbal, but for these settings. */
static void start(const struct setting *settings)
{
    const struct copter_config aircraft = { .system_id = 1,
                                            .pad = { 37, -2 },
                                            .endurance_s = 10000,
                                            .wire = { send_frame, &bench.to_computer },
                                            .wind_m_s = { -6, 7 },
                                            .has_camera = true };
    const struct vehicle_config computer = { .id = 1,
                                             .limits = FLEET_DEFAULT_LIMITS,
                                             .autopilot = { send_frame, &bench.to_copter } };

    stop(NULL);
    bench.now_ms = 1000000;
    bench.random = random_seeded(1);
    bench.copter = copter_new(&aircraft, bench.now_ms);
    for (; settings && settings->name; settings++) {
        assert_true(copter_set_parameter(bench.copter, settings->name, settings->value));
    }
    autopilot_init(&bench.autopilot, &ARDUPILOT_DIALECT, &computer);
    assert_false(autopilot_knows_payload(&bench.autopilot));
    run_for(5);
    assert_true(autopilot_knows_payload(&bench.autopilot));
}

/* Leaves the aircraft leaning into the wind, with its nose to the north-west. */
static void hover(void)
{
    autopilot_request_mode(&bench.autopilot, FLIGHT_MODE_GUIDED);
    assert_int_equal(await(&bench.autopilot.request.state), REQUEST_DONE);
    autopilot_request_arming(&bench.autopilot);
    assert_int_equal(await(&bench.autopilot.request.state), REQUEST_DONE);
    autopilot_request_take_off(&bench.autopilot, 10);
    run_for(12);
    autopilot_send_position(&bench.autopilot, (struct geo_point){ 37.0003, -2.0001 }, 10);
    run_for(25);
    assert_true(fabs(copter_truth(bench.copter).roll_rad) > geo_radians(3));
    assert_true(fabs(copter_truth(bench.copter).pitch_rad) > geo_radians(3));
}

static enum request_state shoot(void)
{
    autopilot_shoot(&bench.autopilot);
    return await(&bench.autopilot.camera.state);
}

static enum request_state point(double pitch_deg, double heading_deg)
{
    autopilot_point_gimbal(&bench.autopilot, pitch_deg, heading_deg);
    return await(&bench.autopilot.gimbal.state);
}

static struct picture assert_takes_true_picture(void)
{
    struct picture picture;

    assert_int_equal(shoot(), REQUEST_DONE);
    assert_true(autopilot_collect_picture(&bench.autopilot, &picture));

    struct copter_card card = copter_card(bench.copter);
    assert_int_equal(picture.image_index, card.picture_count);
    assert_near(geo_distance_m(picture.place, card.place), 0, 0.1);
    assert_near(geo_degrees(picture.attitude.roll_rad - card.attitude.roll_rad), 0, 0.5);
    assert_near(geo_degrees(picture.attitude.pitch_rad - card.attitude.pitch_rad), 0, 0.5);
    assert_near(remainder(geo_degrees(picture.attitude.yaw_rad - card.attitude.yaw_rad), 360), 0,
                0.5);
    return picture;
}

TEST(a_camera_and_a_gimbal_are_found_only_while_they_are_there)
{
    start(SETTINGS({ "CAM1_TYPE", 0 }, { "MNT1_TYPE", 0 }));
    assert_false(autopilot_has_camera(&bench.autopilot));
    assert_false(autopilot_has_gimbal(&bench.autopilot));

    copter_set_parameter(bench.copter, "CAM1_TYPE", 1);
    run_for(6);
    assert_true(autopilot_has_camera(&bench.autopilot));
    assert_false(autopilot_has_gimbal(&bench.autopilot));
    assert_near(camera_describe(&bench.autopilot.camera).horizontal_fov_deg, 74, 0);

    copter_set_parameter(bench.copter, "CAM1_TYPE", 0);
    copter_set_parameter(bench.copter, "MNT1_TYPE", 1);
    run_for(30);
    assert_false(autopilot_has_camera(&bench.autopilot));
    assert_true(autopilot_has_gimbal(&bench.autopilot));
}

TEST(a_picture_has_the_cameras_true_attitude_on_each_kind_of_gimbal)
{
    static const float mount_types[] = { 1, 6, 7 };
    static const double targets[][2] = { { -90, NAN }, { -90, 100 }, { -45, 200 }, { 0, NAN } };

    for (size_t i = 0; i < sizeof mount_types / sizeof *mount_types; i++) {
        start(SETTINGS({ "MNT1_TYPE", mount_types[i] }));
        hover();
        for (size_t j = 0; j < sizeof targets / sizeof *targets; j++) {
            double nose_rad = copter_truth(bench.copter).yaw_rad;
            double heading_deg = isnan(targets[j][1]) ? geo_degrees(nose_rad) : targets[j][1];
            double allowed_deg = mount_types[i] == 1 ? 11 : 1; /* servos run out of travel */

            assert_int_equal(point(targets[j][0], targets[j][1]), REQUEST_DONE);
            struct angles attitude = assert_takes_true_picture().attitude;
            assert_near(geo_degrees(attitude.pitch_rad), targets[j][0], allowed_deg);
            assert_near(remainder(geo_degrees(attitude.yaw_rad) - heading_deg, 360), 0, 2);
            assert_near(copter_truth(bench.copter).yaw_rad, nose_rad, 0.01);
        }
    }
}

TEST(a_camera_without_a_gimbal_leans_with_the_aircraft)
{
    start(SETTINGS({ "MNT1_TYPE", 0 }));
    hover();
    assert_near(assert_takes_true_picture().attitude.pitch_rad,
                copter_truth(bench.copter).pitch_rad - M_PI / 2, 0.01);
}

TEST(a_heading_beyond_the_gimbals_reach_fails)
{
    start(SETTINGS({ "MNT1_YAW_MIN", -30 }, { "MNT1_YAW_MAX", 30 }));
    assert_false(gimbal_can_pitch_to(&bench.autopilot.gimbal, 21));
    assert_int_equal(point(-20, 90), REQUEST_FAILED);
    assert_contains(bench.autopilot.gimbal.failure, "cannot pan that far");
}

static void assert_aimed_picture(double pitch_deg, double heading_deg)
{
    struct angles attitude = assert_takes_true_picture().attitude;

    assert_near(geo_degrees(attitude.pitch_rad), pitch_deg, 2);
    assert_near(geo_degrees(attitude.yaw_rad), heading_deg, 2);
}

static void change_mode(enum flight_mode mode)
{
    autopilot_request_mode(&bench.autopilot, mode);
    assert_int_equal(await(&bench.autopilot.request.state), REQUEST_DONE);
}

TEST(an_aim_holds_when_the_autopilot_leaves_auto)
{
    static const float mount_types[] = { 1, 6, 7 };

    for (size_t i = 0; i < sizeof mount_types / sizeof *mount_types; i++) {
        start(SETTINGS({ "MNT1_TYPE", mount_types[i] }));
        change_mode(FLIGHT_MODE_MISSION);
        change_mode(FLIGHT_MODE_GUIDED);
        run_for(2);
        assert_aimed_picture(-35, 0); /* the habit, with no aim to hold */

        change_mode(FLIGHT_MODE_MISSION);
        assert_int_equal(point(-80, 70), REQUEST_DONE);
        change_mode(FLIGHT_MODE_GUIDED);
        run_for(1);
        assert_aimed_picture(-80, 70);
    }
}

TEST(a_picture_waits_for_a_gimbal_that_somebody_else_has_moved)
{
    const struct mavlink_command_long level = { .command = MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW };

    start(NULL);
    assert_int_equal(point(-80, 70), REQUEST_DONE);
    link_send(&bench.autopilot.link, link_address_command(&bench.autopilot.link, level));
    run_for(1);
    assert_aimed_picture(-80, 70);
}

TEST(no_picture_is_taken_while_the_gimbal_cannot_get_back_to_its_aim)
{
    start(NULL);
    assert_int_equal(point(-80, 70), REQUEST_DONE);
    copter_set_parameter(bench.copter, "MNT1_PITCH_MIN", -45);
    run_for(1);
    assert_int_equal(shoot(), REQUEST_FAILED);
    assert_contains(bench.autopilot.camera.failure, "did not reach the angle");
    assert_int_equal(copter_card(bench.copter).picture_count, 0);

    copter_set_parameter(bench.copter, "MNT1_PITCH_MIN", -90);
    assert_aimed_picture(-80, 70);
}

TEST(a_picture_during_which_the_aim_is_lost_is_counted_and_fails)
{
    struct picture picture;

    start(SETTINGS({ "CAM1_FEEDBAK_PIN", 54 }));
    assert_int_equal(point(-80, 70), REQUEST_DONE);
    autopilot_shoot(&bench.autopilot);
    while (bench.autopilot.camera.step != CAMERA_TRIGGERED) {
        step();
    }
    copter_set_parameter(bench.copter, "MNT1_PITCH_MIN", -45);
    step();
    bench.loss_pct = 100; /* so that the record comes after the gimbal's report */
    run_for(1);
    bench.loss_pct = 0;
    assert_int_equal(await(&bench.autopilot.camera.state), REQUEST_FAILED);
    assert_contains(bench.autopilot.camera.failure, "left its aim");
    assert_true(autopilot_collect_picture(&bench.autopilot, &picture));
}

TEST(a_released_gimbal_keeps_still_for_the_shutter_and_is_then_levelled)
{
    start(NULL);
    assert_int_equal(point(-90, 70), REQUEST_DONE);
    autopilot_release_camera(&bench.autopilot);
    run_for(2);
    assert_near(geo_degrees(assert_takes_true_picture().attitude.pitch_rad), -90, 1);
    autopilot_release_camera(&bench.autopilot);
    run_for(4);

    struct angles attitude = assert_takes_true_picture().attitude;
    assert_near(geo_degrees(attitude.pitch_rad), 0, 1);
    assert_near(remainder(attitude.yaw_rad - copter_truth(bench.copter).yaw_rad, 2 * M_PI), 0,
                0.02);
}

TEST(a_released_camera_confirms_the_picture_that_it_has_triggered_and_takes_no_other)
{
    struct picture picture;

    for (int is_trigger_lost = 0; is_trigger_lost < 2; is_trigger_lost++) {
        start(SETTINGS({ "CAM1_TYPE", 6 }));
        autopilot_shoot(&bench.autopilot);
        while (bench.autopilot.camera.step != CAMERA_TRIGGERED) {
            step();
        }
        bench.to_copter.length *= !is_trigger_lost;
        autopilot_release_camera(&bench.autopilot);
        run_for(10);
        assert_false(camera_is_busy(&bench.autopilot.camera));
        assert_int_equal(copter_card(bench.copter).picture_count, !is_trigger_lost);
        assert_int_equal(autopilot_collect_picture(&bench.autopilot, &picture), !is_trigger_lost);
    }
}

TEST(lost_messages_never_cost_a_second_picture)
{
    static const struct setting kinds[][2] = {
        { { "CAM1_TYPE", 2 } },
        { { "CAM1_TYPE", 6 } },
        { { "CAM1_FEEDBAK_PIN", 54 } },
        { { "CAM1_INTRVAL_MIN", 2 } },
    };

    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        start(kinds[i]);
        hover();
        bench.loss_pct = 20;
        for (int count = 0; count < 100; count++) {
            assert_int_equal(assert_takes_true_picture().image_index, count + 1);
        }
        run_for(5);
        assert_int_equal(copter_card(bench.copter).picture_count, 100);
    }
}

TEST(a_picture_that_the_camera_does_not_take_is_not_counted)
{
    static const struct setting kinds[][2] = { { { "CAM1_TYPE", 6 } },
                                               { { "CAM1_FEEDBAK_PIN", 54 } } };
    static const char *const failures[] = { "the camera says", "no picture was confirmed" };
    struct picture picture;

    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        start(kinds[i]);
        assert_takes_true_picture();
        copter_jam_camera(bench.copter, true);
        assert_int_equal(shoot(), REQUEST_FAILED);
        assert_contains(bench.autopilot.camera.failure, failures[i]);
        assert_false(autopilot_collect_picture(&bench.autopilot, &picture));
        copter_jam_camera(bench.copter, false);
        picture = assert_takes_true_picture();
        assert_int_equal(picture.image_index, 2);
        assert_string_equal(picture.file, i == 0 ? "IMG_0002.JPG" : "");
    }
}

TEST(a_picture_that_somebody_else_triggers_is_noticed)
{
    struct picture picture;

    start(NULL);
    assert_takes_true_picture();
    run_for(1);
    link_send(&bench.autopilot.link,
              link_address_command(&bench.autopilot.link, ARDUPILOT_DIALECT.camera->trigger));
    run_for(1);
    assert_true(autopilot_collect_picture(&bench.autopilot, &picture));
    assert_int_equal(picture.image_index, 2);
}

TEST(a_dead_link_fails_the_picture)
{
    start(NULL);
    bench.loss_pct = 100;
    assert_int_equal(shoot(), REQUEST_FAILED);
    assert_contains(bench.autopilot.camera.failure, "did not answer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_camera_and_a_gimbal_are_found_only_while_they_are_there),
        cmocka_unit_test(a_picture_has_the_cameras_true_attitude_on_each_kind_of_gimbal),
        cmocka_unit_test(a_camera_without_a_gimbal_leans_with_the_aircraft),
        cmocka_unit_test(a_heading_beyond_the_gimbals_reach_fails),
        cmocka_unit_test(an_aim_holds_when_the_autopilot_leaves_auto),
        cmocka_unit_test(a_picture_waits_for_a_gimbal_that_somebody_else_has_moved),
        cmocka_unit_test(no_picture_is_taken_while_the_gimbal_cannot_get_back_to_its_aim),
        cmocka_unit_test(a_picture_during_which_the_aim_is_lost_is_counted_and_fails),
        cmocka_unit_test(a_released_gimbal_keeps_still_for_the_shutter_and_is_then_levelled),
        cmocka_unit_test(
            a_released_camera_confirms_the_picture_that_it_has_triggered_and_takes_no_other),
        cmocka_unit_test(lost_messages_never_cost_a_second_picture),
        cmocka_unit_test(a_picture_that_the_camera_does_not_take_is_not_counted),
        cmocka_unit_test(a_picture_that_somebody_else_triggers_is_noticed),
        cmocka_unit_test(a_dead_link_fails_the_picture),
    };

    return cmocka_run_group_tests(tests, NULL, stop);
}
