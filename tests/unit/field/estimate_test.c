/* Running a Lua model: what it is given, its matrices, the checks of its result, and the small
 * shipped models. */
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/field/estimate.h"
#include "core/script/bundle.h"
#include "tests/support/stubs.h"
#include "tests/support/unit.h"

#define RESULT "values = {1, 2, 3, 4}, deviations = {0, 1, 2, 0.5}"

static const struct script_folders SHIPPED = { .shipped = "lua" };
static const struct geo_point ORIGIN = { 37, -2 };

static struct field_reading items[] = {
    { 940000, { 37.001, -2 }, 20, 5, 300, 7 },
    { 999500, { 37, -2 }, NAN, NAN, 500, 9 },
};
static const struct field_readings TWO_READINGS = { "irradiance", "W/m2", items, 2, { 1, 2 } };
static struct field_estimate estimate;
static struct error err;

/* The places are the origin and 700 m east of it, now and in 100 s. Takes the bundle. */
static bool run_bundle(const char *name, json_t *bundle, const struct field_readings *readings)
{
    const struct geo_point places[] = { ORIGIN, geo_moved(ORIGIN, (struct geo_offset){ 0, 700 }) };
    const struct field_query query = { 1000000, places, 2, (double[]){ 0, 100 }, 2 };

    field_estimate_release(&estimate);
    bool ok = field_estimate(name, bundle, readings, &query, &estimate, &err);
    json_decref(bundle);
    return ok;
}

static bool run_text(const char *text)
{
    return run_bundle("mine", bundle_from_text(&SHIPPED, SCRIPT_MODELS, "mine", text),
                      &TWO_READINGS);
}

static void run_shipped(const char *name, const struct field_readings *readings)
{
    assert_succeeds(run_bundle(name, bundle_read(&SHIPPED, SCRIPT_MODELS, name, &err), readings),
                    err);
}

/* The body starts on line 1, and may call same(matrix, rows). */
static bool run_body(const char *body)
{
    char *text = text_format(
        "local function same(m, rows) local r, c = m:shape(); local w = matrix.from(rows); "
        "if r ~= w:shape() or #m ~= #w then error('shape ' .. r .. ' by ' .. c, 2) end "
        "for i, cell in ipairs(m) do if not (math.abs(cell - w[i]) < 1e-3) then "
        "error('cell ' .. i .. ' is ' .. cell, 2) end end end "
        "return function(readings, targets, world) do %s\nend return {" RESULT "} end",
        body);
    bool ok = run_text(text);

    free(text);
    return ok;
}

static void expect_success(const char *body)
{
    assert_succeeds(run_body(body), err);
}

static void expect_error(const char *body, const char *message)
{
    if (run_body(body)) {
        fail_msg("'%s' succeeded", body);
    }
    assert_string_equal(err.code, "script_error");
    assert_contains(err.message, "mine.lua:1: ");
    assert_contains(err.message, message);
}

TEST(a_model_works_in_metres_and_seconds_from_the_newest_reading_and_the_present)
{
    expect_success("same(readings.time, {-60, -0.5})\n"
                   "same(readings.north:floor(), {110, 0})\n"
                   "same(readings.east, {0, 0})\n"
                   "same(readings.value, {300, 500})\n"
                   "same(readings.sensor, {7, 9})\n"
                   "assert(readings.tilt[1] == 5 and readings.tilt[2] ~= readings.tilt[2])\n"
                   "assert(readings.height[1] == 20)\n"
                   "same(targets.east, {0, 700, 0, 700})\n"
                   "same(targets.time, {0, 0, 100, 100})\n"
                   "assert(world.time == 1000 and world.unit == 'W/m2')\n"
                   "assert(world.wind.east == 2 and world.wind.north == 1)\n"
                   "assert(world.origin.latitude == 37)");
}

