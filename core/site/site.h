/* The model of a site: its points, pads and areas. It also holds the part of a site that one file
 * or request describes. A site owns its names and shapes; site_free releases them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/geo/zones.h"

enum { SITE_MAX_POINTS = 100000, SITE_MAX_AREAS = 10000, SITE_MAX_CORNERS = 100000 };
enum { SITE_MAX_FILE_BYTES = 32 << 20, SITE_MAX_NAME_BYTES = 200, SITE_MAX_PADS = 63 };
enum { SITE_MAX_HEIGHT_M = 10000, SITE_MAX_RADIUS_M = 50000, SITE_LOWEST_ELEVATION_M = -500 };

/* Points that are further apart than this are probably a mistake. */
enum { SITE_WIDEST_M = 200000 };

enum site_kind { KIND_UNSPECIFIED, KIND_POINT, KIND_PAD, KIND_AREA, KIND_FENCE, KIND_KEEP_OUT };

/* A field that was not given is 0 or NULL. A pad uses this struct too, with its vehicle's id. */
struct site_point {
    int64_t id;
    char *name;
    struct geo_point place;
    double height_m; /* above the datum; a point has this or height_above_ground_m, not both */
    size_t line;
    double height_above_ground_m;
};

/* An outer ring and then its holes, each followed by GEO_NOWHERE. */
struct shape {
    struct geo_point *corners;
    size_t count;
    size_t capacity;
};

struct site_area {
    int64_t id;
    char *name;
    enum site_kind kind;
    struct shape shape;
    double radius_m; /* 0 for a polygon; a circle's only corner is its centre */
    double top_m;
    size_t line;
};

/* A message for the user about a file: something that was skipped, or a note. */
struct site_remark {
    size_t line; /* 0 if the remark is not about one line */
    char *text;
};

struct site_remarks {
    struct site_remark *items;
    size_t count;
    size_t capacity;
};

/* A zeroed site is empty. */
struct site {
    struct site_point *points;
    size_t point_count;
    size_t point_capacity;
    struct site_area *areas;
    size_t area_count;
    size_t area_capacity;
    size_t corner_count;
    struct site_point pads[SITE_MAX_PADS];
    size_t pad_count;
    bool has_elevation;
    double elevation_m; /* the height of the site's datum above sea level */
    bool has_terrain;   /* only a stored site can have an elevation model */
    struct site_remarks skips;
    struct site_remarks notes;
};

/* These convert between a kind and its name, such as "keep-out". An unknown name gives
 * KIND_UNSPECIFIED. */
const char *site_kind_name(enum site_kind kind);
enum site_kind site_kind_named(const char *name);

/* Parses the kind of area that a user has named. NULL gives KIND_UNSPECIFIED. */
bool site_parse_area_kind(const char *word, enum site_kind *kind, struct error *err);

/* These validate their input and copy the name. site_add_area takes ownership of the area's shape,
 * even if it fails. */
bool site_add_point(struct site *site, const struct site_point *point, struct error *err);
bool site_add_pad(struct site *site, const struct site_point *pad, struct error *err);
bool site_add_area(struct site *site, struct site_area *area, struct error *err);
bool site_set_elevation(struct site *site, double elevation_m, size_t line, struct error *err);
void site_free(struct site *site);

/* These record remarks. Only the first thousand of each kind are kept, and repeated notes are
 * dropped. */
void site_skip(struct site *site, size_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void site_note(struct site *site, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sets a "bad_site" error. The message begins with the line number, unless that is 0. */
void site_error(struct error *err, size_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define SITE_FAIL(...) (site_error(__VA_ARGS__), false)

/* A corner that repeats the one before it, or that closes the ring, is left out. */
bool shape_add_corner(struct shape *shape, struct geo_point corner, size_t line, struct error *err);
void shape_end_ring(struct shape *shape);

struct ring {
    const struct geo_point *corners;
    size_t count;
};

/* Returns the ring that begins at `start`. At the end of the shape, the ring's corners are NULL. */
struct ring shape_ring_at(const struct shape *shape, const struct geo_point *start);

#define FOR_EACH_RING(ring, shape)                                                                 \
    for (struct ring(ring) = shape_ring_at((shape), (shape)->corners); (ring).corners;             \
         (ring) = shape_ring_at((shape), (ring).corners + (ring).count + 1))

/* Reverses rings as needed, so that the outer ring runs anticlockwise and the holes clockwise, as
 * RFC 7946 asks. Each ring keeps its first corner. The caller frees the copy's corners. */
struct shape shape_wound(const struct shape *shape);
bool ring_is_clockwise(struct ring ring);

struct outlines;

/* Adds the outlines of the site's fences and keep-out areas. A hole in a fence becomes a keep-out
 * area. A hole in a keep-out area is ignored, so it is forbidden too. */
bool site_outlines(const struct site *site, struct outlines *outlines, struct error *err);
