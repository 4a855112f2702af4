/* The rule that puts the missions in line. */
#include <stdlib.h>

#include "ground/missions/scheduler.h"
#include "tests/support/unit.h"

enum { NOW_MS = 1000000, VEHICLE_1 = 1 << 1, VEHICLE_2 = 1 << 2 };

/* A plain request whose points are all due. Higher ids were queued later. */
static struct queued_mission request(int64_t id)
{
    return (struct queued_mission){ .id = id,
                                    .queued_ms = id,
                                    .deadline_ms = MISSION_NEVER_MS,
                                    .next_due_ms = MISSION_NEVER_MS,
                                    .vehicles = VEHICLE_1 | VEHICLE_2 };
}

static struct queued_mission standing_request(int64_t id, int64_t first_due_ms)
{
    struct queued_mission mission = request(id);

    mission.is_standing = true;
    mission.first_due_ms = first_due_ms;
    return mission;
}

/* Returns the id of the first in line, or 0. */
static int64_t line_up(struct scheduler *scheduler, const struct queued_mission *missions,
                       size_t count)
{
    size_t length;
    struct queued_mission *line = scheduler_line_up(scheduler, missions, count, NOW_MS, &length);
    int64_t id = length > 0 ? line[0].id : 0;

    free(line);
    return id;
}

/* The choice must not depend on the order of the list. */
static int64_t choose(struct queued_mission a, struct queued_mission b)
{
    const struct queued_mission missions[] = { a, b, a };
    struct scheduler scheduler = { 0 };
    int64_t id = line_up(&scheduler, missions, 2);

    assert_int_equal(line_up(&scheduler, missions + 1, 2), id);
    return id;
}

TEST(each_rule_outweighs_the_rules_after_it)
{
    struct queued_mission first = request(1);
    struct queued_mission second = request(2);

    second.queued_ms = first.queued_ms;
    assert_int_equal(choose(first, second), 1);
    second.queued_ms = first.queued_ms - 1;
    assert_int_equal(choose(first, second), 2);
    first.deadline_ms = NOW_MS + 1;
    assert_int_equal(choose(first, second), 1);
    second.is_started = true;
    assert_int_equal(choose(first, second), 2);
    second.is_standing = true;
    assert_int_equal(choose(first, second), 1);
    second.priority = 1;
    assert_int_equal(choose(first, second), 2);
    first.is_paused = first.holds_fleet = true;
    assert_int_equal(choose(first, second), 1);
}

TEST(a_later_request_gains_no_place_by_starting_first)
{
    struct queued_mission later = request(2);

    later.is_started = true;
    assert_int_equal(choose(request(1), later), 1);
}

TEST(a_paused_mission_is_passed_over_unless_it_had_the_fleet)
{
    struct queued_mission paused = request(1);

    paused.is_paused = true;
    assert_int_equal(choose(paused, request(2)), 2);
    paused.holds_fleet = true;
    assert_int_equal(choose(paused, request(2)), 1);
}

TEST(a_standing_request_keeps_the_fleet_until_another_is_a_minute_more_overdue)
{
    struct queued_mission current = standing_request(1, NOW_MS);

    assert_int_equal(choose(current, standing_request(2, NOW_MS - 1)), 2);
    current.has_vehicles = true;
    assert_int_equal(choose(current, standing_request(2, NOW_MS - 59000)), 1);
    assert_int_equal(choose(current, standing_request(2, NOW_MS - 61000)), 2);
}

TEST(a_mission_with_no_point_due_is_not_chosen)
{
    struct queued_mission measured = request(1);

    measured.first_due_ms = MISSION_NEVER_MS;
    assert_int_equal(choose(measured, standing_request(2, NOW_MS + 1)), 0);
}

TEST(the_choice_is_made_again_when_a_point_falls_due_or_a_deadline_passes)
{
    struct queued_mission missions[] = { standing_request(1, 0), request(2), request(3) };
    struct scheduler scheduler = { 0 };

    missions[0].next_due_ms = NOW_MS + 10;
    missions[1].deadline_ms = NOW_MS + 20;
    missions[2].deadline_ms = NOW_MS + 5;
    missions[2].first_due_ms = MISSION_NEVER_MS;
    line_up(&scheduler, missions, 3);
    assert_false(scheduler_poll(&scheduler, NOW_MS + 9));
    assert_true(scheduler_poll(&scheduler, NOW_MS + 10));

    missions[0].is_paused = true;
    line_up(&scheduler, missions, 3);
    assert_true(scheduler_poll(&scheduler, NOW_MS));
    const struct scheduler copy = scheduler_begin_choice(&scheduler);
    scheduler_confirm(&scheduler, &copy);
    assert_false(scheduler_poll(&scheduler, NOW_MS + 19));
    assert_true(scheduler_poll(&scheduler, NOW_MS + 20));
}

TEST(vehicles_hover_while_they_linger_or_a_round_is_less_than_90_s_away)
{
    struct queued_mission mission = standing_request(1, NOW_MS + 100000);
    struct scheduler scheduler = { 0 };

    mission.next_due_ms = mission.first_due_ms;
    mission.vehicles = VEHICLE_1;
    line_up(&scheduler, &mission, 1);
    scheduler_linger(&scheduler, VEHICLE_1, NOW_MS, 5);
    assert_true(scheduler_expects_work(&scheduler, 1, NOW_MS + 4999));
    assert_false(scheduler_expects_work(&scheduler, 1, NOW_MS + 5000));
    assert_true(scheduler_expects_work(&scheduler, 1, NOW_MS + 10001));
    assert_false(scheduler_expects_work(&scheduler, 2, NOW_MS + 4999));
    assert_false(scheduler_expects_work(&scheduler, 2, NOW_MS + 10001));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_outweighs_the_rules_after_it),
        cmocka_unit_test(a_later_request_gains_no_place_by_starting_first),
        cmocka_unit_test(a_paused_mission_is_passed_over_unless_it_had_the_fleet),
        cmocka_unit_test(a_standing_request_keeps_the_fleet_until_another_is_a_minute_more_overdue),
        cmocka_unit_test(a_mission_with_no_point_due_is_not_chosen),
        cmocka_unit_test(the_choice_is_made_again_when_a_point_falls_due_or_a_deadline_passes),
        cmocka_unit_test(vehicles_hover_while_they_linger_or_a_round_is_less_than_90_s_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
