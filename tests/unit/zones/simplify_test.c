/* The simplifier on generated sites. The checks have their own geometry, in metres, and share none
 * with the code under test. */

#include <time.h>

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/geo/router.h"
#include "core/geo/simplify/simplify.h"
#include "tests/support/unit.h"

enum { CRUISE_M = 40, MOST_PLACES = 4000 };

static const struct geo_point ORIGIN = { 37.0947, -2.3584 };

static struct geo_point at(double north_m, double east_m)
{
    return geo_moved(ORIGIN, (struct geo_offset){ north_m, east_m });
}

struct sketch {
    struct random random;
    struct outlines outlines;
    struct geo_point corners[OUTLINES_MAX_CORNERS];
    size_t corner_count;
    struct wanted_place places[MOST_PLACES];
    struct wanted_places wanted;
    struct flown_zones flown;
};

static struct sketch *new_sketch(uint64_t seed)
{
    struct sketch *sketch = memory_new(1, sizeof *sketch);

    sketch->random = random_seeded(seed);
    sketch->wanted = (struct wanted_places){ sketch->places, .cruise_height_m = CRUISE_M };
    return sketch;
}

static void free_sketch(struct sketch *sketch)
{
    outlines_release(&sketch->outlines);
    free(sketch);
}

static double between(struct sketch *sketch, double least, double most)
{
    return least + (most - least) * random_fraction(&sketch->random);
}

static void corner(struct sketch *sketch, double north_m, double east_m)
{
    sketch->corners[sketch->corner_count++] = at(north_m, east_m);
}

static void end_shape(struct sketch *sketch, bool is_fence, double radius_m, double top_m)
{
    const struct zone zone = { is_fence, radius_m, top_m, sketch->corner_count, .label = "it" };
    struct error err;

    assert_succeeds(outlines_add(&sketch->outlines, zone, sketch->corners, &err), err);
    sketch->corner_count = 0;
}

static void add_mast(struct sketch *sketch, double north_m, double east_m, double radius_m)
{
    corner(sketch, north_m, east_m);
    end_shape(sketch, false, radius_m, INFINITY);
}

static void add_polygon(struct sketch *sketch, bool is_fence, const double (*corners)[2], size_t n)
{
    for (size_t i = 0; i < n; i++) {
        corner(sketch, corners[i][0], corners[i][1]);
    }
    end_shape(sketch, is_fence, 0, INFINITY);
}

static void add_box(struct sketch *sketch, bool is_fence, double south, double west, double north,
                    double east)
{
    const double corners[][2] = {
        { south, west }, { north, west }, { north, east }, { south, east }
    };

    add_polygon(sketch, is_fence, corners, 4);
}

/* The corners of a wavy ring, each shaken by up to `jitter_m`. */
static void draw_blob(struct sketch *sketch, double north_m, double east_m, double size_m,
                      size_t count, double jitter_m)
{
    double phase = between(sketch, 0, 6);
    double waves = floor(between(sketch, 2, 9));
    double depth = between(sketch, 0, 0.4);
    double way = between(sketch, -1, 1) < 0 ? -1 : 1;

    for (size_t i = 0; i < count; i++) {
        double angle = way * 2 * M_PI * (double)i / (double)count;
        double reach_m = size_m * (1 + depth * sin(waves * angle + phase) + 0.04 * sin(23 * angle));
        double north_jitter_m = between(sketch, -jitter_m, jitter_m);
        corner(sketch, north_m + reach_m * cos(angle + phase) + north_jitter_m,
               east_m + reach_m * sin(angle + phase) + between(sketch, -jitter_m, jitter_m));
    }
}

static void want(struct sketch *sketch, double north_m, double east_m, bool is_pad)
{
    sketch->places[sketch->wanted.count++] =
        (struct wanted_place){ at(north_m, east_m), is_pad ? 0 : CRUISE_M, is_pad };
}

static void run(struct sketch *sketch)
{
    struct error err;

    assert_succeeds(simplify(&sketch->outlines, &sketch->wanted, &sketch->flown, &err), err);
}

/* Whether the shape forbids the place. A polygon holds what its edge turns round. */
static bool forbids(const struct zone *zone, const struct geo_point *corners,
                    struct geo_point place)
{
    int turns = 0;

