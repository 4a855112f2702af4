/* Coordinates in a map projection, such as UTM. A reader collects all of a file's coordinates, has
 * bandada-gdal convert them at once, and then reads the file again. */
#pragma once

#include "core/base/json.h"
#include "core/site/reading/reading.h"

/* A zeroed list is empty. */
struct projected {
    struct projected_pair {
        double x;
        double y;
    } * pairs;
    size_t count;
    size_t capacity;
    size_t taken;
};

bool projected_add(struct projected *list, double x, double y, struct error *err);

/* Converts from the user's `crs` to degrees. */
bool projected_convert(struct projected *list, struct site_reading *reading, struct error *err);

/* Gives the converted places in the order in which they were added. */
bool projected_take(struct projected *list, size_t line, struct geo_point *place,
                    struct error *err);

void projected_free(struct projected *list);

/* Sets the error "crs_needed", which says how to name the projection. */
void projected_ask(struct error *err, size_t line, const char *cause);
#define PROJECTED_FAIL(...) (projected_ask(__VA_ARGS__), false)

/* Fails as "crs_needed" if the numbers are far too large for degrees. */
bool projected_check_degrees(struct geo_point place, size_t line, struct error *err);

/* Adds the notes in a reply of bandada-gdal to the site's. */
void projected_take_notes(const json_t *reply, struct site *site);
