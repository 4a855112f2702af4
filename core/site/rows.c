#include "core/site/rows.h"

#include <stdlib.h>

#include "core/base/memory.h"

static struct geo_offset rotated(struct geo_offset spot, double degrees)
{
    const struct geo_offset origin = { 0 };

    return plane_moved(origin, plane_bearing_rad(origin, spot) + geo_radians(degrees),
                       plane_distance_m(origin, spot));
}

static void find_bounds(struct rows *rows)
{
    const struct shape *shape = &rows->area->shape;
    double radius_m = rows->area->radius_m;

    rows->least = (struct geo_offset){ -radius_m, -radius_m };
    rows->most = (struct geo_offset){ radius_m, radius_m };
    for (size_t i = 0; i < shape->count; i++) {
        struct geo_offset corner =
            rotated(plane_project(&rows->plane, shape->corners[i]), -rows->bearing_deg);
        rows->corners[i] = corner;
        rows->least = (struct geo_offset){ fmin(rows->least.north_m, corner.north_m),
                                           fmin(rows->least.east_m, corner.east_m) };
        rows->most = (struct geo_offset){ fmax(rows->most.north_m, corner.north_m),
                                          fmax(rows->most.east_m, corner.east_m) };
    }
}

struct rows rows_across(const struct site_area *area, double bearing_deg)
{
    struct rows rows = {
        .area = area,
        .bearing_deg = bearing_deg,
        .plane = plane_at(area->shape.corners[0]),
        .corners = memory_new(area->shape.count, sizeof *rows.corners),
        .crossings = memory_new(area->shape.count, sizeof *rows.crossings),
    };

    find_bounds(&rows);
    return rows;
}

void rows_release(struct rows *rows)
{
    free(rows->crossings);
    free(rows->corners);
}

static int compare_reals(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

size_t rows_find_crossings(struct rows *rows, double north_m)
{
    double *crossings = rows->crossings;
    const struct site_area *area = rows->area;
    size_t count = 0;

    if (area->radius_m) {
        crossings[1] = sqrt(area->radius_m * area->radius_m - north_m * north_m);
        crossings[0] = -crossings[1];
        return 2;
    }
    FOR_EACH_RING (ring, &area->shape) {
        const struct geo_offset *corners = rows->corners + (ring.corners - area->shape.corners);
        struct geo_offset a = corners[ring.count - 1];
        for (size_t i = 0; i < ring.count; a = corners[i++]) {
            struct geo_offset b = corners[i];
            if ((a.north_m > north_m) != (b.north_m > north_m)) {
                crossings[count++] = a.east_m + (b.east_m - a.east_m) * (north_m - a.north_m) /
                                                    (b.north_m - a.north_m);
            }
        }
    }
    qsort(crossings, count, sizeof *crossings, compare_reals);
    return count;
}

struct geo_point rows_place(const struct rows *rows, struct geo_offset spot)
{
    return geo_rounded(plane_place(&rows->plane, rotated(spot, rows->bearing_deg)));
}
