/* The edge's crossings cut the plane into faces. A walk that keeps a face on its left, and turns
 * left at every crossing, goes round that face. The corners are first shaken a little, so that the
 * edges either cross cleanly or miss each other. */
#include "core/geo/simplify/untangle.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/random.h"

enum { MAX_CROSSINGS = 100000 };

/* A polygon with fewer corners was drawn, not walked. */
enum { TRACK_CORNERS = 16 };

/* A face is more than jitter if it is this wide, and has this share of the largest face's area. */
static const double JITTER_M = 10;
static const double JITTER_SHARE = 0.05;

/* A loop that comes to one crossing twice would touch itself, so the crossings are cut off. */
static const double CHAMFER_M = 0.02;

#define NO_CROSSING SIZE_MAX

/* A corner, or one edge's part in a crossing. The stops are in the order of the edge. */
struct stop {
    size_t edge;
    double share;
    size_t crossing;
    struct geo_offset spot;
    size_t twin;       /* the same crossing on the other edge */
    bool is_walked[2]; /* from here backwards, and forwards */
};

struct tangle {
    struct geo_offset *corners; /* and the first again */
    size_t corner_count;
    struct stop *stops;
    size_t count;
    size_t capacity;
};

struct face {
    size_t stop; /* a walk round the face starts here */
    bool is_forwards;
    double area_m2; /* negative for the face that lies round the whole edge */
};

static void add_stop(struct tangle *tangle, size_t edge, double share, size_t crossing)
{
    tangle->stops =
        memory_grow(tangle->stops, &tangle->capacity, tangle->count + 1, sizeof *tangle->stops);
    tangle->stops[tangle->count++] =
        (struct stop){ edge, share, crossing,
                       .spot =
                           plane_along(tangle->corners[edge], tangle->corners[edge + 1], share) };
}

static void add_any_crossing(struct tangle *tangle, size_t first, size_t second)
{
    const struct geo_offset *a = tangle->corners + first;
    const struct geo_offset *b = tangle->corners + second;
    size_t crossing = (tangle->count - tangle->corner_count) / 2;

    if ((first + 1) % tangle->corner_count != second &&
        (second + 1) % tangle->corner_count != first &&
        plane_turn(a[0], a[1], b[0]) * plane_turn(a[0], a[1], b[1]) < 0 &&
        plane_turn(b[0], b[1], a[0]) * plane_turn(b[0], b[1], a[1]) < 0) {
        add_stop(tangle, first, plane_meeting_share(a[0], a[1], b[0], b[1]), crossing);
        add_stop(tangle, second, plane_meeting_share(b[0], b[1], a[0], a[1]), crossing);
    }
}

static int compare_stops(const void *first, const void *second)
{
    const struct stop *a = first;
    const struct stop *b = second;

    if (a->edge != b->edge) {
        return a->edge < b->edge ? -1 : 1;
    }
    return (a->share > b->share) - (a->share < b->share);
}

static void pair_stops(struct tangle *tangle)
{
    size_t *first_stops = memory_new(tangle->count, sizeof *first_stops);

    for (size_t i = 0; i < tangle->count; i++) {
        struct stop *stop = &tangle->stops[i];
        if (stop->crossing != NO_CROSSING && first_stops[stop->crossing] == 0) {
            first_stops[stop->crossing] = i;
        } else if (stop->crossing != NO_CROSSING) {
            stop->twin = first_stops[stop->crossing];
            tangle->stops[stop->twin].twin = i;
        }
    }
    free(first_stops);
}

/* Returns false if there are too many crossings. */
static bool find_stops(struct tangle *tangle)
{
    for (size_t i = 0; i < tangle->corner_count; i++) {
        add_stop(tangle, i, 0, NO_CROSSING);
    }
    for (size_t i = 0; i < tangle->corner_count; i++) {
        const struct box box = box_round(tangle->corners + i, 2, 0);
        for (size_t j = 0; j < i; j++) {
            if (box_may_meet(&box, tangle->corners[j], tangle->corners[j + 1])) {
                add_any_crossing(tangle, i, j);
            }
        }
        if (tangle->count > tangle->corner_count + 2 * (size_t)MAX_CROSSINGS) {
            return false;
        }
    }
    qsort(tangle->stops, tangle->count, sizeof *tangle->stops, compare_stops);
    pair_stops(tangle);
    return true;
}

static size_t stop_after(const struct tangle *tangle, size_t stop, bool is_forwards)
{
    if (is_forwards) {
        return stop + 1 < tangle->count ? stop + 1 : 0;
    }
    return (stop > 0 ? stop : tangle->count) - 1;
}

static void add_corner(struct loop *loop, struct geo_offset corner)
{
    loop->corners = memory_grow(loop->corners, &loop->capacity, loop->count + 1, sizeof corner);
    loop->corners[loop->count++] = corner;
}

static void add_chamfer(struct loop *loop, struct geo_offset crossing, struct geo_offset towards)
{
    double share = fmin(CHAMFER_M / plane_distance_m(crossing, towards), 1.0 / 3);

    add_corner(loop, plane_along(crossing, towards, share));
}