    if (zone->radius_m > 0) {
        return (geo_distance_m(corners[0], place) < zone->radius_m) != zone->is_fence;
    }
    for (size_t i = 0; i < zone->corner_count; i++) {
        struct geo_point a = corners[i];
        struct geo_point b = corners[i + 1 < zone->corner_count ? i + 1 : 0];
        if ((a.longitude_deg < place.longitude_deg) != (b.longitude_deg < place.longitude_deg)) {
            double share =
                (place.longitude_deg - a.longitude_deg) / (b.longitude_deg - a.longitude_deg);
            bool is_north =
                a.latitude_deg + share * (b.latitude_deg - a.latitude_deg) > place.latitude_deg;
            turns += is_north * (a.longitude_deg < b.longitude_deg ? 1 : -1);
        }
    }
    return (turns != 0) != zone->is_fence;
}

static double flown_top_m(const struct sketch *sketch, struct geo_point place)
{
    const struct zones *zones = &sketch->flown.zones;
    double top_m = 0;

    FOR_EACH_ZONE (zone, zones) {
        if (zone->top_m > top_m && forbids(zone, zones->places + zone->first_corner, place)) {
            top_m = zone->top_m;
        }
    }
    return top_m;
}

static double drawn_top_m(const struct sketch *sketch, struct geo_point place)
{
    double top_m = 0;

    for (size_t i = 0; i < sketch->outlines.count; i++) {
        const struct outline *outline = &sketch->outlines.list[i];
        if (outline->zone.top_m > top_m && forbids(&outline->zone, outline->places, place)) {
            top_m = outline->zone.top_m;
        }
    }
    return top_m;
}

static bool is_flown_as_drawn(const struct sketch *sketch, size_t outline)
{
    for (size_t i = 0; i < sketch->flown.zones.count; i++) {
        if (sketch->flown.sources[i].first_outline == outline &&
            sketch->flown.sources[i].is_as_drawn) {
            return true;
        }
    }
    return !sketch->flown.is_simplified;
}

/* Every drawn edge must be forbidden to its full height. */
static void check_edges(struct sketch *sketch)
{
    for (size_t i = 0; i < sketch->outlines.count; i++) {
        const struct outline *outline = &sketch->outlines.list[i];
        size_t count = outline->zone.corner_count;
        for (size_t j = 0; j < (count < 40 ? 40 : 2 * count) && !is_flown_as_drawn(sketch, i);
             j++) {
            struct geo_point a = outline->places[j % count];
            struct geo_point b = outline->places[(j + 1) % count];
            double share = j < count ? 0 : between(sketch, 0, 1);
            double angle = between(sketch, 0, 2 * M_PI);
            const struct geo_point place = geo_moved(
                (struct geo_point){ a.latitude_deg + share * (b.latitude_deg - a.latitude_deg),
                                    a.longitude_deg + share * (b.longitude_deg - a.longitude_deg) },
                (struct geo_offset){ outline->zone.radius_m * cos(angle),
                                     outline->zone.radius_m * sin(angle) });
            assert_true(flown_top_m(sketch, place) >= outline->zone.top_m);
        }
    }
}

/* Checks that nothing forbidden is allowed, and returns the share of the allowed ground that is
 * kept. */
static double check_containment(struct sketch *sketch, double size_m)
{
    const struct zones *zones = &sketch->flown.zones;
    double allowed = 0;
    double kept = 0;
    size_t bytes = 5;
    size_t turns = 0;

    check_edges(sketch);
    for (int i = 0; i < 1000; i++) {
        double north_m = between(sketch, -size_m, size_m);
        struct geo_point place = at(north_m, between(sketch, -size_m, size_m));
        double drawn_m = drawn_top_m(sketch, place);
        double flown_m = flown_top_m(sketch, place);
        /* A shape that is flown as drawn is still rounded to a centimetre. */
        assert_true(flown_m >= drawn_m || fabs(zones_edge_distance_m(zones, place, 0)) < 0.02);
        allowed += drawn_m == 0;
        kept += flown_m == 0;
    }
    FOR_EACH_ZONE (zone, zones) {
        bytes += zone->radius_m > 0 ? 13 : 2 + 8 * zone->corner_count;
        turns += zone->radius_m > 0 ? 6 : zone->corner_count;
    }
    assert_in_range(bytes, 0, 560);
    assert_in_range(turns, 0, 130);
    return kept / allowed;
}

/* Counts the wanted places that were drawn with 8 m of room, and cannot be flown to. */
static size_t count_lost(const struct sketch *sketch, size_t *wanted_count)
{
    struct router *router = router_new(&sketch->flown.zones, CRUISE_M);
    size_t lost = 0;

    for (size_t i = 0; i < sketch->wanted.count; i++) {
        const struct wanted_place *place = &sketch->places[i];
        if (outlines_leave_room(&sketch->outlines, place->place, place->height_m, 8)) {
            lost += isinf(router_measure(router, sketch->places[0].place, place->place).length_m);
            ++*wanted_count;
        }
    }
    router_free(router);
    return lost;
}

