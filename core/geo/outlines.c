#include "core/geo/outlines.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

enum { RUN_EDGES = 64 };

static const double TOUCHING_M = 0.001;

static size_t count_runs(const struct outline *outline)
{
    return (outline->zone.corner_count + RUN_EDGES - 1) / RUN_EDGES;
}

static size_t end_of_run(const struct outline *outline, size_t run)
{
    return run + 1 < count_runs(outline) ? (run + 1) * RUN_EDGES : outline->zone.corner_count;
}

bool outlines_add(struct outlines *outlines, struct zone zone, const struct geo_point *places,
                  struct error *err)
{
    size_t count = zone.corner_count;

    if (outlines->count == OUTLINES_MAX || outlines->corner_count + count > OUTLINES_MAX_CORNERS) {
        return FAIL(err, ERROR_TOO_LARGE, "too_many_corners",
                    "with %s, the fence and keep-out areas have more than %d shapes or %d corners",
                    zone.label, OUTLINES_MAX, OUTLINES_MAX_CORNERS);
    }
    /* The first corner is repeated at the end, so that every edge has its two ends in a row. */
    struct outline added = { zone, memory_new(count, sizeof *places),
                             .corners = memory_new(count + 1, sizeof *added.corners) };

    outlines->plane = outlines->count == 0 ? plane_at(places[0]) : outlines->plane;
    memcpy(added.places, places, count * sizeof *places);
    for (size_t i = 0; i <= count; i++) {
        added.corners[i] = plane_project(&outlines->plane, places[i < count ? i : 0]);
    }
    added.box = box_round(added.corners, count, zone.radius_m);
    added.run_boxes = memory_new(count_runs(&added), sizeof *added.run_boxes);
    for (size_t run = 0; run < count_runs(&added); run++) {
        size_t first = run * RUN_EDGES;
        added.run_boxes[run] =
            box_round(added.corners + first, end_of_run(&added, run) - first + 1, 0);
    }
    outlines->list =
        memory_grow(outlines->list, &outlines->capacity, outlines->count + 1, sizeof added);
    outlines->list[outlines->count++] = added;
    outlines->corner_count += count;
    return true;
}

void outlines_release(struct outlines *outlines)
{
    for (size_t i = 0; i < outlines->count; i++) {
        free(outlines->list[i].places);
        free(outlines->list[i].corners);
        free(outlines->list[i].run_boxes);
    }
    free(outlines->list);
    *outlines = (struct outlines){ 0 };
}

bool outlines_fit(const struct outlines *outlines, struct zones *zones)
{
    struct error err;

    *zones = (struct zones){ 0 };
    for (size_t i = 0; i < outlines->count; i++) {
        if (!zones_add(zones, outlines->list[i].zone, outlines->list[i].places, &err)) {
            return false;
        }
    }
    return true;
}

const struct outline *outlines_first_fence(const struct outlines *outlines)
{
    for (size_t i = 0; i < outlines->count; i++) {
        if (outlines->list[i].zone.is_fence) {
            return &outlines->list[i];
        }
    }
    return NULL;
}

int64_t outlines_fingerprint(const struct outlines *outlines)
{
    crypto_generichash_state state;
    uint8_t digest[crypto_generichash_BYTES_MIN];
    int64_t fingerprint;

    crypto_generichash_init(&state, NULL, 0, sizeof digest);
    for (size_t i = 0; i < outlines->count; i++) {
        const struct zone *zone = &outlines->list[i].zone;
        const double numbers[] = { zone->is_fence, zone->radius_m, zone->top_m,
                                   (double)zone->corner_count };
        crypto_generichash_update(&state, (const uint8_t *)numbers, sizeof numbers);
        crypto_generichash_update(&state, (const uint8_t *)outlines->list[i].places,
                                  zone->corner_count * sizeof(struct geo_point));
    }
    crypto_generichash_final(&state, digest, sizeof digest);
    memcpy(&fingerprint, digest, sizeof fingerprint);
    return fingerprint;
}