static void walk(struct tangle *tangle, const struct face *face, struct loop *loop)
{
    size_t at = face->stop;
    bool is_forwards = face->is_forwards;

    loop->count = 0;
    do {
        const struct stop *from = &tangle->stops[at];
        tangle->stops[at].is_walked[is_forwards] = true;
        at = stop_after(tangle, at, is_forwards);

        const struct stop *to = &tangle->stops[at];
        if (to->crossing == NO_CROSSING) {
            add_corner(loop, to->spot);
            continue;
        }
        const struct geo_offset *edge = tangle->corners + to->edge;
        at = to->twin;
        is_forwards ^=
            plane_turn(edge[0], edge[1], tangle->corners[tangle->stops[at].edge + 1]) > 0;
        add_chamfer(loop, to->spot, from->spot);
        add_chamfer(loop, to->spot, tangle->stops[stop_after(tangle, at, is_forwards)].spot);
    } while (at != face->stop || is_forwards != face->is_forwards);
}

/* Returns the faces, which the caller frees. */
static struct face *list_faces(struct tangle *tangle, struct loop *loop, size_t *count)
{
    struct face *faces = memory_new(2 * tangle->count, sizeof *faces);

    *count = 0;
    for (size_t i = 0; i < 2 * tangle->count; i++) {
        struct face face = { i / 2, i % 2, 0 };
        if (!tangle->stops[face.stop].is_walked[face.is_forwards]) {
            walk(tangle, &face, loop);
            face.area_m2 = -plane_ring_area_m2(loop->corners, loop->count);
            faces[(*count)++] = face;
        }
    }
    return faces;
}

static int compare_areas(const void *first, const void *second)
{
    double a = ((const struct face *)first)->area_m2;
    double b = ((const struct face *)second)->area_m2;

    return (a < b) - (a > b);
}

/* How often the whole edge turns round the face that the loop bounds. */
static int winding_of(const struct tangle *tangle, const struct loop *loop, double *length_m)
{
    struct geo_offset inside = { 0 };
    double longest_m = 0;
    int winding = 0;

    *length_m = 0;
    for (size_t i = 0; i < loop->count; i++) {
        struct geo_offset a = loop->corners[i];
        struct geo_offset b = loop->corners[(i + 1) % loop->count];
        *length_m += plane_distance_m(a, b);
        if (plane_distance_m(a, b) > longest_m) {
            longest_m = plane_distance_m(a, b);
            inside = plane_moved(plane_along(a, b, 0.5), plane_bearing_rad(a, b) - M_PI_2, 1e-8);
        }
    }
    for (size_t i = 0; i < tangle->corner_count; i++) {
        winding += plane_edge_winding(tangle->corners[i], tangle->corners[i + 1], inside);
    }
    return winding;
}

/* Finds the inner face that is worth the most, or NULL if there is none. Returns false if two large
 * faces disagree about the way round, as those of a bow tie do. `faces` has the largest first. */
static bool find_best_face(struct tangle *tangle, const struct face *faces,
                           const struct worth *worth, struct loop *loop, const struct face **best)
{
    double smallest_m2 = 0.5;
    double least_loss_m2 = INFINITY;
    int main_winding = 0;

    *best = NULL;
    for (const struct face *face = faces; face->area_m2 > smallest_m2; face++) {
        double length_m;
        walk(tangle, face, loop);

        int winding = winding_of(tangle, loop, &length_m);
        bool is_jitter =
            tangle->corner_count >= TRACK_CORNERS && 4 * face->area_m2 / length_m < JITTER_M;
        if (winding != 0 && main_winding == 0) {
            main_winding = winding;
            smallest_m2 = fmax(smallest_m2, JITTER_SHARE * face->area_m2);
        }
        if (winding != 0 && winding != main_winding && !is_jitter) {
            return false;
        }
        const struct zone fence = { true, .top_m = INFINITY, .corner_count = loop->count };
        double loss_m2 = winding != 0 && winding == main_winding
                             ? worth_of_zone(worth, &fence, loop->corners)
                             : INFINITY;
        if (loss_m2 < least_loss_m2) {
            least_loss_m2 = loss_m2;
            *best = face;
        }
    }
    return true;
}

static bool refuse_as_crossed(const struct zone *zone, struct error *err)
{
    return FAIL(err, ERROR_INVALID, "bad_area",
                "the edge of %s crosses or touches itself; give its corners in order", zone->label);
}

static bool walk_chosen_face(struct tangle *tangle, const struct zone *zone,
                             const struct worth *worth, struct loop *loop, struct error *err)
{
    size_t count;
    struct face *faces = list_faces(tangle, loop, &count);
    const struct face *best;

    qsort(faces, count, sizeof *faces, compare_areas);

    bool ok = (find_best_face(tangle, faces, worth, loop, &best) || refuse_as_crossed(zone, err)) &&
              (best || !zone->is_fence ||
               FAIL(err, ERROR_INVALID, "bad_area", "%s encloses nothing", zone->label));
    if (ok) {
        walk(tangle, zone->is_fence ? best : &faces[count - 1], loop);
    }
    free(faces);
    return ok;
}

bool untangle(const struct outline *outline, const struct worth *worth, struct loop *loop,
              struct error *err)
{
    size_t count = outline->zone.corner_count;
    struct tangle tangle = { memory_new(count + 1, sizeof *tangle.corners), .corner_count = count,
                             .stops = memory_new(count, sizeof *tangle.stops), .capacity = count };
    struct random random = random_seeded(1);

    for (size_t i = 0; i < count; i++) {
        double bearing_rad = 2 * M_PI * random_fraction(&random);
        tangle.corners[i] = plane_moved(outline->corners[i], bearing_rad, UNTANGLE_ERROR_M);
    }
    tangle.corners[count] = tangle.corners[0];

    bool ok = (find_stops(&tangle) || refuse_as_crossed(&outline->zone, err)) &&
              walk_chosen_face(&tangle, &outline->zone, worth, loop, err);
    free(tangle.corners);
    free(tangle.stops);
    return ok;
}