static void add_obstacle(struct sketch *sketch, double size_m)
{
    double north_m = between(sketch, -1.3 * size_m, 1.3 * size_m);
    double east_m = between(sketch, -1.3 * size_m, 1.3 * size_m);
    double top_m = between(sketch, 0, 1) < 0.5 ? INFINITY : floor(between(sketch, 10, 100));

    if (hypot(north_m, east_m) < 110) {
        return; /* the pad is there */
    }
    switch (random_below(&sketch->random, 6)) {
    case 0: /* two buildings that share a wall, or nearly do */
        add_box(sketch, false, north_m, east_m, north_m + 20, east_m + 15);
        add_box(sketch, false, north_m, east_m + 15 + fmax(between(sketch, -1, 1), 0), north_m + 12,
                east_m + 40);
        break;
    case 1: /* walked round */
        draw_blob(sketch, north_m, east_m, between(sketch, 15, 35), 60, 2);
        end_shape(sketch, false, 0, top_m);
        break;
    case 2:
        draw_blob(sketch, north_m, east_m, between(sketch, 3, 40),
                  3 + random_below(&sketch->random, 20), 0);
        end_shape(sketch, false, 0, top_m);
        break;
    default:
        corner(sketch, north_m, east_m);
        end_shape(sketch, false, floor(between(sketch, 1, 20)), top_m);
    }
}

static void want_points(struct sketch *sketch, double size_m, size_t count)
{
    want(sketch, 0, 0, true);
    for (size_t i = 0; i < count; i++) {
        double north_m = between(sketch, -size_m, size_m);
        want(sketch, north_m, between(sketch, -size_m, size_m), false);
    }
}

TEST(generated_sites_err_only_on_the_safe_side_and_keep_their_pad_and_most_points)
{
    const char *sites = getenv("SITES");
    const uint64_t seed_count = sites ? strtoull(sites, NULL, 10) : 40;
    size_t wanted_count = 0;
    size_t lost_count = 0;
    double kept = 0;

    for (uint64_t seed = 1; seed <= seed_count; seed++) {
        struct sketch *sketch = new_sketch(seed);
        double size_m = between(sketch, 300, 900);
        if (seed % 8 != 0) {
            draw_blob(sketch, 0, 0, size_m, (size_t)between(sketch, 80, 1200),
                      (double)(seed % 3 * 2));
            end_shape(sketch, true, 0, INFINITY);
        }
        for (int left = (int)between(sketch, seed % 8 ? 0 : 60, 120); left > 0; left--) {
            add_obstacle(sketch, size_m);
        }
        want_points(sketch, size_m, 60);
        run(sketch);
        kept += check_containment(sketch, 1.4 * size_m);
        assert_true(zones_edge_distance_m(&sketch->flown.zones, ORIGIN, 0) >= ZONE_MARGIN_M);
        lost_count += count_lost(sketch, &wanted_count);
        free_sketch(sketch);
    }
    print_message("kept %.1f%% of the ground, and lost %zu of %zu points\n",
                  100 * kept / (double)seed_count, lost_count, wanted_count);
    assert_true(kept / (double)seed_count > 0.8);
    assert_in_range(lost_count, 0, wanted_count / 50);
}

/* Corners on a coarse lattice give shared edges, repeated corners, spikes and slivers. */
TEST(any_scribble_is_either_refused_or_flown_on_the_safe_side)
{
    size_t flown_count = 0;

    for (uint64_t seed = 1; seed <= 600; seed++) {
        struct sketch *sketch = new_sketch(seed);
        double step_m = seed % 3 ? 30 : 3;
        struct error err;
        for (uint32_t left = 4 + random_below(&sketch->random, 24); left > 0; left--) {
            double north_m = step_m * random_below(&sketch->random, 6);
            corner(sketch, north_m, step_m * random_below(&sketch->random, 6));
        }
        end_shape(sketch, seed % 2, 0, INFINITY);
        if (simplify(&sketch->outlines, &sketch->wanted, &sketch->flown, &err)) {
            check_containment(sketch, 6 * step_m);
            flown_count += sketch->flown.is_simplified;
        } else {
            assert_string_equal(err.code, "bad_area");
        }
        free_sketch(sketch);
    }
    assert_in_range(flown_count, 60, 600);
}