TEST(the_stubs_name_exactly_what_a_model_is_given)
{
    char *text = stubs_script("lua/api/models.lua", "return function(readings, targets, world)\n"
                                                    "  check('Readings', readings)\n"
                                                    "  check('Targets', targets)\n"
                                                    "  check('ModelWorld', world)\n"
                                                    "  check('matrix', matrix)\n"
                                                    "  return {" RESULT "}\n"
                                                    "end\n");

    assert_succeeds(run_text(text), err);
    free(text);
}

TEST(the_result_is_read_whole_and_its_optional_parts_have_defaults)
{
    expect_success("return {values = targets.time + 1, deviations = {1, 2, 3, 4},"
                   " motion = {east = 3, north = -4}, prior_deviation = 9,"
                   " sensors_left_out = {9}}");
    assert_near(estimate.values[2], 101, 0);
    assert_near(estimate.deviations[3], 4, 0);
    assert_near(estimate.motion.east_m, 3, 0);
    assert_near(estimate.motion.north_m, -4, 0);
    assert_near(estimate.prior_deviation, 9, 0);
    assert_int_equal(estimate.left_out_count, 1);
    assert_int_equal(estimate.sensors_left_out[0], 9);

    expect_success("");
    assert_true(isnan(estimate.motion.east_m));
    assert_near(estimate.prior_deviation, 2, 0);
    assert_int_equal(estimate.left_out_count, 0);
}

TEST(a_wrong_result_is_refused_with_its_cause)
{
    expect_error("return 5", "returned a number value, not a table");
    expect_error("return {}", "`values` is a nil value, not a list or a matrix");
    expect_error("return {values = {1}}", "gave 1 `values` for 4 targets");
    expect_error("return {values = {1, 2, 0/0, 4}}", "`values[3]` is not a finite number");
    expect_error("return {values = {1, '2', 3, 4}}", "`values[2]` is not a finite number");
    expect_error("return {values = 1 / targets.time}", "`values[1]` is not a finite number");
    expect_error("return {values = targets.time, deviations = -targets.time}",
                 "`deviations[3]` is negative: -100");
    expect_error("return {" RESULT ", motion = {1, 2}}", "`motion` must be nil, or have finite");
    expect_error("return {" RESULT ", motion = 5}", "`motion` must be nil, or have finite");
    expect_error("return {" RESULT ", prior_deviation = -1}", "`prior_deviation` must be");
    expect_error("return {" RESULT ", sensors_left_out = {8}}", "[1]` is not a sensor");
    expect_error("return {" RESULT ", sensors_left_out = {7, 7, 7}}", "more items than");
    assert_false(run_text("return {}"));
    assert_contains(err.message, "must end with `return function(readings, targets, world)`");
}

TEST(arithmetic_goes_cell_by_cell_and_repeats_a_row_or_a_column)
{
    expect_success("local m = matrix.from({{1, 2, 3}, {4, 5, 6}})\n"
                   "same(m + 1, {{2, 3, 4}, {5, 6, 7}})\n"
                   "same(10 - m, {{9, 8, 7}, {6, 5, 4}})\n"
                   "same(m * {1, -1}, {{1, 2, 3}, {-4, -5, -6}})\n"
                   "same(m / {{1, 2, 3}}, {{1, 1, 1}, {4, 2.5, 2}})\n"
                   "same(matrix.from({1, 2}) + {{10, 20}}, {{11, 21}, {12, 22}})\n"
                   "same((m ^ 2):sqrt(), m) same((m ^ 3) / m / m, m) same((-m):abs(), m)\n"
                   "same(matrix.exp({0, 1}), {1, 2.71828}) same(m:exp():log(), m)\n"
                   "same(m:at_least(2):at_most(5), {{2, 2, 3}, {4, 5, 5}})\n"
                   "same(matrix.above({1, 2, 3, 0/0}, 2), {0, 0, 1, 0})\n"
                   "same(matrix.below({1, 2, 3, 0/0}, 2), {1, 0, 0, 0})\n"
                   "same(matrix.interpolate({-1, 1, 3, 9}, {10, 20, 0}, 2), {10, 15, 10, 0})");
}

