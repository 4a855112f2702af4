#include "core/site/reading/boundary.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

/* The search for loops takes the square of this many steps. */
enum { MOST_CORNERS = 10000 };

static const double LEAST_STEP_M = 2;
static const double BACK_AT_START_M = 10;

/* The loops that are left out may have this share of the area in all. */
static const double LOOP_SHARE = 0.02;

/* Each spot is a place, projected. */
struct track {
    struct geo_point *places;
    struct geo_offset *spots;
    size_t count;
};

double boundary_gap_share(const struct shape *path)
{
    struct ring ring = shape_ring_at(path, path->corners);

    return geo_distance_m(ring.corners[0], ring.corners[ring.count - 1]) /
           geo_path_length_m(ring.corners, ring.count);
}

static void drop_short_steps(struct track *track)
{
    size_t kept = 1;

    for (size_t i = 1; i < track->count; i++) {
        if (plane_distance_m(track->spots[kept - 1], track->spots[i]) >= LEAST_STEP_M) {
            track->places[kept] = track->places[i];
            track->spots[kept++] = track->spots[i];
        }
    }
    track->count = kept;
}

/* Ends the track where it first comes back to its start, once it has been as far away as it goes.
 * The second lap of a track can go a little further than the first. */
static void drop_overshoot(struct track *track)
{
    const struct geo_offset *spots = track->spots;
    double furthest_m = 0;
    size_t i = 0;

    for (size_t j = 0; j < track->count; j++) {
        furthest_m = fmax(furthest_m, plane_distance_m(spots[0], spots[j]));
    }
    while (i < track->count && plane_distance_m(spots[0], spots[i]) < 0.8 * furthest_m) {
        i++;
    }
    for (double near_m = fmin(BACK_AT_START_M, furthest_m / 10); i < track->count; i++) {
        if (plane_distance_m(spots[0], spots[i]) < near_m) {
            track->count = i + (plane_distance_m(spots[0], spots[i]) >= LEAST_STEP_M);
        }
    }
}

static bool cross(struct geo_offset a, struct geo_offset b, struct geo_offset c,
                  struct geo_offset d)
{
    return fmax(a.east_m, b.east_m) >= fmin(c.east_m, d.east_m) &&
           fmax(c.east_m, d.east_m) >= fmin(a.east_m, b.east_m) &&
           plane_turn(a, b, c) * plane_turn(a, b, d) < 0 &&
           plane_turn(c, d, a) * plane_turn(c, d, b) < 0;
}

static void drop(struct track *track, size_t first, size_t end)
{
    memmove(&track->places[first], &track->places[end],
            (track->count - end) * sizeof *track->places);
    memmove(&track->spots[first], &track->spots[end], (track->count - end) * sizeof *track->spots);
    track->count -= end - first;
}

/* Two edges that cross part the ring into two loops, and the smaller is dropped. Returns the area
 * that was dropped. */
static double drop_loops(struct track *track)
{
    const struct geo_offset *spots = track->spots;
    double dropped_m2 = 0;

    for (size_t i = 0; i < track->count; i++) {
        for (size_t j = i + 2; j < track->count; j++) {
            if (!cross(spots[i], spots[i + 1], spots[j], spots[(j + 1) % track->count])) {
                continue;
            }
            double inner_m2 = plane_ring_area_m2(&spots[i + 1], j - i);
            double outer_m2 = plane_ring_area_m2(spots, track->count) - inner_m2;
            dropped_m2 += fmin(fabs(inner_m2), fabs(outer_m2));
            if (fabs(inner_m2) <= fabs(outer_m2)) {
                drop(track, i + 1, j + 1);
            } else {
                drop(track, j + 1, track->count);
                drop(track, 0, i + 1);
                i = 0;
            }
            j = i + 1;
        }
    }
    return dropped_m2;
}

/* The edge that replaces a loop can cross an earlier edge, so a few passes may be needed. */
static bool untangle(struct track *track)
{
    enum { MOST_PASSES = 5 };
    double dropped_m2 = 0;
    size_t count_before = 0;

    for (int pass = 0; pass < MOST_PASSES && track->count != count_before; pass++) {
        count_before = track->count;
        dropped_m2 += drop_loops(track);
    }
    return track->count >= 3 && 2 * track->count > count_before &&
           dropped_m2 < LOOP_SHARE * fabs(plane_ring_area_m2(track->spots, track->count));
}

bool boundary_tidy(struct shape *path, struct error *err)
{
    struct track track = { path->corners, .count = shape_ring_at(path, path->corners).count };
    const struct plane plane = plane_at(track.places[0]);

    track.spots = memory_new(track.count, sizeof *track.spots);
    for (size_t i = 0; i < track.count; i++) {
        track.spots[i] = plane_project(&plane, track.places[i]);
    }
    drop_short_steps(&track);
    drop_overshoot(&track);

    bool ok =
        (track.count <= MOST_CORNERS || FAIL(err, ERROR_TOO_LARGE, "too_many_areas",
                                             "the path has more than %d corners", MOST_CORNERS)) &&
        (untangle(&track) ||
         SITE_FAIL(err, 0, "the path does not go once round an area, without crossing itself"));
    path->count = track.count;
    shape_end_ring(path);
    free(track.spots);
    return ok;
}