TEST(masts_are_flown_as_drawn_until_the_planner_has_too_many_turning_points)
{
    struct sketch *sketch = new_sketch(1);

    add_box(sketch, true, -50, -50, 500, 500);
    for (int i = 0; i < 40; i++) {
        add_mast(sketch, 60 * (i % 8), 80 * (i % 5), 6);
        run(sketch);
        assert_int_equal(sketch->flown.is_simplified, i >= 21);
        assert_true(check_containment(sketch, 500) > 0.85);
    }
    free_sketch(sketch);
}

/* Version 0.1 stored up to 16 shapes and 70 corners, and counted a circle as two corners. */
TEST(every_full_site_of_the_first_release_is_flown)
{
    for (uint64_t seed = 0; seed < 64; seed++) {
        struct sketch *sketch = new_sketch(seed);
        size_t corners_left = 70;
        for (int i = 0; i < (int)(seed % 16); i++) {
            const struct geo_offset spot = plane_moved((struct geo_offset){ 0 }, 0.4 * i, 200);
            bool is_mast = random_below(&sketch->random, 3) >= seed / 16;
            if (is_mast) {
                add_mast(sketch, spot.north_m, spot.east_m, 8);
            } else {
                add_box(sketch, false, spot.north_m, spot.east_m, spot.north_m + 20,
                        spot.east_m + 30);
            }
            corners_left -= is_mast ? 2 : 4;
        }
        draw_blob(sketch, 0, 0, 600, corners_left, 0);
        end_shape(sketch, true, 0, INFINITY);
        run(sketch);
        assert_true(check_containment(sketch, 800) > 0.97);
        free_sketch(sketch);
    }
}

TEST(seventy_corners_are_more_than_arducopter_stores)
{
    struct sketch *sketch = new_sketch(1);

    draw_blob(sketch, 0, 0, 500, 70, 0);
    end_shape(sketch, true, 0, INFINITY);
    run(sketch);
    assert_true(sketch->flown.is_simplified);
    assert_true(check_containment(sketch, 700) > 0.99);
    free_sketch(sketch);
}

TEST(masts_outside_the_fence_cost_nothing)
{
    struct sketch *sketch = new_sketch(1);

    add_box(sketch, true, 0, 0, 300, 300);
    add_mast(sketch, 100, 100, 10);
    add_mast(sketch, 305, 100, 10);
    for (int i = 0; i < 200; i++) {
        add_mast(sketch, 320, 30 * i, 10);
    }
    run(sketch);
    assert_int_equal(sketch->flown.zones.count, 3);
    for (size_t i = 0; i < 3; i++) {
        assert_true(is_flown_as_drawn(sketch, i));
    }
    free_sketch(sketch);
}

TEST(rows_of_poles_become_strips_with_the_lanes_between_them_open)
{
    struct sketch *sketch = new_sketch(1);
    size_t wanted_count = 0;

    add_box(sketch, true, -60, -60, 660, 660);
    want(sketch, -30, -30, true);
    for (int row = 0; row < 10; row++) {
        for (int i = 0; i < 40; i++) {
            add_mast(sketch, 60 * row, 15 * i, 2);
        }
        want(sketch, 60 * row + 30, 300, false);
    }
    run(sketch);
    assert_true(check_containment(sketch, 700) > 0.93);
    assert_int_equal(count_lost(sketch, &wanted_count), 0);
    assert_int_equal(wanted_count, 11);
    free_sketch(sketch);
}

TEST(the_one_gate_in_a_ring_of_masts_stays_open)
{
    struct sketch *sketch = new_sketch(1);
    size_t wanted_count = 0;

    for (int i = 1; i < 100; i++) {
        add_mast(sketch, 200 * cos(i * M_PI / 50), 200 * sin(i * M_PI / 50), 4);
    }
    for (int i = 0; i < 30; i++) {
        add_mast(sketch, 900 + 200 * (i % 6), 300 * (i % 5), 20);
    }
    want(sketch, 0, 0, true);
    want(sketch, -400, 0, false);
    run(sketch);
    check_containment(sketch, 2000);
    assert_int_equal(count_lost(sketch, &wanted_count), 0);
    free_sketch(sketch);
}

