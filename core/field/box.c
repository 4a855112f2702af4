#include "core/field/box.h"

/* Longitudes are taken relative to the first place, so that they do not jump at 180 degrees. */
struct field_box field_box_around(const struct geo_point *places, size_t count)
{
    double origin_deg = places[0].longitude_deg;
    double south = places[0].latitude_deg;
    double north = south;
    double west = 0;
    double east = 0;

    for (size_t i = 1; i < count; i++) {
        double across = remainder(places[i].longitude_deg - origin_deg, 360);
        south = fmin(south, places[i].latitude_deg);
        north = fmax(north, places[i].latitude_deg);
        west = fmin(west, across);
        east = fmax(east, across);
    }
    return (struct field_box){
        .centre = { (south + north) / 2, remainder(origin_deg + (west + east) / 2, 360) },
        .height_deg = north - south,
        .width_deg = east - west,
    };
}
