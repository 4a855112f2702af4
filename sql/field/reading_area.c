#include "sql/field/reading_area.h"

/* Clouds take some minutes to come this far, so a reading from upwind is still of use. */
static const double MARGIN_M = 10000;

struct reading_area reading_area_around(const struct geo_point *places, size_t count)
{
    if (count == 0) {
        return (struct reading_area){ 0 };
    }
    /* Longitudes are taken from the first place's, so that a site may lie across 180 degrees. */
    double origin_deg = places[0].longitude_deg;
    double south = places[0].latitude_deg;
    double north = south;
    double west = 0;
    double east = 0;

    for (size_t i = 1; i < count; i++) {
        double longitude = remainder(places[i].longitude_deg - origin_deg, 360);
        south = fmin(south, places[i].latitude_deg);
        north = fmax(north, places[i].latitude_deg);
        west = fmin(west, longitude);
        east = fmax(east, longitude);
    }
    struct geo_offset degree = geo_degree_at((south + north) / 2);
    return (struct reading_area){
        .is_bounded = true,
        .centre = { (south + north) / 2, origin_deg + (west + east) / 2 },
        .half_height_deg = (north - south) / 2 + MARGIN_M / degree.north_m,
        .half_width_deg = (east - west) / 2 + MARGIN_M / degree.east_m,
    };
}

bool reading_area_contains(const struct reading_area *area, struct geo_point place)
{
    return !area->is_bounded ||
           (fabs(place.latitude_deg - area->centre.latitude_deg) <= area->half_height_deg &&
            fabs(remainder(place.longitude_deg - area->centre.longitude_deg, 360)) <=
                area->half_width_deg);
}
