/* How reports that the simulated autopilot never sends are graded. */
#include "tests/support/unit.h"
#include "vehicle/autopilot/position_trust.h"

static struct flight_state healthy(bool is_armed)
{
    const struct geo_point place = { 37.0947, -2.3584 };

    return (struct flight_state){
        .armed = is_armed,
        .place = place,
        .gps = { true, 12, 0.9, 1.6, 2.5, place, 500 },
        .estimator = { .has_position = true, .has_height = true, .compass_variance = 0.3 },
    };
}

/* The grade after a healthy start and then so many milliseconds of this state. */
static enum position_grade grade_after(struct flight_state reported, bool is_current, int64_t ms)
{
    const struct flight_state start = healthy(reported.armed);
    struct position_trust trust = { 0 };

    position_trust_update(&trust, &start, true, 1000);
    assert_int_equal(trust.grade, POSITION_GOOD);
    for (int64_t elapsed_ms = 0; elapsed_ms <= ms; elapsed_ms += 200) {
        position_trust_update(&trust, &reported, is_current, 1200 + elapsed_ms);
    }
    return trust.grade;
}

TEST(an_unsettled_estimator_stops_a_launch_but_not_a_flight)
{
    for (int is_armed = 0; is_armed < 2; is_armed++) {
        struct flight_state cases[] = { healthy(is_armed), healthy(is_armed), healthy(is_armed) };
        cases[0].estimator.compass_variance = 0.9;
        cases[1].estimator.sees_gps_glitch = true;
        cases[2].estimator.height_variance = NAN;
        for (size_t i = 0; i < 3; i++) {
            assert_int_equal(grade_after(cases[i], true, 1000),
                             is_armed ? POSITION_GOOD : POSITION_UNSETTLED);
        }
    }
}

TEST(a_position_that_has_stopped_or_has_left_the_fix_is_lost_after_a_second)
{
    struct flight_state frozen = healthy(true);
    struct flight_state rejecting = healthy(true);

    frozen.gps.place = geo_moved(frozen.place, (struct geo_offset){ 15, 0 });
    rejecting.estimator.position_variance = 1.2;
    assert_int_equal(grade_after(frozen, true, 800), POSITION_GOOD);
    assert_int_equal(grade_after(frozen, true, 1000), POSITION_LOST);
    assert_int_equal(grade_after(rejecting, true, 1000), POSITION_LOST);
    assert_int_equal(grade_after(healthy(true), false, 1000), POSITION_LOST);
    frozen.north_m_s = 10; /* the fix is merely older than the estimate */
    assert_int_equal(grade_after(frozen, true, 1000), POSITION_GOOD);
}

TEST(a_failed_estimator_loses_the_position_at_once)
{
    struct flight_state failed = healthy(true);

    failed.estimator.compass_variance = failed.estimator.velocity_variance = 0.9;
    assert_int_equal(grade_after(failed, true, 0), POSITION_LOST);
    assert_int_equal(grade_after(failed, false, 0), POSITION_LOST);
    failed.gps.has_fix = false;
    assert_int_equal(grade_after(failed, true, 0), POSITION_LOST);
}

TEST(a_receiver_must_give_its_accuracy_or_its_hdop)
{
    struct flight_state reported = healthy(false);

    reported.gps.horizontal_accuracy_m = NAN;
    assert_int_equal(grade_after(reported, true, 1000), POSITION_GOOD);
    reported.gps.hdop = NAN;
    assert_int_equal(grade_after(reported, true, 1000), POSITION_POOR_FIX);
}

TEST(a_fix_that_comes_and_goes_stays_in_doubt)
{
    struct flight_state reported = healthy(true);
    struct position_trust trust = { 0 };

    for (int64_t now_ms = 1000; now_ms <= 21000; now_ms += 200) {
        reported.gps.hdop = now_ms / 1000 % 2 ? 3 : 1;
        position_trust_update(&trust, &reported, true, now_ms);
    }
    assert_int_equal(position_trust_doubt_ms(&trust, 21000), 20000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unsettled_estimator_stops_a_launch_but_not_a_flight),
        cmocka_unit_test(a_position_that_has_stopped_or_has_left_the_fix_is_lost_after_a_second),
        cmocka_unit_test(a_failed_estimator_loses_the_position_at_once),
        cmocka_unit_test(a_receiver_must_give_its_accuracy_or_its_hdop),
        cmocka_unit_test(a_fix_that_comes_and_goes_stays_in_doubt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
