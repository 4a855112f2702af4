/* Running one Lua assignment policy, in this process and in a child process. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "core/script/bundle.h"
#include "ground/assign/policy/process.h"
#include "ground/assign/policy/run.h"
#include "tests/support/scratch.h"
#include "tests/support/stubs.h"
#include "tests/support/unit.h"

static const struct script_folders SHIPPED = { .shipped = "lua" };

static struct plan_vehicle vehicles[] = {
    { .id = 1, { 10, 40, { 37, -2 }, .drain_pct_s = 0.1 }, { { 37, -2 }, 0 }, 100 },
    { 2,
      { 10, 50, { 37, -2.001 }, .drain_pct_s = 0.1 },
      { { 37, -2.001 }, 50 },
      80,
      .point = { 7, "G", { { 37.002, -2 }, NAN }, .dwell_s = 10, 0, NAN, NAN, NAN, NAN },
      .busy_s = 35 },
};

static struct plan_point points[] = {
    /* 400 m north of vehicle 1, with a path that leads halfway back and then out again. */
    { 5,
      "E",
      { { 37.0036044, -2 }, 40 },
      { { { 37.0036044, -2 }, { 37.0018, -2 }, { 37.0036044, -2 } }, 3 },
      10,
      3,
      1798219000,
      60,
      812.5,
      42,
      .above_ground_m = 25,
      .barred_vehicles = 1 << 9 },
    { 6, "F", { { 37.001, -2 }, NAN }, .dwell_s = 10, 0, NAN, NAN, NAN, NAN },
};

static const struct plan STANDING = { .steps = (struct plan_step[]){ { 2, 7 }, { 2, 6 } },
                                      .step_count = 2 };

static struct plan_request request_for(const char *text)
{
    return (struct plan_request){ .policy = "mine",
                                  bundle_from_text(&SHIPPED, SCRIPT_POLICIES, "mine", text),
                                  1798218995500,
                                  20,
                                  false,
                                  vehicles,
                                  2,
                                  points,
                                  2,
                                  .standing = &STANDING,
                                  .watch = "irradiance" };
}

static struct plan run(const char *text)
{
    struct plan_request request = request_for(text);
    struct plan plan = policy_run(&request);

    json_decref((json_t *)request.bundle);
    return plan;
}

static void expect_success(const char *text)
{
    struct plan plan = run(text);

    assert_succeeds(!plan.failed, plan.fault);
    plan_release(&plan);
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
    expect_success("return function(vehicles, points, world)\n"
                   "  local idle, busy, far = vehicles[1], vehicles[2], points[1]\n"
                   "  assert(idle.free and idle.point == nil and idle.speed == 10)\n"
                   "  assert(not busy.free and busy.point.id == 7 and busy.battery == 80)\n"
                   "  assert(busy.free_in == 35 and #busy.route == 1 and busy.route[1] == 6)\n"
                   "  assert(far.name == 'E' and far.value == 812.5 and far.age == 42)\n"
                   "  assert(far.priority == 3 and far.deadline - world.time == 4.5)\n"
                   "  assert(points[2].value == nil and points[2].height == nil)\n"
                   "  assert(math.abs(world.distance(idle, far) - 400) < 0.1)\n"
                   "  -- ArduCopter: 22 s to 40 m, 46 s for 400 m, and 45 s to land\n"
                   "  assert(math.abs(world.flight_time(idle, idle, far) - 68) < 1)\n"
                   "  assert(math.abs(world.energy(idle, idle, far) - 7.8) < 0.1)\n"
                   "  assert(math.abs(world.reserve(idle, far) - (20 + 6.9 + 4.5 + 7.5)) < 0.2)\n"
                   "  return {}\n"
                   "end");
}

TEST(the_stubs_name_exactly_what_a_policy_is_given)
{
    char *text =
        stubs_script("lua/api/assign.lua",
                     "return function(vehicles, points, world)\n"
                     "  check('FleetVehicle Place', vehicles[2])\n"
                     "  check('Point Place', points[1])\n"
                     "  check('World world', world)\n"
                     "  local search = world.search(vehicles, points)\n"
                     "  for name in pairs(declared('search')) do assert(search[name], name) end\n"
                     "  return {}\n"
                     "end\n");

    expect_success(text);
    free(text);
}

static json_t *estimate(void *context, const char *magnitude, double ahead_s,
                        const struct geo_point *places, size_t count, struct error *err)
{
    (void)context;
    if (strcmp(magnitude, "irradiance") != 0) {
        error_set(err, ERROR_UNAVAILABLE, "field_unavailable", "it is down");
        return NULL;
    }
    assert_int_equal(count, 2);
    return json_pack("{s:s, s:b, s:{s:f, s:f}, s:[f, f], s:[f, f]}", "unit", "W/m2", "stale", false,
                     "motion", "east", 5.5, "north", 2.0, "values", ahead_s, places[1].latitude_deg,
                     "sds", 1.0, 2.0);
}

