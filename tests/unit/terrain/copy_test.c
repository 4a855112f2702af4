#include "core/mesh/terrain_copy.h"

#include "core/mesh/message.h"
#include "core/mesh/wire.h"
#include "tests/support/unit.h"

static const struct geo_point CORNER = { 37.0947123456, -2.3584123456 };

/* Hills and valleys of 60 m, from below the datum, with ripples of `*context` metres. */
static double rough_ground_m(void *context, struct geo_point place)
{
    struct geo_offset at = geo_between(CORNER, place);

    return 30 * sin(at.north_m / 170) * cos(at.east_m / 230) +
           *(double *)context * sin(at.north_m * at.east_m);
}

static struct terrain rough_terrain(size_t rows, size_t columns, double ripple_m)
{
    struct terrain terrain;
    struct error err;

    assert_true(terrain_create(&terrain, CORNER, 5, rows, columns, &err));
    terrain_fill(&terrain, rough_ground_m, &ripple_m);
    return terrain;
}

static struct terrain_range range_at(const struct terrain *terrain, double north_m, double east_m)
{
    struct geo_point place = plane_place(&terrain->plane, (struct geo_offset){ north_m, east_m });

    return terrain_range_over(terrain, &place, 1, 0);
}

TEST(the_copy_holds_all_the_ground_of_the_largest_model_in_cells_of_a_few_times_the_size)
{
    struct terrain terrain = rough_terrain(512, 512, 0.5);
    struct terrain_copy copy;

    terrain.cells[100 * 512 + 100] = (struct terrain_cell){ NAN, NAN, NAN };
    terrain_copy_pack(&copy, &terrain, 25);
    assert_true(copy.ground_clearance_m == 25);
    assert_true(copy.heights.cell_m > 5 && copy.heights.cell_m <= 30);
    assert_true(isnan(range_at(&copy.heights, 502, 502).high_m));
    assert_true(isnan(range_at(&copy.heights, 2562, 100).high_m));
    for (int north_m = 552; north_m < 2520; north_m += 15) {
        for (int east_m = 2; east_m < 2520; east_m += 15) {
            struct terrain_range fine = range_at(&terrain, north_m, east_m);
            struct terrain_range coarse = range_at(&copy.heights, north_m, east_m);
            assert_true(coarse.low_m <= fine.low_m && coarse.low_m > fine.low_m - 8);
            assert_true(coarse.high_m >= fine.high_m && coarse.high_m < fine.high_m + 8);
        }
    }
    terrain_copy_free(&copy);
    terrain_free(&terrain);
}

TEST(a_model_of_any_shape_and_roughness_has_a_copy_and_no_model_has_none)
{
    const size_t shapes[][2] = { { 1, 1 }, { 1, 60000 }, { 300, 200 } };
    struct terrain_copy copy;

    for (size_t i = 0; i < 3; i++) {
        struct terrain terrain = rough_terrain(shapes[i][0], shapes[i][1], 3000);
        terrain_copy_pack(&copy, &terrain, 20);
        assert_true(copy.hash && copy.heights.cells);
        terrain_copy_free(&copy);
        terrain_free(&terrain);
    }
    terrain_copy_pack(&copy, &(struct terrain){ 0 }, 20);
    assert_true(!copy.hash && !copy.heights.cells);
}

TEST(damaged_bytes_are_refused_or_still_in_range)
{
    struct terrain terrain = rough_terrain(12, 12, 2);
    struct terrain_copy copy;
    struct terrain_copy read;

    terrain_copy_pack(&copy, &terrain, 20);
    for (size_t bit = 0; bit < 8 * copy.length; bit++) {
        copy.bytes[bit / 8] ^= 1 << bit % 8;
        assert_false(terrain_copy_unpack(&read, copy.hash, copy.bytes, copy.length));
        terrain_copy_unpack(&read, wire_hash(copy.bytes, copy.length), copy.bytes, copy.length);
        for (size_t i = 0; i < read.heights.rows * read.heights.columns; i++) {
            assert_false(read.heights.cells[i].low_m > read.heights.cells[i].high_m);
        }
        terrain_copy_free(&read);
        copy.bytes[bit / 8] ^= 1 << bit % 8;
    }
    for (size_t length = 0; length < copy.length; length++) {
        assert_false(terrain_copy_unpack(&read, wire_hash(copy.bytes, length), copy.bytes, length));
    }
    terrain_copy_free(&copy);
    terrain_free(&terrain);
}

static struct mesh_message over_the_wire(struct mesh_message message)
{
    uint8_t datagram[MESH_MAX_DATAGRAM];

    assert_true(mesh_decode(datagram, mesh_encode(&message, datagram), &message));
    return message;
}

TEST(the_lift_and_heights_below_the_datum_survive_the_wire)
{
    const struct mesh_terrain terrain = { 0xfedcba99, -35 };
    const struct mesh_beacon beacon =
        over_the_wire((struct mesh_message){ MESH_BEACON, .beacon.terrain = terrain }).beacon;
    const struct mesh_status status =
        over_the_wire((struct mesh_message){
                          MESH_STATUS,
                          .status = { .terrain = terrain,
                                      .traffic = { true, TRAFFIC_MOVING, { CORNER, -30, -12 } } } })
            .status;
    const struct mesh_order order =
        over_the_wire(
            (struct mesh_message){
                MESH_ORDER, .order = { .kind = ORDER_SWARM, .work.space = { 5, -30.5, -12 } } })
            .order;

    assert_memory_equal(&beacon.terrain, &terrain, sizeof terrain);
    assert_memory_equal(&status.terrain, &terrain, sizeof terrain);
    assert_true(status.traffic.claim.low_m == -30 && status.traffic.claim.high_m == -12);
    assert_true(order.work.space.low_m == -30.5 && order.work.space.high_m == -12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            the_copy_holds_all_the_ground_of_the_largest_model_in_cells_of_a_few_times_the_size),
        cmocka_unit_test(a_model_of_any_shape_and_roughness_has_a_copy_and_no_model_has_none),
        cmocka_unit_test(damaged_bytes_are_refused_or_still_in_range),
        cmocka_unit_test(the_lift_and_heights_below_the_datum_survive_the_wire),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