TEST(cells_can_be_selected_and_summed)
{
    expect_success("local m = matrix.from({{4, 2, 3}, {1, 6, 5}})\n"
                   "assert(#m == 6 and m[4] == 1 and m[7] == nil and m:get(2, 3) == 5)\n"
                   "assert(table.concat(m:list(), ' ') == '4.0 2.0 3.0 1.0 6.0 5.0')\n"
                   "same(m:rows({2, 2}), {{1, 6, 5}, {1, 6, 5}}) same(m:column(2), {2, 6})\n"
                   "same(m:transpose(), {{4, 1}, {2, 6}, {3, 5}})\n"
                   "same(matrix.beside(matrix.range(7, 8), m), {{7, 4, 2, 3}, {8, 1, 6, 5}})\n"
                   "same(m:above(4):find(), {5, 6}) same(m:column_sums(), {{5, 8, 8}})\n"
                   "same(m:sorted(), {1, 2, 3, 4, 5, 6}) same(matrix.filled(1, 2, 7), {{7, 7}})\n"
                   "assert(m:sum() == 21 and m:mean() == 3.5 and m:min() == 1)\n"
                   "assert(select(2, m:max()) == 5 and matrix.max({0/0, 1}) == 1)\n"
                   "assert(matrix.sorted({0/0, 2, 0/0, 1})[2] == 2)");
}

TEST(linear_algebra_gives_the_textbook_answers)
{
    expect_success("local a = matrix.from({{4, 12, -16}, {12, 37, -43}, {-16, -43, 98}})\n"
                   "local l = a:cholesky()\n"
                   "same(l, {{2, 0, 0}, {6, 1, 0}, {-8, 5, 3}}) same(l:diagonal(), {2, 1, 3})\n"
                   "same(l:dot(l:transpose()), a) same(l:solve_lower({2, 8, 11}), {1, 2, 3})\n"
                   "local x = matrix.from({{1, 2}, {3, 4}, {5, 6}})\n"
                   "same(l:solve_transposed(l:solve_lower(a:dot(x))), x)\n"
                   "same(l:add_diagonal({1, 2, 3}):add_diagonal(1):diagonal(), {4, 4, 7})\n"
                   "local none = matrix.filled(0, 0, 0):cholesky()\n"
                   "assert(#none:solve_lower({}) == 0)\n"
                   "same(matrix.filled(2, 0, 0):dot({}), {0, 0})");
}

TEST(points_have_distances_and_can_be_thinned)
{
    expect_success("local p = matrix.from({{0, 0}, {3, 4}})\n"
                   "same(p:distances(p), {{0, 5}, {5, 0}}) same(p:distances({{3, 0}}), {3, 4})\n"
                   "same(matrix.spread_out({0, 1, 5, 10}, 3, {1, 2, 1, 1}), {2, 4, 3})\n"
                   "same(matrix.spread_out({0, 1, 5, 10}, 2, {2, 1, 1, 0.1}), {1, 3})\n"
                   "same(matrix.spread_out({7, 7, 7}, 9, {0, 0, 0}), {1, 2, 3})");
}

TEST(a_misused_matrix_says_what_is_wrong)
{
    expect_error("local _ = readings.time + targets.time", "combine matrices of 2 by 1 and 4 by 1");
    expect_error("readings.time:dot(readings.time)", "multiply matrices of 2 by 1 and 2 by 1");
    expect_error("matrix.beside({1}, {1, 2})", "join matrices of 1 by 1 and 2 by 1");
    expect_error("matrix.distances({{1, 2}}, {1})", "distances between matrices of 1 by 2 and");
    expect_error("matrix.solve_lower(1, {1, 2})", "solve with matrices of 1 by 1 and 2 by 1");
    expect_error("matrix.add_diagonal(1, {1, 2})", "add a diagonal with matrices");
    expect_error("readings.time:cholesky()", "2 by 1 is not square");
    expect_error("matrix.cholesky({{1, 2}, {2, 1}})", "not positive definite at row 2");
    expect_error("matrix.cholesky({{1, 0}, {0, 0/0}})", "not positive definite at row 2");
    expect_error("matrix.from({1, 'x'})", "item 2 of the list is a string");
    expect_error("matrix.from({{1, 2}, {3}})", "row 2 is not a list of 2 numbers");
    expect_error("readings.time:rows({3})", "no row 3 in a matrix that has 2");
    expect_error("readings.time:get(1, 0.5)", "no column 0.5");
    expect_error("readings.time[1] = 0", "cannot be changed");
    expect_error("matrix.mean({})", "the matrix is empty");
    expect_error("matrix.exp()", "matrix expected");
    expect_error("matrix.filled(-1, 1, 0)", "must not be negative");
    expect_error("matrix.interpolate(1, {1}, 1)", "at least two values");
    expect_error("matrix.spread_out({1, 2}, 1, {1})", "one weight for each row");
}

