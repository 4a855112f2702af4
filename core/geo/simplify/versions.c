#include "core/geo/simplify/versions.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/geo/simplify/reducer.h"

/* New edges stand this far to the allowed side, which covers the radio's rounding of each corner to
 * a centimetre, and UNTANGLE_ERROR_M. */
static const double SLACK_M = 0.015;

/* zones_add drops a corner that is nearly in line, whichever side that errs on. */
static const double IN_LINE_M = 0.08;

/* A corner needs this much room in front of it, for the vehicle to move the edges inwards and for
 * the autopilot's planner to turn in. */
static const double ROOM_AT_A_CORNER_M = MARGIN_AUTOPILOT_FENCE_M;

/* Breaks ties in favour of the shape as it was drawn. */
static const double LOSS_BY_ANY_CHANGE_M2 = 1;

enum { CENTRE_SEARCH_STEPS = 200 };

static void add_version(struct versions *versions, struct version version,
                        const struct geo_point *places)
{
    version.places = memory_new(version.corner_count, sizeof *places);
    memcpy(version.places, places, version.corner_count * sizeof *places);
    version.loss_m2 += version.is_as_drawn ? 0 : LOSS_BY_ANY_CHANGE_M2;
    versions->list =
        memory_grow(versions->list, &versions->capacity, versions->count + 1, sizeof version);
    versions->list[versions->count++] = version;
}

/* The strip along the edge, in which nothing may fly. It makes one shape cheaper than two that
 * stand too close together to fly between. */
static double margin_m2(const struct zone *zone, const struct geo_offset *corners)
{
    double length_m = 2 * M_PI * zone->radius_m;

    for (size_t i = 0; i < zone->corner_count; i++) {
        length_m += plane_distance_m(corners[i], corners[(i + 1) % zone->corner_count]);
    }
    return zone->is_fence ? 0 : ZONE_MARGIN_M * (length_m + M_PI * ZONE_MARGIN_M);
}

static bool add_whole(struct zones *alone, const struct zone *zone, const struct geo_point *places)
{
    struct error err;

    return zones_add(alone, *zone, places, &err) && alone->corner_count == zone->corner_count;
}

void versions_add_as_drawn(struct versions *versions, const struct version_context *context,
                           const struct outline *outline)
{
    const struct zone *zone = &outline->zone;

    if (add_whole(&(struct zones){ 0 }, zone, outline->places)) {
        double loss_m2 = worth_of_zone(context->worth, zone, outline->corners) +
                         margin_m2(zone, outline->corners);
        add_version(versions,
                    (struct version){ zone->radius_m, NULL, zone->corner_count, loss_m2, true },
                    outline->places);
    }
}

/* The corner, when both of its edges are moved `by_m` to the allowed side. */
static struct geo_offset corner_moved(const struct geo_offset *corners, size_t count, size_t index,
                                      double by_m)
{
    double in_rad = plane_bearing_rad(corners[(index + count - 1) % count], corners[index]);
    double out_rad = plane_bearing_rad(corners[index], corners[(index + 1) % count]);
    double turn_rad = remainder(out_rad - in_rad, 2 * M_PI);

    return plane_moved(corners[index], in_rad - M_PI_2 + turn_rad / 2, by_m / cos(turn_rad / 2));
}

/* Returns a corner that stands in a sliver of allowed ground, or `count`. */
static size_t find_sliver(const struct geo_offset *corners, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct geo_offset a = corners[i];
        struct geo_offset ahead = corner_moved(corners, count, i, 1);
        struct geo_offset b =
            plane_along(a, ahead, 3 * ROOM_AT_A_CORNER_M / plane_distance_m(a, ahead));
        const struct box box = box_round((struct geo_offset[]){ a, b }, 2, 0);
        for (size_t j = (i + 1) % count; (j + 1) % count != i; j = (j + 1) % count) {
            struct geo_offset next = corners[(j + 1) % count];
            if (box_may_meet(&box, corners[j], next) && plane_gap_m(a, b, corners[j], next) == 0) {
                return i;
            }
        }
    }
    return count;
}

/* Moving a short edge can turn it round, and the result is then not on the safe side. */
static bool move_edges(const struct geo_offset *corners, size_t count, struct geo_offset *moved)
{
    for (size_t i = 0; i < count; i++) {
        moved[i] = corner_moved(corners, count, i, SLACK_M);
    }
    for (size_t i = 0; i < count; i++) {
        size_t next = (i + 1) % count;
        struct geo_offset was = plane_between(corners[i], corners[next]);
        struct geo_offset is = plane_between(moved[i], moved[next]);
        if (!(was.north_m * is.north_m + was.east_m * is.east_m > 0) ||
            plane_distance_to_segment_m(moved[next], moved[i], moved[(i + 2) % count]) <
                IN_LINE_M) {
            return false;
        }
    }
    return true;
}