TEST(a_policy_sees_the_field_and_goes_on_without_one)
{
    struct plan_request request = request_for(
        "return function(_, _, world)\n"
        "  local field, none = world.field(nil, 60), world.field('ozone')\n"
        "  assert(world.watch == 'irradiance' and field.magnitude == world.watch)\n"
        "  assert(field.time == world.time and field.ahead == 60 and field.unit == 'W/m2')\n"
        "  assert(field.motion.east == 5.5 and not field.stale and not field.error)\n"
        "  assert(#field.points == 2 and field.points[1].value == 60)\n"
        "  local point = field.by_id[7]\n"
        "  assert(point == field.points[2] and point.id == 7 and point.pointId == 7)\n"
        "  assert(point.value == point.latitude and point.sd == 2)\n"
        "  assert(#none.points == 0 and none.stale and none.error == 'it is down')\n"
        "  return {}\n"
        "end");

    request.field = (struct plan_field){ { .estimate = estimate },
                                         (int64_t[]){ 5, 7 },
                                         (struct geo_point[]){ { 37, -2 }, { 38, -2 } },
                                         .count = 2 };

    struct plan plan = policy_run(&request);
    assert_succeeds(!plan.failed, plan.fault);
    plan_release(&plan);
    json_decref((json_t *)request.bundle);

    expect_success("return function(_, _, w) assert(#w.field('rain').points == 0) return {} end");
    expect_fault("return function(_, _, w) w.field('rain', 301) end", "from 0 to 300");
    expect_fault("return function(_, _, w) for _ = 1, 50 do w.field('rain') end end",
                 "instructions");
}

TEST(a_route_may_end_with_a_fresh_pack)
{
    struct plan plan =
        run("return function() return { { 5, 6, 'fresh_pack' }, { 'fresh_pack' } } end");

    assert_succeeds(!plan.failed, plan.fault);
    assert_int_equal(plan.step_count, 4);
    assert_int_equal(plan_count_points(&plan), 2);
    plan_release(&plan);
    expect_fault("return function() return { { 'fresh_pack', 5 } } end", "goes on after");
}

TEST(a_flight_from_a_path_begins_at_its_finish)
{
    expect_success("return function(vehicles, points, world)\n"
                   "  local vehicle, item, other = vehicles[1], points[1], points[2]\n"
                   "  assert(#item.path == 3 and item.finish == item.path[3] and not other.path)\n"
                   "  local far = world.flight_time(vehicle, item, other)\n"
                   "  local reserve = world.reserve(vehicle, item)\n"
                   "  item.finish = item.path[2]\n"
                   "  assert(math.abs(far - world.flight_time(vehicle, item, other) - 20) < 0.5)\n"
                   "  assert(world.reserve(vehicle, item) < reserve)\n"
                   "  return {}\n"
                   "end\n");
}

TEST(nonsense_is_a_fault_that_names_the_cause)
{
    expect_fault("return 1", "must end with `return function");
    expect_fault("\nreturn function() end", "mine.lua:2: the policy returned nil");
    expect_fault("return function() return { [9] = { 5 } } end", "a route for 9");
    expect_fault("return function() return { 5 } end", "route of vehicle 1 is a number");
    expect_fault("return function() return { { 7 } } end", "holds 7");
    expect_fault("return function() return { { 5, nil, 6 } } end", "it has no [2]");
    expect_fault("return function(_, points) return { { points[1] } } end", "holds a table");
    expect_fault("return function() return { { 5 }, { 5 } } end", "point 5 twice");
    expect_fault("return function(_, _, world)\nreturn world.distance({}, {}) end",
                 "mine.lua:2: distance expected a table whose latitude is a number");
}

TEST(a_memory_that_cannot_be_kept_is_a_fault)
{
    expect_fault("return function(_, _, w) w.memory.f = print return {} end",
                 "mine.lua:1: world.memory cannot keep a function");
    expect_fault("return function(_, _, w) w.memory.m = w.memory return {} end", "holds itself");
    expect_fault("return function(_, _, w) w.memory = 1 return {} end", "must stay a table");
    expect_fault("return function(_, _, w) w.memory.s = ('x'):rep(300000) return {} end",
                 "larger than 256 KiB");
}

TEST(the_search_refuses_what_it_cannot_use_and_counts_against_the_budget)
{
    expect_fault("return function(_, p, world) world.search({}, p) end",
                 "from 1 to 1,000 vehicles");
    expect_fault("return function(v, _, world) world.search(v, { 5 }) end", "whose id is a number");
    expect_fault("return function(v, p, world) world.search(v, p, { {} }) end", "whose range is");
    expect_fault("return function(v, p, world) world.search(v, p):anneal(1e6, 1, 8) end",
                 "instructions");
    expect_success("return function(v, _, world)\n"
                   "  local search = world.search(v, {})\n"
                   "  search:anneal(10, 0 / 0, -1)\n"
                   "  return search:routes()\n"
                   "end");
}