TEST(matrices_count_against_the_limits)
{
    expect_error("matrix.filled(3000, 3000, 0)", "needs more than 64 MB");
    expect_error("matrix.filled(1 << 40, 1 << 40, 0)", "is too large");
    expect_success("for _ = 1, 3 do matrix.filled(2000, 2000, 0) end");
    expect_error("local m = matrix.range(1, 100000); m:spread_out(#m, m)",
                 "more than 200000000 instructions");
}

TEST(fixed_kriging_has_the_stated_covariance)
{
    /* The readings are 100 either side of their mean, so they solve by symmetry. */
    const double north = geo_between(ORIGIN, items[0].place).north_m / 700;
    const double between = exp(-pow(hypot(north, 0.595), 1.3));
    const double to_older = exp(-pow(sqrt(1 + north * north + 1.6 * 1.6), 1.3));
    const double to_newer = exp(-pow(hypot(1, 1.005), 1.3));

    run_shipped("fixed-kriging", &TWO_READINGS);
    assert_near(estimate.values[3], 400 + 100 * (to_newer - to_older) / (1.03 - between), 1e-3);
    assert_near(estimate.prior_deviation, 100, 1e-9);
}

TEST(the_baselines_are_the_mean_of_all_readings_and_of_four_recent_visits)
{
    struct field_reading many[60];
    const struct field_readings readings = { "x", "1", many, COUNT_OF(many), { NAN, NAN } };

    /* Two sensors read every second. The values count the readings. */
    for (int i = 0; i < 60; i++) {
        int second = i / 2;
        many[i] = (struct field_reading){ 970000 + second * 1000, ORIGIN, NAN, NAN, i, i % 2 };
    }
    run_shipped("mean", &readings);
    assert_near(estimate.values[3], 29.5, 1e-9);
    run_shipped("recent-mean", &readings);
    assert_near(estimate.values[3], (59 + 58 + 39 + 38) / 4.0, 1e-9);
    run_shipped("recent-mean", &TWO_READINGS);
    assert_near(estimate.values[0], 400, 1e-9);
}

static int release(void **state __attribute__((unused)))
{
    field_estimate_release(&estimate);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_model_works_in_metres_and_seconds_from_the_newest_reading_and_the_present),
        cmocka_unit_test(the_stubs_name_exactly_what_a_model_is_given),
        cmocka_unit_test(the_result_is_read_whole_and_its_optional_parts_have_defaults),
        cmocka_unit_test(a_wrong_result_is_refused_with_its_cause),
        cmocka_unit_test(arithmetic_goes_cell_by_cell_and_repeats_a_row_or_a_column),
        cmocka_unit_test(cells_can_be_selected_and_summed),
        cmocka_unit_test(linear_algebra_gives_the_textbook_answers),
        cmocka_unit_test(points_have_distances_and_can_be_thinned),
        cmocka_unit_test(a_misused_matrix_says_what_is_wrong),
        cmocka_unit_test(matrices_count_against_the_limits),
        cmocka_unit_test(fixed_kriging_has_the_stated_covariance),
        cmocka_unit_test(the_baselines_are_the_mean_of_all_readings_and_of_four_recent_visits),
    };

    return cmocka_run_group_tests(tests, NULL, release);
}
