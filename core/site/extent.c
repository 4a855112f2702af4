#include "core/site/extent.h"

#include "core/geo/box.h"
#include "core/geo/plane.h"

/* A fence counts only if the rectangle stays as small as this. */
enum { WIDEST_WITH_FENCE_M = 4000 };

struct bounds {
    bool is_set;
    struct plane plane;
    struct box box;
};

static void include(struct bounds *bounds, struct geo_point place, double radius_m)
{
    if (!bounds->is_set) {
        *bounds = (struct bounds){ true, .plane = plane_at(place) };
    }
    struct geo_offset spot = plane_project(&bounds->plane, place);
    const struct box circle = box_round(&spot, 1, radius_m);
    bounds->box = box_with(box_with(bounds->box, circle.least), circle.most);
}

static void include_areas(struct bounds *bounds, const struct site *site, enum site_kind kind)
{
    for (const struct site_area *area = site->areas; area < site->areas + site->area_count;
         area++) {
        for (size_t i = 0; area->kind == kind && i < area->shape.count; i++) {
            if (geo_is_valid(area->shape.corners[i])) {
                include(bounds, area->shape.corners[i], area->radius_m);
            }
        }
    }
}

struct extent extent_of_site(const struct site *site, double margin_m)
{
    struct bounds work = { 0 };

    for (size_t i = 0; i < site->point_count; i++) {
        include(&work, site->points[i].place, 0);
    }
    for (size_t i = 0; i < site->pad_count; i++) {
        include(&work, site->pads[i].place, 0);
    }
    include_areas(&work, site, KIND_AREA);

    struct bounds all = work;
    include_areas(&all, site, KIND_FENCE);
    struct geo_offset size = plane_between(all.box.least, all.box.most);
    if (work.is_set && fmax(size.north_m, size.east_m) > WIDEST_WITH_FENCE_M) {
        all = work;
    }
    if (!all.is_set) {
        return (struct extent){ GEO_NOWHERE, GEO_NOWHERE };
    }
    const struct box box =
        box_round((struct geo_offset[]){ all.box.least, all.box.most }, 2, margin_m);
    return (struct extent){ plane_place(&all.plane, box.least), plane_place(&all.plane, box.most) };
}

bool extent_contains(const struct extent *extent, struct geo_point place)
{
    return place.latitude_deg >= extent->south_west.latitude_deg &&
           place.latitude_deg <= extent->north_east.latitude_deg &&
           remainder(place.longitude_deg - extent->south_west.longitude_deg, 360) >= 0 &&
           remainder(place.longitude_deg - extent->north_east.longitude_deg, 360) <= 0;
}
