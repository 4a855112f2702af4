/* Routes among seeded zones, checked a step at a time against the zones themselves. */

#include "core/base/random.h"
#include "core/geo/route_hull.h"
#include "core/geo/router.h"
#include "core/mesh/zone_transfer.h"
#include "tests/support/unit.h"

static const struct geo_point ORIGIN = { 37.0947, -2.3584 };

static struct geo_point at(double north_m, double east_m)
{
    return geo_moved(ORIGIN, (struct geo_offset){ north_m, east_m });
}

static struct geo_point anywhere(struct random *random)
{
    double north_m = 800 * random_fraction(random) - 400;

    return at(north_m, 800 * random_fraction(random) - 400);
}

static void add_star(struct zones *zones, struct random *random, bool is_fence, size_t count)
{
    struct geo_point middle = is_fence ? ORIGIN : anywhere(random);
    double turn_rad = (random_below(random, 2) ? 2 : -2) * M_PI / (double)count;
    struct geo_point corners[ZONES_MAX_CORNERS];
    struct error err;

    do {
        for (size_t i = 0; i < count; i++) {
            double reach_m = (is_fence ? 500 : 120) * (0.2 + random_fraction(random));
            corners[i] = geo_moved(
                middle, plane_moved((struct geo_offset){ 0 }, turn_rad * (double)i, reach_m));
        }
    } while (!zones_add(zones, (struct zone){ is_fence, 0, INFINITY, .corner_count = count },
                        corners, &err));
}

static struct zones seeded_zones(struct random *random)
{
    struct zones zones = { 0 };
    struct error err;

    add_star(&zones, random, true, 4 + random_below(random, 20));
    for (int i = 0; i < 4; i++) {
        struct geo_point centre = anywhere(random);
        const struct zone circle = { false, 5 + 60 * random_fraction(random), 70,
                                     .corner_count = 1 };
        assert_succeeds(zones_add(&zones, circle, &centre, &err), err);
        add_star(&zones, random, false, 3 + random_below(random, 6));
    }
    return zones;
}

static double check_leg(const struct zones *zones, const struct route_hull *outline,
                        struct geo_point origin, struct geo_point from, struct geo_point to)
{
    struct geo_offset leg = geo_between(from, to);

    for (int step = 0; step <= 50; step++) {
        struct geo_point place =
            geo_moved(from, (struct geo_offset){ leg.north_m * step / 50, leg.east_m * step / 50 });
        assert_true(zones_edge_distance_m(zones, place, 40) > ZONE_MARGIN_M - 0.1);
        assert_true(route_hull_is_within(outline, geo_between(origin, place), 1));
    }
    return geo_distance_m(from, to);
}

TEST(a_route_keeps_its_margin_and_stays_within_the_outline)
{
    size_t detour_count = 0;

    for (uint64_t seed = 1; seed <= 60; seed++) {
        struct random random = random_seeded(seed);
        struct zones zones = seeded_zones(&random);
        struct router *router = router_new(&zones, 40);
        for (int i = 0; i < 60; i++) {
            struct geo_point way[256] = { anywhere(&random) };
            const struct geo_point ends[] = { way[0], anywhere(&random), way[0] };
            struct route_size found = router_measure(router, ends[0], ends[1]);
            if (zones_edge_distance_m(&zones, ends[0], 40) < ZONE_MARGIN_M ||
                isinf(found.length_m)) {
                continue;
            }
            const struct route_hull outline = route_hull_build(&zones, 40, ends, 2);
            double length_m = 0;
            router_list_turns(router, ends[0], ends[1], way + 1);
            way[found.turn_count + 1] = ends[1];
            for (size_t leg = 0; leg <= found.turn_count; leg++) {
                length_m += check_leg(&zones, &outline, ends[0], way[leg], way[leg + 1]);
            }
            assert_near(length_m, found.length_m, 0.2);
            assert_int_equal(route_hull_is_unneeded(&zones, 40, ends), found.turn_count == 0);
            detour_count += found.turn_count > 0;
        }
        router_free(router);
    }
    assert_in_range(detour_count, 200, 3600);
}

