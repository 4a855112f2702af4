/* The altitude at a place, and the range of the ground under a column, a leg or a clearance. */
#include <stdlib.h>

#include "core/geo/terrain.h"
#include "core/geo/terrain_bytes.h"
#include "tests/support/unit.h"

static const struct geo_point CORNER = { 37.09, -2.37 };
enum { CELL_M = 10, SIDE = 40 };

static struct geo_point at(const struct terrain *terrain, double north_m, double east_m)
{
    return plane_place(&terrain->plane, (struct geo_offset){ north_m, east_m });
}

static double slope_m(void *context, struct geo_point place)
{
    const struct terrain *terrain = context;
    struct geo_offset spot = plane_project(&terrain->plane, place);

    return 500 + 0.2 * spot.north_m - 0.1 * spot.east_m;
}

static struct terrain make_slope(void)
{
    struct terrain terrain;
    struct error err;

    assert_succeeds(terrain_create(&terrain, CORNER, CELL_M, SIDE, SIDE, &err), err);
    terrain_fill(&terrain, slope_m, &terrain);
    return terrain;
}

TEST(a_slope_is_interpolated_exactly)
{
    struct terrain terrain = make_slope();

    assert_near(terrain_altitude_m(&terrain, at(&terrain, 123, 57)), 518.9, 0.001);
    assert_near(terrain_altitude_m(&terrain, at(&terrain, 1, 1)), 500.5, 0.001);
    terrain_free(&terrain);
}

TEST(there_is_no_data_outside_the_grid_or_near_a_hole)
{
    struct terrain terrain = make_slope();
    const struct geo_point leg[] = { at(&terrain, 50, 50), at(&terrain, 350, 350) };
    const struct geo_point beside[] = { at(&terrain, 50, 100), at(&terrain, 300, 350) };

    assert_true(isnan(terrain_altitude_m(&terrain, at(&terrain, -1, 5))));
    assert_true(isnan(terrain_altitude_m(&terrain, GEO_NOWHERE)));
    assert_true(isnan(terrain_range_over(&terrain, leg, 2, 51).high_m));
    assert_true(isnan(terrain_range_over(&terrain, &GEO_NOWHERE, 1, 0).high_m));

    terrain.cells[20 * SIDE + 20] = (struct terrain_cell){ NAN, NAN, NAN };
    assert_true(isnan(terrain_altitude_m(&terrain, at(&terrain, 205, 205))));
    assert_false(isnan(terrain_altitude_m(&terrain, at(&terrain, 199, 205))));
    assert_true(isnan(terrain_range_over(&terrain, leg, 2, 0).low_m));
    assert_false(isnan(terrain_range_over(&terrain, beside, 2, 5).low_m));
    terrain_free(&terrain);
    assert_true(isnan(terrain_range_over(&terrain, leg, 2, 0).low_m));
}

/* One cell at a time is a spike. The range must see it exactly when it is near enough. */
TEST(a_range_holds_every_cell_within_the_margin_and_no_distant_one)
{
    struct terrain terrain = make_slope();
    unsigned short seed[3] = { 1, 2, 3 };
    int seen = 0;

    for (int trial = 0; trial < 5000; trial++) {
        struct geo_point places[3];
        size_t count = 1 + (size_t)trial % 3;
        double margin_m = 30 * erand48(seed);
        int row = (int)(SIDE * erand48(seed));
        int column = (int)(SIDE * erand48(seed));
        struct terrain_cell *cell = &terrain.cells[row * SIDE + column];
        struct terrain_cell saved = *cell;

        for (size_t i = 0; i < 3; i++) {
            places[i] = i < count ? at(&terrain, 40 + 320 * erand48(seed), 40 + 320 * erand48(seed))
                                  : places[0];
        }
        struct geo_point spike =
            at(&terrain, (row + erand48(seed)) * CELL_M, (column + erand48(seed)) * CELL_M);
        double distance_m = plane_distance_to_triangle_m(spike, places);

        cell->high_m = 9000;
        bool is_seen = terrain_range_over(&terrain, places, count, margin_m).high_m == 9000;
        *cell = saved;
        assert_true(is_seen || distance_m > margin_m);
        assert_true(!is_seen || distance_m < 1.5 * (margin_m + CELL_M));
        seen += is_seen;
    }
    assert_in_range(seen, 200, 2500);
    terrain_free(&terrain);
}

static void its_bytes_are_little_endian_and_are_checked(void **state)
{
    struct terrain terrain = make_slope();
    struct terrain read;
    struct buffer bytes = { 0 };
    struct error err;

    (void)state;
    terrain.cells[0] = (struct terrain_cell){ 1, -2, 1 };
    terrain.cells[1] = (struct terrain_cell){ NAN, NAN, NAN };
    terrain_bytes_write(&terrain, &bytes);
    assert_memory_equal(bytes.data + 16,
                        "\0\0\0\0\0\0\x24\x40"
                        "\x28\0\0\0"
                        "\x28\0\0\0"
                        "\0\0\x80\x3f"
                        "\0\0\0\xc0",
                        24);
    assert_succeeds(terrain_bytes_read(bytes.data, bytes.length, &read, &err), err);
    assert_true(geo_is_same(read.plane.origin, CORNER));
    assert_memory_equal(read.cells, terrain.cells, sizeof *read.cells * SIDE * SIDE);
    terrain_free(&read);

    assert_false(terrain_bytes_read(bytes.data, bytes.length - 12, &read, &err));
    assert_false(terrain_bytes_read(bytes.data, 20, &read, &err));
    bytes.data[39] = 0x40; /* the first cell's lowest ground is now above its mean */
    assert_false(terrain_bytes_read(bytes.data, bytes.length, &read, &err));
    buffer_free(&bytes);
    terrain_free(&terrain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slope_is_interpolated_exactly),
        cmocka_unit_test(there_is_no_data_outside_the_grid_or_near_a_hole),
        cmocka_unit_test(a_range_holds_every_cell_within_the_margin_and_no_distant_one),
        cmocka_unit_test(its_bytes_are_little_endian_and_are_checked),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