TEST(the_data_folder_comes_before_the_shipped_scripts_and_libraries_come_along)
{
    struct scratch scratch = scratch_new();
    const struct script_folders folders = { .own = scratch.folder, .shipped = "lua" };
    struct error err;

    scratch_write(&scratch, "assign/nearest.lua", "require('lib.mine') -- caf\xe9, not lib.absent");
    scratch_write(&scratch, "lib/mine.lua", "require 'lib.flight' require 'lib.mine'");
    json_t *bundle = bundle_read(&folders, SCRIPT_POLICIES, "nearest", &err);
    assert_int_equal(json_object_size(bundle), 3);
    assert_contains(json_string_value(json_object_get(bundle, "assign/nearest.lua")), "caf?,");
    assert_non_null(json_object_get(bundle, "lib/flight.lua"));
    json_decref(bundle);

    assert_null(bundle_read(&folders, SCRIPT_POLICIES, "../protocols/land", &err));
    assert_string_equal(err.code, "bad_script_name");
    scratch_remove(&scratch);
}

static struct policy_process start(const char *text)
{
    struct plan_request request = request_for(text);
    struct policy_process planner = POLICY_PROCESS_IDLE;
    struct error err;

    assert_succeeds(policy_process_start(&planner, &request, 0, &err), err);
    json_decref((json_t *)request.bundle);
    return planner;
}

static struct plan await(struct policy_process *planner)
{
    struct plan plan;

    while (!policy_process_collect(planner, 0, &plan)) {
        poll(&(struct pollfd){ .fd = planner->run.fd, .events = POLLIN }, 1, -1);
    }
    return plan;
}

TEST(a_child_process_returns_the_plan)
{
    struct policy_process planner = start("return function() return { [2] = { 6, 5 } } end");
    struct plan plan = await(&planner);

    assert_int_equal(plan.step_count, 2);
    assert_int_equal(plan.steps[0].vehicle_id, 2);
    assert_int_equal(plan.steps[0].point_id, 6);
    assert_int_equal(plan.steps[1].point_id, 5);
    plan_release(&plan);
}

TEST(the_memory_keeps_every_plain_value_from_one_call_to_the_next)
{
    struct policy_process planner = start(
        "return function(_, _, world)\n"
        "  world.memory = { [7] = 0.1, whole = 2.0, least = math.mininteger, far = -math.huge,\n"
        "    text = 'a\\0\\255\\'\\\\\\n1', [true] = { false, { 3 } }, nan = 0 / 0 }\n"
        "  return { { 5 } }\n"
        "end");
    struct plan first = await(&planner);
    struct plan_request request = request_for(
        "return function(_, _, world)\n"
        "  local kept = world.memory\n"
        "  assert(kept[7] == 0.1 and math.type(kept.whole) == 'float' and kept.nan ~= kept.nan)\n"
        "  assert(math.type(kept.least) == 'integer' and kept.far == -math.huge)\n"
        "  assert(kept.text == 'a\\0\\255\\'\\\\\\n1' and kept[true][1] == false)\n"
        "  assert(kept[true][2][1] == 3)\n"
        "  world.memory = {}\n"
        "  return {}\n"
        "end");

    assert_succeeds(!first.failed, first.fault);
    request.memory = first.memory;
    struct plan second = policy_run(&request);
    assert_succeeds(!second.failed, second.fault);
    assert_null(second.memory);
    json_decref((json_t *)request.bundle);
    plan_release(&first);
    plan_release(&second);
}

TEST(a_child_process_that_dies_or_hangs_is_a_fault)
{
    static const char endless[] = "table.move({}, 1, 1 << 50, 2)";
    struct policy_process planner = start(endless);
    struct plan plan;

    kill(planner.run.child, SIGSTOP);
    assert_false(policy_process_collect(&planner, 14999, &plan));
    assert_true(policy_process_collect(&planner, 15000, &plan));
    assert_string_equal(plan.fault.message, "mine.lua: no answer within 15 s");

    planner = start(endless);
    kill(planner.run.child, SIGKILL);
    assert_string_equal(await(&planner).fault.message, "mine.lua: its process died");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_policy_sees_the_fleet_the_points_and_the_world),
        cmocka_unit_test(the_stubs_name_exactly_what_a_policy_is_given),
        cmocka_unit_test(a_policy_sees_the_field_and_goes_on_without_one),
        cmocka_unit_test(a_route_may_end_with_a_fresh_pack),
        cmocka_unit_test(a_flight_from_a_path_begins_at_its_finish),
        cmocka_unit_test(nonsense_is_a_fault_that_names_the_cause),
        cmocka_unit_test(a_memory_that_cannot_be_kept_is_a_fault),
        cmocka_unit_test(the_search_refuses_what_it_cannot_use_and_counts_against_the_budget),
        cmocka_unit_test(the_data_folder_comes_before_the_shipped_scripts_and_libraries_come_along),
        cmocka_unit_test(a_child_process_returns_the_plan),
        cmocka_unit_test(the_memory_keeps_every_plain_value_from_one_call_to_the_next),
        cmocka_unit_test(a_child_process_that_dies_or_hangs_is_a_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
