/* Latitudes, longitudes and distances on a site. The calculations use a tangent plane to the WGS 84
 * ellipsoid, which is accurate to centimetres over the few kilometres that a multicopter flies. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

struct geo_point {
    double latitude_deg;
    double longitude_deg;
};

/* An unknown position. Every distance from it is NAN. */
#define GEO_NOWHERE ((struct geo_point){ NAN, NAN })

struct geo_offset {
    double north_m;
    double east_m;
};

double geo_radians(double degrees);
double geo_degrees(double radians);

bool geo_is_valid(struct geo_point point);
bool geo_is_same(struct geo_point a, struct geo_point b);

/* Whether the point is valid and is not 0, 0, which a GPS receiver reports when it has no fix. */
bool geo_is_fix(struct geo_point point);

/* The lengths in metres of one degree of latitude and one degree of longitude. */
struct geo_offset geo_degree_at(double latitude_deg);

struct geo_offset geo_between(struct geo_point from, struct geo_point to);
struct geo_point geo_moved(struct geo_point from, struct geo_offset by);
double geo_distance_m(struct geo_point from, struct geo_point to);
double geo_path_length_m(const struct geo_point *places, size_t count);

/* Rounded to seven decimals, about a centimetre, as the radio and MAVLink send it. */
struct geo_point geo_rounded(struct geo_point point);
