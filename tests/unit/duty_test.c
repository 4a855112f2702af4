/* The ground's table of duties, and the check of each change of duty against it. */
#include "core/base/log.h"
#include "ground/fleet/duty.h"
#include "ground/fleet/fleet_vehicle.h"
#include "tests/support/unit.h"

TEST(the_stored_names_are_those_of_existing_databases)
{
    static const char *const names[DUTY_COUNT] = {
        [DUTY_PARKED] = "parked",
        [DUTY_MEASURING] = "measure",
        [DUTY_IDLE] = "free",
        [DUTY_HOLDING] = "spare",
        [DUTY_RETURNING] = "landing",
        [DUTY_RECALLED] = "recalled",
        [DUTY_WAITING_TO_LAND] = "stopping",
        [DUTY_LANDING_IN_PLACE] = "alighting",
        [DUTY_MANUAL] = "manual",
        [DUTY_SWARM] = "swarm",
    };

    for (enum duty duty = DUTY_PARKED; (int)duty < DUTY_COUNT; duty++) {
        assert_string_equal(duty_row(duty)->stored_name, names[duty]);
        assert_int_equal(duty_from_stored_name(names[duty]), duty);
    }
    assert_int_equal(duty_from_stored_name("juggling"), DUTY_RECALLED);
}

TEST(the_columns_of_each_row_agree)
{
    for (enum duty duty = DUTY_PARKED; (int)duty < DUTY_COUNT; duty++) {
        const struct duty_row *row = duty_row(duty);
        bool is_ordered_to_work =
            row->has_order && (row->order_kind == ORDER_MEASURE || row->order_kind == ORDER_SWARM);

        assert_int_equal(row->flies_mission, is_ordered_to_work);
        assert_int_equal(row->is_coming_down, row->has_order && row->order_kind == ORDER_LAND);
        assert_int_equal(row->stays_airborne, duty != DUTY_PARKED && !row->is_coming_down);
        assert_int_equal(row->takes_new_airspace,
                         row->flies_mission || (row->is_coming_down && !row->is_going_home));
        assert_int_equal(row->can_take_work, row->is_between_points || row->is_at_or_bound_for_pad);
        assert_true(!row->is_going_home || row->is_coming_down);
    }
}

TEST(a_vehicle_can_be_held_or_recalled_from_any_duty)
{
    for (enum duty duty = DUTY_PARKED; (int)duty < DUTY_COUNT; duty++) {
        assert_true(duty_may_follow(duty, DUTY_HOLDING));
        assert_true(duty_may_follow(duty, DUTY_RECALLED));
    }
}

TEST(the_permitted_changes_agree_with_the_columns)
{
    for (enum duty duty = DUTY_PARKED; (int)duty < DUTY_COUNT; duty++) {
        const struct duty_row *row = duty_row(duty);

        assert_int_equal(duty_may_follow(duty, DUTY_MEASURING), row->can_take_work);
        assert_int_equal(duty_may_follow(duty, DUTY_SWARM), row->can_take_work);
        assert_int_equal(duty_may_follow(duty, DUTY_MANUAL),
                         !row->must_land && duty != DUTY_MANUAL);
        assert_int_equal(duty_may_follow(duty, DUTY_PARKED),
                         row->parks_when_landed || duty == DUTY_PARKED);
        assert_true(!row->is_coming_down || duty_may_follow(duty, duty));
    }
}

TEST(only_a_duty_with_an_order_takes_a_new_order_id)
{
    struct fleet_vehicle vehicle = { .id = 1 };

    fleet_vehicle_send_to_point(&vehicle, 7);
    assert_int_equal(vehicle.work.order_id, 1);
    assert_int_equal(vehicle.work.point_id, 7);
    fleet_vehicle_set_duty(&vehicle, DUTY_IDLE);
    assert_int_equal(vehicle.work.order_id, 1);
    assert_int_equal(vehicle.work.point_id, 0);
    fleet_vehicle_set_duty(&vehicle, DUTY_RETURNING);
    assert_int_equal(vehicle.work.order_id, 2);
    assert_false(vehicle.work.has_unlisted_change);
}

TEST(an_unlisted_change_is_noted_and_still_made)
{
    struct fleet_vehicle vehicle = { .id = 1 };

    log_silence();
    fleet_vehicle_set_duty(&vehicle, DUTY_LANDING_IN_PLACE);
    assert_int_equal(vehicle.work.duty, DUTY_LANDING_IN_PLACE);
    assert_true(vehicle.work.has_unlisted_change);
    assert_int_equal(vehicle.work.unlisted_from, DUTY_PARKED);
    assert_int_equal(vehicle.work.unlisted_to, DUTY_LANDING_IN_PLACE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stored_names_are_those_of_existing_databases),
        cmocka_unit_test(the_columns_of_each_row_agree),
        cmocka_unit_test(a_vehicle_can_be_held_or_recalled_from_any_duty),
        cmocka_unit_test(the_permitted_changes_agree_with_the_columns),
        cmocka_unit_test(only_a_duty_with_an_order_takes_a_new_order_id),
        cmocka_unit_test(an_unlisted_change_is_noted_and_still_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
