#include "core/geo/simplify/worth.h"

#include <stdlib.h>

#include "core/base/memory.h"

/* Not nothing, so that a shape out there still keeps its form while that costs no corner. */
static const double SHARE_OUT_OF_BOUNDS = 0.001;

void worth_add(struct worth *worth, struct anchor anchor)
{
    worth->anchors = memory_grow(worth->anchors, &worth->capacity, worth->count + 1, sizeof anchor);
    worth->anchors[worth->count++] = anchor;
}

static int compare_northings(const void *first, const void *second)
{
    double a = ((const struct anchor *)first)->spot.north_m;
    double b = ((const struct anchor *)second)->spot.north_m;

    return (a > b) - (a < b);
}

void worth_sort(struct worth *worth)
{
    if (worth->count > 0) {
        qsort(worth->anchors, worth->count, sizeof *worth->anchors, compare_northings);
    }
}

static size_t first_north_of(const struct worth *worth, double north_m)
{
    size_t low = 0;

    for (size_t high = worth->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (worth->anchors[middle].spot.north_m < north_m) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Whether the anchor is too near to one of the edges from `first` up to `end`. */
static bool is_near_edges(const struct anchor *anchor, const struct geo_offset *corners,
                          size_t count, size_t first, size_t end)
{
    const struct box room = box_round(&anchor->spot, 1, anchor->room_m);

    for (size_t i = first; i < end; i++) {
        struct geo_offset next = corners[i + 1 < count ? i + 1 : 0];
        if (box_may_meet(&room, corners[i], next) &&
            plane_distance_to_segment_m(anchor->spot, corners[i], next) < anchor->room_m) {
            return true;
        }
    }
    return false;
}

static bool is_lost(const struct anchor *anchor, const struct zone *zone,
                    const struct geo_offset *corners, size_t old_edges)
{
    size_t count = zone->corner_count;

    if (!zone_reaches(zone, anchor->height_m)) {
        return false;
    }
    if (zone->radius_m > 0) {
        double outside_m = plane_distance_m(anchor->spot, corners[0]) - zone->radius_m;
        return (zone->is_fence ? -outside_m : outside_m) < anchor->room_m;
    }
    return (plane_ring_contains(corners, count, anchor->spot) != zone->is_fence ||
            is_near_edges(anchor, corners, count, old_edges, count)) &&
           !is_near_edges(anchor, corners, count, 0, old_edges);
}

static double worth_lost(const struct worth *worth, const struct zone *zone,
                         const struct geo_offset *corners, size_t old_edges)
{
    const struct box reach =
        box_round(corners, zone->corner_count,
                  zone->is_fence ? INFINITY : zone->radius_m + WORTH_WIDEST_ROOM_M);
    double area_m2 = zone->radius_m > 0 ? M_PI * zone->radius_m * zone->radius_m
                                        : fabs(plane_ring_area_m2(corners, zone->corner_count));
    double lost_m2 = (zone->is_fence ? -area_m2 : area_m2) *
                     (boxes_meet(&reach, &worth->ground) ? 1 : SHARE_OUT_OF_BOUNDS);

    for (size_t i = first_north_of(worth, reach.least.north_m);
         i < worth->count && worth->anchors[i].spot.north_m <= reach.most.north_m; i++) {
        const struct anchor *anchor = &worth->anchors[i];
        if (box_may_meet(&reach, anchor->spot, anchor->spot) &&
            is_lost(anchor, zone, corners, old_edges)) {
            lost_m2 += anchor->worth_m2;
        }
    }
    return lost_m2;
}

double worth_of_ring(const struct worth *worth, const struct geo_offset *corners, size_t count,
                     size_t old_count, double top_m)
{
    struct zone zone; /* This is the inner loop, so the long label is not cleared. */

    zone.is_fence = false;
    zone.radius_m = 0;
    zone.top_m = top_m;
    zone.corner_count = count;
    return worth_lost(worth, &zone, corners, old_count - 1);
}

double worth_of_zone(const struct worth *worth, const struct zone *zone,
                     const struct geo_offset *corners)
{
    return worth_lost(worth, zone, corners, 0);
}
