#include "sql/field/reading_area.h"

#include "core/field/box.h"

/* Clouds take some minutes to come this far, so a reading from upwind is still of use. */
static const double MARGIN_M = 10000;

struct reading_area reading_area_around(const struct geo_point *places, size_t count)
{
    if (count == 0) {
        return (struct reading_area){ 0 };
    }
    struct field_box box = field_box_around(places, count);
    struct geo_offset degree = geo_degree_at(box.centre.latitude_deg);

    return (struct reading_area){
        .is_bounded = true,
        .centre = box.centre,
        .half_height_deg = box.height_deg / 2 + MARGIN_M / degree.north_m,
        .half_width_deg = box.width_deg / 2 + MARGIN_M / degree.east_m,
    };
}

bool reading_area_contains(const struct reading_area *area, struct geo_point place)
{
    return !area->is_bounded ||
           (fabs(place.latitude_deg - area->centre.latitude_deg) <= area->half_height_deg &&
            fabs(remainder(place.longitude_deg - area->centre.longitude_deg, 360)) <=
                area->half_width_deg);
}
