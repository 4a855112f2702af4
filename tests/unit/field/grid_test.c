/* The field's grid, the rounding of its values, and its MQTT topics. */
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/field/grid.h"
#include "ingest/field/publisher.h"
#include "ingest/field/surface.h"
#include "tests/support/unit.h"

TEST(a_picked_spacing_gives_about_1600_cells_on_a_site_of_any_size)
{
    static const double sides_m[] = { 0, 150, 2000, 190000 };
    struct field_grid grid;
    struct error err;

    for (size_t i = 0; i < COUNT_OF(sides_m); i++) {
        struct geo_point corners[2] = { { 60, 10 } };
        corners[1] = geo_moved(corners[0], (struct geo_offset){ sides_m[i], sides_m[i] });
        assert_succeeds(field_grid_over_places(corners, 2, 0, &grid, &err), err);
        assert_in_range(field_grid_cell_count(&grid), 1200, 1600);
        assert_near(geo_distance_m(field_grid_cell(&grid, 0), field_grid_cell(&grid, grid.columns)),
                    grid.spacing_m, 0.02 + grid.spacing_m / 1000);
    }
}

TEST(a_grid_straddles_the_date_line)
{
    const struct geo_point places[] = { { -16.5, 179.999 }, { -16.501, -179.999 } };
    double columns[64];
    struct field_grid grid;
    struct error err;

    assert_succeeds(field_grid_over_places(places, 2, 50, &grid, &err), err);
    assert_int_equal(grid.columns, 6);
    for (size_t i = 0; i < field_grid_cell_count(&grid); i++) {
        assert_true(geo_is_valid(field_grid_cell(&grid, i)));
        columns[i] = (double)(i % grid.columns);
    }
    assert_near(field_grid_interpolate(&grid, columns, (struct geo_point){ -16.5, 180 }), 2.5,
                1e-6);
    assert_near(field_grid_interpolate(&grid, columns, (struct geo_point){ -17, -179 }), 5, 1e-6);
}

TEST(a_grid_covers_a_round_fence_but_not_a_keep_out_area)
{
    struct geo_point centres[] = { { 37, -2 }, { 38, -2 } };
    struct site_area areas[] = {
        { .kind = KIND_FENCE, .shape = { &centres[0], 1, 1 }, .radius_m = 495 },
        { .kind = KIND_KEEP_OUT, .shape = { &centres[1], 1, 1 }, .radius_m = 10 },
    };
    struct site site = { .areas = areas };
    struct field_grid grid;
    struct error err;

    assert_succeeds(field_grid_over_site(&site, 100, &grid, &err), err);
    assert_int_equal(field_grid_cell_count(&grid), 0);
    site.area_count = COUNT_OF(areas);
    assert_succeeds(field_grid_over_site(&site, 100, &grid, &err), err);
    assert_int_equal(field_grid_cell_count(&grid), 11 * 11);
    assert_false(field_grid_over_site(&site, 1e-300, &grid, &err));
    assert_string_equal(err.code, "grid_too_fine");
}

TEST(a_value_keeps_the_digits_that_its_deviation_supports)
{
    static const struct surface_value cases[][2] = {
        { { 640.2345, 85.0123 }, { 640.2, 85 } },
        { { 101325.12345, 0.31234 }, { 101325.123, 0.312 } },
        { { 4.56789e-9, 1.23456e-10 }, { 4.568e-9, 1.23e-10 } },
        { { 12345678, 234567 }, { 12346000, 235000 } },
        { { 0.1 + 0.2, 0 }, { 0.3, 0 } },
        { { -0.001, 85 }, { 0, 85 } },
        { { 1e300, 1e-320 }, { 1e300, 1e-320 } },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct surface_value rounded = surface_round(cases[i][0]);
        assert_near(rounded.value, cases[i][1].value, 1e-14 * cases[i][1].value);
        assert_near(rounded.deviation, cases[i][1].deviation, 1e-14 * cases[i][1].deviation);
        assert_false(signbit(rounded.value));
    }
}

TEST(a_magnitude_is_one_level_of_its_topic)
{
    static const char *const cases[][2] = {
        { "radiación solar", "d112/field/radiación solar" },
        { "a/b+#%2F", "d112/field/a%2Fb%2B%23%252F" },
        { "\t\x7f", "d112/field/%09%7F" },
        { "x\xef\xbf\xbf", "d112/field/x%EF%BF%BF" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *topic = field_topic("d112", cases[i][0]);
        assert_string_equal(topic, cases[i][1]);
        free(topic);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_picked_spacing_gives_about_1600_cells_on_a_site_of_any_size),
        cmocka_unit_test(a_grid_straddles_the_date_line),
        cmocka_unit_test(a_grid_covers_a_round_fence_but_not_a_keep_out_area),
        cmocka_unit_test(a_value_keeps_the_digits_that_its_deviation_supports),
        cmocka_unit_test(a_magnitude_is_one_level_of_its_topic),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
