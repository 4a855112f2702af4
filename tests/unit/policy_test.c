#include <poll.h>

#include "ground/planner.h"
#include "ground/policy.h"
#include "tests/unit/scratch.h"
#include "tests/unit/unit.h"

static struct scratch scratch;
static struct script_folders folders;

static struct plan_vehicle vehicles[] = {
    { 1, { 37, -2 }, 0, 40, 100, { 0 } },
    { 2, { 37, -2.001 }, 50, 50, 80, { 7, "G", { 37.002, -2 }, 10, NAN, NAN } },
};

static struct plan_point points[] = {
    { 5, "E", { 37.0036044, -2 }, 10, 812.5, 42 }, /* 400 m north of vehicle 1 */
    { 6, "F", { 37.001, -2 }, 10, NAN, NAN },
};

static const struct plan_request REQUEST = { "mine", 1798218995500, vehicles, 2, points, 2 };

static int set_up(void **state)
{
    (void)state;
    scratch = scratch_new();
    folders = (struct script_folders){ .own = scratch.folder, .shipped = "lua" };
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    scratch_remove(&scratch);
    return 0;
}

static struct plan run(const char *text)
{
    scratch_write(&scratch, "assign/mine.lua", text);
    return policy_run(&folders, &REQUEST);
}

static void expect_fault(const char *text, const char *part)
{
    struct plan plan = run(text);

    assert_true(plan.failed);
    assert_int_equal(plan.step_count, 0);
    assert_contains(plan.fault.message, part);
    plan_release(&plan);
}

TEST(a_policy_sees_the_fleet_the_points_and_the_world)
{
    struct plan plan = run("return function(vehicles, points, world)\n"
                           "  local idle, busy, far = vehicles[1], vehicles[2], points[1]\n"
                           "  assert(idle.free and idle.point == nil and idle.speed == 10)\n"
                           "  assert(not busy.free and busy.point.id == 7 and busy.battery == 80)\n"
                           "  assert(far.name == 'E' and far.value == 812.5 and far.age == 42)\n"
                           "  assert(points[2].value == nil and world.time == 1798218995.5)\n"
                           "  assert(math.abs(world.distance(idle, far) - 400) < 0.1)\n"
                           "  -- ArduCopter: 22 s to 40 m, then 46 s for 400 m\n"
                           "  assert(math.abs(world.flight_time(idle, idle, far) - 68) < 1)\n"
                           "  return { [2] = { 6, 5 } }\n"
                           "end");

    assert_succeeds(!plan.failed, plan.fault);
    assert_int_equal(plan.step_count, 2);
    assert_int_equal(plan.steps[0].vehicle_id, 2);
    assert_int_equal(plan.steps[0].point_id, 6);
    assert_int_equal(plan.steps[1].point_id, 5);
    plan_release(&plan);
}

TEST(nonsense_is_a_fault_that_names_the_cause)
{
    expect_fault("return 1", "must end with `return function");
    expect_fault("return function() end", "returned nil");
    expect_fault("return function() return { [9] = { 5 } } end", "the key 9");
    expect_fault("return function() return { 5 } end", "route of vehicle 1 is a number");
    expect_fault("return function() return { { 7 } } end", "holds 7");
    expect_fault("return function(_, points) return { { points[1] } } end", "holds a table");
    expect_fault("return function() return { { 5 }, { 5 } } end", "point 5 twice");
    expect_fault("return function(_, _, world)\nreturn world.distance({}, {}) end",
                 "mine.lua:2: expected a table whose latitude is a number");
}

TEST(the_data_folder_comes_before_the_shipped_policies)
{
    struct buffer text = { 0 };
    struct error err;

    assert_succeeds(script_read(&folders, POLICY_FOLDER, "first-free", &text, &err), err);
    assert_contains(text.data, "vehicle.free");
    buffer_free(&text);

    scratch_write(&scratch, "assign/first-free.lua", "-- mine");
    assert_succeeds(script_read(&folders, POLICY_FOLDER, "first-free", &text, &err), err);
    assert_string_equal(text.data, "-- mine");
    buffer_free(&text);
}

TEST(a_policy_name_is_not_a_path)
{
    struct buffer text = { 0 };
    struct error err;

    assert_false(script_read(&folders, POLICY_FOLDER, "../protocols/land", &text, &err));
    assert_string_equal(err.code, "unknown_script");
}

TEST(a_child_brings_back_the_plan)
{
    struct planner planner = PLANNER_IDLE;
    struct plan plan;
    struct error err;

    scratch_write(&scratch, "assign/mine.lua", "return function() return { { 6 } } end");
    assert_succeeds(planner_start(&planner, &folders, &REQUEST, 0, &err), err);
    while (!planner_collect(&planner, 0, &plan)) {
        poll(&(struct pollfd){ .fd = planner.fd, .events = POLLIN }, 1, -1);
    }
    assert_int_equal(plan.step_count, 1);
    assert_int_equal(plan.steps[0].point_id, 6);
    plan_release(&plan);
}

TEST(a_loop_that_no_hook_sees_is_killed_at_the_deadline)
{
    struct planner planner = PLANNER_IDLE;
    struct plan plan;
    struct error err;

    scratch_write(&scratch, "assign/mine.lua", "table.move({}, 1, 1 << 50, 2)");
    assert_succeeds(planner_start(&planner, &folders, &REQUEST, 0, &err), err);
    assert_false(planner_collect(&planner, 4999, &plan));
    assert_true(planner_collect(&planner, 5000, &plan));
    assert_string_equal(plan.fault.message, "mine.lua: no answer within 5 s");
    assert_int_equal(planner.child, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_policy_sees_the_fleet_the_points_and_the_world, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(nonsense_is_a_fault_that_names_the_cause, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_data_folder_comes_before_the_shipped_policies, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_policy_name_is_not_a_path, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_child_brings_back_the_plan, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_loop_that_no_hook_sees_is_killed_at_the_deadline, set_up,
                                        tear_down),
    };

    return cmocka_run_group_tests_name("policy", tests, NULL, NULL);
}
