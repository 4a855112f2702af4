/* Places on a site. A tangent plane to the WGS 84 ellipsoid is exact to centimetres over the few
 * kilometres that a multicopter flies. */
#pragma once

#include <math.h>
#include <stdbool.h>

struct geo_point {
    double latitude_deg;
    double longitude_deg;
};

/* No fix; every distance from it is NAN. */
#define GEO_NOWHERE ((struct geo_point){ NAN, NAN })

struct geo_offset {
    double north_m;
    double east_m;
};

double geo_radians(double degrees);
double geo_degrees(double radians);

bool geo_is_valid(struct geo_point point);
bool geo_is_same(struct geo_point a, struct geo_point b);

/* A receiver without a fix reports 0, 0. */
bool geo_is_fix(struct geo_point point);

/* The length of one degree northward and of one eastward. */
struct geo_offset geo_degree_at(double latitude_deg);

struct geo_offset geo_between(struct geo_point from, struct geo_point to);
struct geo_point geo_moved(struct geo_point from, struct geo_offset by);
double geo_distance_m(struct geo_point from, struct geo_point to);
