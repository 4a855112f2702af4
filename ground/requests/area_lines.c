#include "ground/requests/area_lines.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "core/flight/space.h"
#include "core/site/rows.h"

enum { MAX_LINES = 10000, LONGEST_JOIN_SPACINGS = 3 };

/* The zones are probed at least this far apart, so a line may come this much nearer than a probe.
 */
static const double PROBE_M = 1;

/* Lines keep this much more than the margin, so that the checks of the items never disagree. */
static const double SLACK_M = 2;

static const double SHORTEST_LINE_M = 2;

/* A part of a row that is inside the area and clear of the zones. */
struct stretch {
    size_t row;
    double north_m;
    double west_m;
    double east_m;
    bool is_used;
};

struct layout {
    const struct area_sweep *sweep;
    struct rows rows;
    struct stretch *stretches; /* By row, and then from west to east. */
    size_t count;
    size_t capacity;
    bool has_forbidden_part;
};

static double bearing_of_longest_edge_deg(const struct site_area *area)
{
    const struct ring ring = shape_ring_at(&area->shape, area->shape.corners);
    struct geo_offset longest = { 0, 1e-6 }; /* The lines over a circle run east. */

    for (size_t i = 0; i < ring.count; i++) {
        struct geo_offset edge = geo_between(ring.corners[i], ring.corners[(i + 1) % ring.count]);
        if (hypot(edge.north_m, edge.east_m) > hypot(longest.north_m, longest.east_m)) {
            longest = edge;
        }
    }
    return geo_degrees(atan2(longest.east_m, longest.north_m));
}

/* How far a vehicle could move from the spot before it is too near a zone. Negative if it is. */
static double clearance_m(const struct layout *layout, struct geo_offset spot)
{
    const struct area_sweep *sweep = layout->sweep;

    return zones_edge_distance_m(sweep->zones, rows_place(&layout->rows, spot), sweep->height_m) -
           ZONE_MARGIN_M - SPACE_MARGIN_M - sweep->radius_m - SLACK_M;
}

static void add_stretch(struct layout *layout, struct stretch stretch)
{
    if (stretch.east_m - stretch.west_m >= SHORTEST_LINE_M) {
        layout->stretches = memory_grow(layout->stretches, &layout->capacity, layout->count + 1,
                                        sizeof *layout->stretches);
        layout->stretches[layout->count++] = stretch;
    }
}

/* Each step is as long as the distance to the nearest margin, so no step jumps over a zone. */
static void add_clear_parts(struct layout *layout, struct stretch whole)
{
    struct stretch part = whole;
    double east_m = whole.west_m;

    part.west_m = part.east_m = NAN;
    for (bool is_last = false; !is_last;) {
        double room_m = clearance_m(layout, (struct geo_offset){ whole.north_m, east_m });
        if (room_m >= 0) {
            part.west_m = fmin(part.west_m, east_m);
            part.east_m = fmin(east_m + room_m, whole.east_m);
        } else {
            add_stretch(layout, part);
            part.west_m = part.east_m = NAN;
            layout->has_forbidden_part = true;
        }
        is_last = east_m >= whole.east_m;
        east_m = fmin(east_m + fmax(fabs(room_m), PROBE_M), whole.east_m);
    }
    add_stretch(layout, part);
}

/* The rows are centred, and no place is more than half a spacing beyond the outer rows. */
static bool find_stretches(struct layout *layout, struct error *why)
{
    struct rows *rows = &layout->rows;
    double spacing_m = layout->sweep->spacing_m;
    double row_count = fmax(ceil((rows->most.north_m - rows->least.north_m) / spacing_m - 0.01), 1);
    double south_m = (rows->least.north_m + rows->most.north_m - (row_count - 1) * spacing_m) / 2;
    bool ok = row_count <= MAX_LINES;

    for (size_t row = 0; ok && row < (size_t)row_count; row++) {
        double north_m = south_m + (double)row * spacing_m;
        size_t count = rows_find_crossings(rows, north_m);
        for (size_t i = 0; i + 1 < count; i += 2) {
            add_clear_parts(layout, (struct stretch){ row, north_m, rows->crossings[i],
                                                      .east_m = rows->crossings[i + 1] });
        }
        ok = layout->count <= MAX_LINES;
    }
    return ok || FAIL(why, ERROR_TOO_LARGE, "too_large", "needs more than %d lines, %g m apart",
                      MAX_LINES, spacing_m);
}

static struct geo_offset end_of(const struct stretch *stretch, bool is_east)
{
    return (struct geo_offset){ stretch->north_m, is_east ? stretch->east_m : stretch->west_m };
}

static bool can_join(const struct layout *layout, struct geo_offset from, struct geo_offset to)
{
    double length_m = plane_distance_m(from, to);
    double bearing_rad = plane_bearing_rad(from, to);

    if (length_m > LONGEST_JOIN_SPACINGS * layout->sweep->spacing_m) {
        return false;
    }
    for (double along_m = 0; along_m < length_m;) {
        double room_m = clearance_m(layout, plane_moved(from, bearing_rad, along_m));
        if (room_m < -PROBE_M / 2) {
            return false;
        }
        along_m += fmax(room_m, PROBE_M);
    }
    return true;
}

/* The unused stretch of the next row that lies alongside, and whose end on that side is nearest. */
static struct stretch *find_next(const struct layout *layout, struct stretch *last, bool is_east)
{
    struct stretch *next = NULL;
    double nearest_m = INFINITY;

    for (struct stretch *other = last + 1;
         other < layout->stretches + layout->count && other->row <= last->row + 1; other++) {
        double apart_m = plane_distance_m(end_of(last, is_east), end_of(other, is_east));
        if (other->row > last->row && !other->is_used && other->west_m < last->east_m &&
            other->east_m > last->west_m && apart_m < nearest_m) {
            next = other;
            nearest_m = apart_m;
        }
    }
    return next;
}

/* Goes back and forth from this stretch for as long as the next row has a neighbour. One arm of a
 * concave area is thus finished before the next arm is begun. */
static void follow_from(const struct layout *layout, struct stretch *stretch,
                        struct area_lines *lines)
{
    bool follows_on = false;

    for (bool goes_east = true; stretch; goes_east = !goes_east) {
        struct geo_offset end = end_of(stretch, goes_east);

        stretch->is_used = true;
        lines->items =
            memory_grow(lines->items, &lines->capacity, lines->count + 1, sizeof *lines->items);
        lines->items[lines->count++] =
            (struct area_line){ rows_place(&layout->rows, end_of(stretch, !goes_east)),
                                rows_place(&layout->rows, end), follows_on };
        stretch = find_next(layout, stretch, goes_east);
        follows_on = stretch && can_join(layout, end, end_of(stretch, goes_east));
    }
}

bool area_lines_lay(const struct site_area *area, const struct area_sweep *sweep,
                    struct area_lines *lines, struct error *why)
{
    struct layout layout = { sweep,
                             .rows = rows_across(area, bearing_of_longest_edge_deg(area) - 90) };
    bool ok = find_stretches(&layout, why) &&
              (layout.count > 0 ||
               FAIL(why, ERROR_INVALID, "unreachable_point", "%s",
                    layout.has_forbidden_part ? "lies outside the fence or in a keep-out area"
                                              : "is too small to fly a line over"));

    for (size_t i = 0; ok && i < layout.count; i++) {
        if (!layout.stretches[i].is_used) {
            follow_from(&layout, &layout.stretches[i], lines);
        }
    }
    free(layout.stretches);
    rows_release(&layout.rows);
    return ok;
}