TEST(a_fence_loses_a_sliver_and_keeps_the_side_of_a_narrow_neck_that_has_the_pad)
{
    const double dumbbell[][2] = { { 0, 0 },    { 100, 0 },  { 100, 49 },  { 150, 49 },
                                   { 150, 0 },  { 400, 0 },  { 400, 100 }, { 150, 100 },
                                   { 150, 52 }, { 100, 52 }, { 100, 100 }, { 0, 100 } };

    for (int north_m = 50; north_m < 400; north_m += 250) {
        struct sketch *sketch = new_sketch(1);
        add_polygon(sketch, true, dumbbell, COUNT_OF(dumbbell));
        want(sketch, north_m, 50, true);
        run(sketch);
        check_containment(sketch, 400);
        for (int east_m = 7; east_m < 100; east_m += 86) {
            assert_true(zones_edge_distance_m(&sketch->flown.zones, at(north_m + 43, east_m), 0) >
                        6);
            assert_true(zones_edge_distance_m(&sketch->flown.zones, at(north_m - 43, east_m), 0) >
                        6);
        }
        free_sketch(sketch);
    }
}

TEST(corners_out_of_order_are_refused_because_the_inside_is_not_known)
{
    const double bow[][2] = { { 0, 0 }, { 100, 100 }, { 0, 100 }, { 100, 0 } };
    struct error err;

    for (int is_fence = 0; is_fence < 2; is_fence++) {
        struct sketch *sketch = new_sketch(1);
        add_polygon(sketch, is_fence, bow, 4);
        assert_false(simplify(&sketch->outlines, &sketch->wanted, &sketch->flown, &err));
        assert_contains(err.message, "give its corners in order");
        free_sketch(sketch);
    }
}

/* Returns the share of the points that are lost. */
static double run_timed(struct sketch *sketch, const char *what, double size_m)
{
    size_t wanted_count = 0;
    clock_t start = clock();

    run(sketch);

    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    double kept = check_containment(sketch, size_m);
    size_t lost_count = count_lost(sketch, &wanted_count);
    print_message("%s: %.2f s, kept %.1f%% of the ground, and lost %zu of %zu points\n", what,
                  seconds, 100 * kept, lost_count, wanted_count);
    return (double)lost_count / (double)wanted_count;
}

TEST(sites_at_the_limits_are_flown_and_larger_ones_are_refused)
{
    struct sketch *track = new_sketch(1);
    struct sketch *plant = new_sketch(2);
    struct error err;

    draw_blob(track, 0, 0, 1000, OUTLINES_MAX_CORNERS, 2);
    end_shape(track, true, 0, INFINITY);
    want_points(track, 1000, 2000);
    assert_true(run_timed(track, "a walked fence", 1400) < 0.01);

    draw_blob(plant, 0, 0, 2000, 2000, 1);
    end_shape(plant, true, 0, INFINITY);
    while (plant->outlines.count < OUTLINES_MAX) {
        double angle = between(plant, 0, 2 * M_PI);
        double reach_m = 1600 * sqrt(between(plant, 0.01, 1));
        draw_blob(plant, reach_m * cos(angle), reach_m * sin(angle), 10, 16, 0);
        end_shape(plant, false, 0, INFINITY);
    }
    want_points(plant, 1600, 200);
    assert_true(run_timed(plant, "scattered obstacles", 2800) < 0.7);

    const struct zone mast = { .radius_m = 1, .corner_count = 1 };
    assert_false(outlines_add(&track->outlines, mast, &ORIGIN, &err));
    assert_false(outlines_add(&plant->outlines, mast, &ORIGIN, &err));
    assert_contains(err.message, "more than 500 shapes or 10000 corners");
    free_sketch(track);
    free_sketch(plant);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            generated_sites_err_only_on_the_safe_side_and_keep_their_pad_and_most_points),
        cmocka_unit_test(any_scribble_is_either_refused_or_flown_on_the_safe_side),
        cmocka_unit_test(masts_are_flown_as_drawn_until_the_planner_has_too_many_turning_points),
        cmocka_unit_test(every_full_site_of_the_first_release_is_flown),
        cmocka_unit_test(seventy_corners_are_more_than_arducopter_stores),
        cmocka_unit_test(masts_outside_the_fence_cost_nothing),
        cmocka_unit_test(rows_of_poles_become_strips_with_the_lanes_between_them_open),
        cmocka_unit_test(the_one_gate_in_a_ring_of_masts_stays_open),
        cmocka_unit_test(
            a_fence_loses_a_sliver_and_keeps_the_side_of_a_narrow_neck_that_has_the_pad),
        cmocka_unit_test(corners_out_of_order_are_refused_because_the_inside_is_not_known),
        cmocka_unit_test(sites_at_the_limits_are_flown_and_larger_ones_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
