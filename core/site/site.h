/* A site, or the part of one that a file or a request describes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/geo/zones.h"

enum { SITE_MAX_POINTS = 100000, SITE_MAX_AREAS = 10000, SITE_MAX_CORNERS = 100000 };
enum { SITE_MAX_FILE_BYTES = 32 << 20, SITE_MAX_NAME_BYTES = 200, SITE_MAX_PADS = 63 };
enum { SITE_MAX_HEIGHT_M = 10000, SITE_MAX_RADIUS_M = 50000, SITE_LOWEST_ELEVATION_M = -500 };

/* Points further apart than this are suspect. */
enum { SITE_WIDEST_M = 200000 };

enum site_kind { KIND_UNSAID, KIND_POINT, KIND_PAD, KIND_AREA, KIND_FENCE, KIND_KEEP_OUT };

/* What is not given is 0 or NULL. A pad is one of these too, whose id is its vehicle's. */
struct site_point {
    int64_t id;
    char *name;
    struct geo_point place;
    double height_m;
    size_t line;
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
    double radius_m; /* of a circle, whose one corner is its centre */
    double top_m;
    size_t line;
};

/* What a reader has left out, or wants to be known. */
struct site_remark {
    size_t line; /* 0 if it is of no one line */
    char *text;
};

struct site_remarks {
    struct site_remark *items;
    size_t count;
    size_t capacity;
};

/* Zeroed, it is empty. */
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
    double elevation_m; /* of its datum, above sea level */
    struct site_remarks skips;
    struct site_remarks notes;
};

/* "keep-out", and so on; and back, to KIND_UNSAID for any other word. */
const char *site_kind_name(enum site_kind kind);
enum site_kind site_kind_named(const char *name);

/* The kind of area that a user's word names; KIND_UNSAID for NULL. */
bool site_parse_area_kind(const char *word, enum site_kind *kind, struct error *err);

/* These check what they are given, and copy the name. An area's shape is taken over. */
bool site_add_point(struct site *site, const struct site_point *point, struct error *err);
bool site_add_pad(struct site *site, const struct site_point *pad, struct error *err);
bool site_add_area(struct site *site, struct site_area *area, struct error *err);
bool site_set_elevation(struct site *site, double elevation_m, size_t line, struct error *err);
void site_free(struct site *site);

/* Only the first thousand are kept, and a note only once. */
void site_skip(struct site *site, size_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void site_note(struct site *site, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A "bad_site" error that begins with the line, unless that is 0. */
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

/* The ring that begins there; its corners are NULL at the end of the shape. */
struct ring shape_ring_at(const struct shape *shape, const struct geo_point *start);

#define FOR_EACH_RING(ring, shape)                                                                 \
    for (struct ring(ring) = shape_ring_at((shape), (shape)->corners); (ring).corners;             \
         (ring) = shape_ring_at((shape), (ring).corners + (ring).count + 1))

/* Of its fences and keep-out areas. A hole in a fence is kept out of, and so is one in a keep-out
 * area. */
bool site_zones(const struct site *site, struct zones *zones, struct error *err);