/* A vehicle gives its autopilot the zone with a margin, which must be a valid shape too. */
static bool is_flyable(const struct zone *zone, const struct geo_point *places)
{
    struct zones alone = { 0 };

    if (!add_whole(&alone, zone, places)) {
        return false;
    }
    const struct zones wider = zone_widened(&alone, alone.list, MARGIN_AUTOPILOT_FENCE_M);
    return !geo_is_same(wider.places[0], alone.places[0]);
}

static void add_polygon(struct versions *versions, const struct version_context *context,
                        const struct zone *zone, const struct geo_offset *corners, double loss_m2)
{
    struct geo_offset moved[ZONES_MAX_CORNERS] = { 0 };
    struct geo_point places[ZONES_MAX_CORNERS];

    if (!move_edges(corners, zone->corner_count, moved)) {
        return;
    }
    for (size_t i = 0; i < zone->corner_count; i++) {
        places[i] = geo_rounded(plane_place(context->plane, moved[i]));
    }
    if (is_flyable(zone, places)) {
        add_version(versions,
                    (struct version){ .corner_count = zone->corner_count,
                                      .loss_m2 = loss_m2 + margin_m2(zone, moved) },
                    places);
    }
}

static void add_polygons(struct versions *versions, const struct version_context *context,
                         struct zone zone, const struct loop *loop, size_t most_corners)
{
    struct reducer reducer = reducer_start(loop, &zone, context->worth);
    struct geo_offset corners[ZONES_MAX_CORNERS] = { 0 };

    zone.corner_count = loop->count;
    reducer.loss_m2 = worth_of_zone(context->worth, &zone, loop->corners);
    for (bool has_changed = true; has_changed;) {
        size_t sliver = zone.corner_count = reducer.count;
        if (reducer.count <= most_corners) {
            reducer_list(&reducer, corners);
            add_polygon(versions, context, &zone, corners, reducer.loss_m2);
            sliver = find_sliver(corners, reducer.count);
        }
        has_changed =
            (sliver < reducer.count && reducer_cut_off(&reducer, sliver)) || reducer_step(&reducer);
    }
    reducer_release(&reducer);
}

/* The spot on the loop that sets the circle's radius: a fence's nearest, or else the farthest. */
static struct geo_offset limiting_spot(const struct loop *loop, bool is_fence,
                                       struct geo_offset centre)
{
    struct geo_offset limit = loop->corners[0];
    double best_m = -INFINITY;

    for (size_t i = 0; i < loop->count; i++) {
        struct geo_offset next = loop->corners[i + 1 < loop->count ? i + 1 : 0];
        struct geo_offset spot =
            is_fence ? plane_nearest_on_segment(centre, loop->corners[i], next) : next;
        double score_m = plane_distance_m(centre, spot) * (is_fence ? -1 : 1);
        limit = score_m > best_m ? spot : limit;
        best_m = score_m > best_m ? score_m : best_m;
    }
    return limit;
}

/* The centre starts in the middle of the loop's box. A keep-out area's centre then takes shorter
 * and shorter steps towards the farthest corner, and ends near that of the smallest circle. */
static void add_circle(struct versions *versions, const struct version_context *context,
                       struct zone zone, const struct loop *loop)
{
    const struct box box = box_round(loop->corners, loop->count, 0);
    struct geo_offset centre = plane_along(box.least, box.most, 0.5);

    for (int step = 1; !zone.is_fence && step <= CENTRE_SEARCH_STEPS; step++) {
        centre = plane_along(centre, limiting_spot(loop, false, centre), 1.0 / (step + 10));
    }
    double reach_m = plane_distance_m(centre, limiting_spot(loop, zone.is_fence, centre));
    double slack_m = SLACK_M + reach_m * context->stretch;
    const struct geo_point place = geo_rounded(plane_place(context->plane, centre));

    zone.corner_count = 1;
    zone.radius_m = zone.is_fence ? reach_m - slack_m : fmax(reach_m + slack_m, 1);
    if (!zone.is_fence || (zone.radius_m > ZONE_MARGIN_M &&
                           plane_ring_contains(loop->corners, loop->count, centre))) {
        double loss_m2 = worth_of_zone(context->worth, &zone, &centre) + margin_m2(&zone, &centre);
        add_version(versions, (struct version){ zone.radius_m, NULL, 1, loss_m2, false }, &place);
    }
}

void versions_add_simpler(struct versions *versions, const struct version_context *context,
                          const struct zone *zone, const struct loop *loop, size_t most_corners)
{
    struct zone polygon = *zone;

    polygon.radius_m = 0;
    add_polygons(versions, context, polygon, loop, most_corners);
    add_circle(versions, context, polygon, loop);
}

void versions_release(struct versions *versions)
{
    for (size_t i = 0; i < versions->count; i++) {
        free(versions->list[i].places);
    }
    free(versions->list);
}
