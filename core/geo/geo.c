#include "core/geo/geo.h"

#include <math.h>

static const double EQUATORIAL_RADIUS_M = 6378137;
static const double ECCENTRICITY_SQUARED = 6.69437999014e-3;

double geo_radians(double degrees)
{
    return degrees * M_PI / 180;
}

double geo_degrees(double radians)
{
    return radians * 180 / M_PI;
}

bool geo_is_valid(struct geo_point point)
{
    return fabs(point.latitude_deg) <= 90 && fabs(point.longitude_deg) <= 180;
}

struct geo_offset geo_degree_at(double latitude_deg)
{
    double latitude = geo_radians(latitude_deg);
    double flattening = 1 - ECCENTRICITY_SQUARED * sin(latitude) * sin(latitude);
    double normal_radius_m = EQUATORIAL_RADIUS_M / sqrt(flattening);

    return (struct geo_offset){
        .north_m = geo_radians(normal_radius_m * (1 - ECCENTRICITY_SQUARED) / flattening),
        .east_m = geo_radians(normal_radius_m * cos(latitude)),
    };
}

struct geo_offset geo_between(struct geo_point from, struct geo_point to)
{
    struct geo_offset degree = geo_degree_at((from.latitude_deg + to.latitude_deg) / 2);

    return (struct geo_offset){
        .north_m = (to.latitude_deg - from.latitude_deg) * degree.north_m,
        .east_m = remainder(to.longitude_deg - from.longitude_deg, 360) * degree.east_m,
    };
}

struct geo_point geo_moved(struct geo_point from, struct geo_offset by)
{
    double halfway_deg =
        from.latitude_deg + by.north_m / geo_degree_at(from.latitude_deg).north_m / 2;
    struct geo_offset degree = geo_degree_at(halfway_deg);

    return (struct geo_point){
        .latitude_deg = from.latitude_deg + by.north_m / degree.north_m,
        .longitude_deg = remainder(from.longitude_deg + by.east_m / degree.east_m, 360),
    };
}

double geo_distance_m(struct geo_point from, struct geo_point to)
{
    struct geo_offset offset = geo_between(from, to);

    return hypot(offset.north_m, offset.east_m);
}

double geo_path_length_m(const struct geo_point *places, size_t count)
{
    double length_m = 0;

    for (size_t i = 1; i < count; i++) {
        length_m += geo_distance_m(places[i - 1], places[i]);
    }
    return length_m;
}

bool geo_is_same(struct geo_point a, struct geo_point b)
{
    return a.latitude_deg == b.latitude_deg && a.longitude_deg == b.longitude_deg;
}

bool geo_is_fix(struct geo_point point)
{
    return geo_is_valid(point) && (point.latitude_deg != 0 || point.longitude_deg != 0);
}

struct geo_point geo_rounded(struct geo_point point)
{
    return (struct geo_point){ round(point.latitude_deg * 1e7) / 1e7,
                               round(point.longitude_deg * 1e7) / 1e7 };
}