/* Counts the turns that the edge makes round the spot, so a track that laps itself has an inside
 * too. */
static bool encloses(const struct outline *outline, struct geo_offset spot)
{
    const struct geo_offset far_east = { spot.north_m, INFINITY };
    int winding = 0;

    if (outline->zone.radius_m > 0) {
        return plane_distance_m(spot, outline->corners[0]) < outline->zone.radius_m;
    }
    for (size_t run = 0; run < count_runs(outline); run++) {
        size_t first = run * RUN_EDGES;
        if (box_may_meet(&outline->run_boxes[run], spot, far_east)) {
            for (size_t i = first; i < end_of_run(outline, run); i++) {
                winding += plane_edge_winding(outline->corners[i], outline->corners[i + 1], spot);
            }
        }
    }
    return winding != 0;
}

static bool is_forbidden_by(const struct outline *outline, struct geo_offset spot)
{
    return encloses(outline, spot) != outline->zone.is_fence;
}

static bool comes_within(const struct outline *outline, struct geo_offset a, struct geo_offset b,
                         double distance_m)
{
    const struct box reach = box_round((struct geo_offset[]){ a, b }, 2, distance_m);
    const struct geo_offset *corners = outline->corners;
    double radius_m = outline->zone.radius_m;

    if (!boxes_meet(&reach, &outline->box)) {
        return false;
    }
    if (radius_m > 0) {
        return plane_distance_to_segment_m(corners[0], a, b) < radius_m + distance_m &&
               fmax(plane_distance_m(corners[0], a), plane_distance_m(corners[0], b)) >
                   radius_m - distance_m;
    }
    for (size_t run = 0; run < count_runs(outline); run++) {
        size_t end = boxes_meet(&reach, &outline->run_boxes[run]) ? end_of_run(outline, run) : 0;
        for (size_t i = run * RUN_EDGES; i < end; i++) {
            if (box_may_meet(&reach, corners[i], corners[i + 1]) &&
                plane_gap_m(a, b, corners[i], corners[i + 1]) < distance_m) {
                return true;
            }
        }
    }
    return false;
}

bool outlines_leave_room(const struct outlines *outlines, struct geo_point place, double height_m,
                         double margin_m)
{
    struct geo_offset spot = plane_project(&outlines->plane, place);
    const struct box reach = box_round(&spot, 1, margin_m);

    for (size_t i = 0; i < outlines->count; i++) {
        const struct outline *outline = &outlines->list[i];
        if ((outline->zone.is_fence || boxes_meet(&reach, &outline->box)) &&
            zone_reaches(&outline->zone, height_m) &&
            (is_forbidden_by(outline, spot) || comes_within(outline, spot, spot, margin_m))) {
            return false;
        }
    }
    return true;
}

bool outlines_clear_line(const struct outlines *outlines, struct geo_point from,
                         struct geo_point to, double height_m, double margin_m)
{
    struct geo_offset a = plane_project(&outlines->plane, from);
    struct geo_offset b = plane_project(&outlines->plane, to);

    for (size_t i = 0; i < outlines->count; i++) {
        if (zone_reaches(&outlines->list[i].zone, height_m) &&
            comes_within(&outlines->list[i], a, b, margin_m)) {
            return false;
        }
    }
    return true;
}

bool outline_covers(const struct outline *outline, const struct outline *keep_out)
{
    const struct geo_offset *corners = keep_out->corners;
    struct geo_offset on_the_edge = plane_moved(outline->corners[0], 0, outline->zone.radius_m);

    if ((!outline->zone.is_fence && !boxes_meet(&outline->box, &keep_out->box)) ||
        outline->zone.top_m < keep_out->zone.top_m || !is_forbidden_by(outline, corners[0]) ||
        encloses(keep_out, on_the_edge)) {
        return false;
    }
    for (size_t i = 0; i < keep_out->zone.corner_count; i++) {
        if (comes_within(outline, corners[i], corners[i + 1],
                         keep_out->zone.radius_m + TOUCHING_M)) {
            return false;
        }
    }
    return true;
}