TEST(a_route_is_the_shortest_and_leaves_a_zone_by_its_nearest_edge)
{
    const struct geo_point square[] = { at(100, -20), at(100, 80), at(200, 80), at(200, -20) };
    struct zones zones = { 0 };
    struct error err;

    assert_succeeds(
        zones_add(&zones, (struct zone){ false, 0, 60, .corner_count = 4 }, square, &err), err);
    assert_null(router_new(&zones, 65));

    struct router *router = router_new(&zones, 64);
    assert_near(router_measure(router, at(0, 0), at(300, 0)).length_m, 2 * hypot(93, 27) + 114,
                0.1);
    assert_true(isinf(router_measure(router, at(0, 0), at(150, 0)).length_m));
    assert_near(geo_distance_m(router_nearest_allowed(router, at(150, -10)), at(150, -26)), 0, 2.5);
    router_free(router);
}

TEST(a_shape_with_no_clear_inside_is_refused)
{
    const struct geo_point bow[] = { at(0, 0), at(100, 100), at(0, 100), at(100, 0) };
    const struct geo_point line[] = { at(0, 0), at(50, 0), at(100, 0) };
    struct zones zones = { 0 };
    struct error err;

    assert_false(zones_add(&zones, (struct zone){ .corner_count = 4 }, bow, &err));
    assert_contains(err.message, "crosses");
    assert_false(zones_add(&zones, (struct zone){ .corner_count = 3 }, line, &err));
    assert_contains(err.message, "encloses nothing");
}

TEST(what_would_stop_an_autopilots_planner_is_dropped_or_refused)
{
    const struct geo_point in_line[] = { at(0, 0), at(99, 0), at(99, 50), at(99, 99), at(0, 99) };
    const struct geo_point spur[] = { at(0, 0),    at(99, 0),  at(99, 40), at(150, 40),
                                      at(150, 43), at(99, 43), at(99, 99), at(0, 99) };
    struct zones zones = { 0 };
    struct error err;

    assert_true(zones_add(&zones, (struct zone){ true, .corner_count = 5 }, in_line, &err));
    assert_int_equal(zones.corner_count, 4);
    assert_false(zones_add(&zones, (struct zone){ true, .corner_count = 8 }, spur, &err));
    assert_contains(err.message, "sliver");
}

TEST(the_largest_zones_cross_the_radio_whole_in_any_order)
{
    struct random random = random_seeded(7);
    struct zones zones = { 0 };
    struct zones received;
    struct zone_transfer incoming = { 0 };
    struct mesh_message message = { MESH_ZONES, .sender_id = MESH_GROUND_ID };
    uint8_t datagram[MESH_MAX_DATAGRAM];
    struct error err;

    for (size_t i = 0; i < ZONES_MAX_TURNS / ZONE_CIRCLE_TURNS; i++) {
        const struct zone widest = { false, 50000, 9999.99, .corner_count = 1 };
        const struct geo_point centre = { -80 + (double)i / 1000, -179 };
        assert_succeeds(zones_add(&zones, widest, &centre, &err), err);
    }
    assert_false(
        zones_add(&zones, (struct zone){ .radius_m = 9, .corner_count = 1 }, &ORIGIN, &err));

    const struct zone_transfer transfer = zone_transfer_pack(&zones);
    do {
        message.zones = zone_transfer_part(&transfer, random_below(&random, 1000));
        assert_true(mesh_decode(datagram, mesh_encode(&message, datagram), &message));
    } while (!zone_transfer_add(&incoming, &message.zones, &received));
    assert_memory_equal(received.corners, zones.corners, sizeof zones.corners);
    assert_int_equal(zone_transfer_pack(&received).hash, transfer.hash);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_route_keeps_its_margin_and_stays_within_the_outline),
        cmocka_unit_test(a_route_is_the_shortest_and_leaves_a_zone_by_its_nearest_edge),
        cmocka_unit_test(a_shape_with_no_clear_inside_is_refused),
        cmocka_unit_test(what_would_stop_an_autopilots_planner_is_dropped_or_refused),
        cmocka_unit_test(the_largest_zones_cross_the_radio_whole_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
