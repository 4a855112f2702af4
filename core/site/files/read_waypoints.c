/* Reads a site from a "QGC WPL" file, in which Mission Planner and MAVProxy save a mission or a
 * fence. */
#include <stdlib.h>
#include <string.h>

#include "core/formats/csv_rows.h"
#include "core/mavlink/values.h"
#include "core/site/files/formats.h"
#include "core/site/files/human_numbers.h"
#include "core/site/files/mission_item.h"

enum { INDEX, CURRENT, FRAME, COMMAND, PARAM1, LATITUDE = 8, LONGITUDE, Z, FIELD_COUNT = 12 };

struct reading {
    struct site *site;
    bool has_header;
    struct site_area polygon; /* the polygon that the preceding lines belong to */
    double corners_left;
};

static bool read_fields(const struct csv_row *row, double fields[FIELD_COUNT], struct error *err)
{
    char words[FIELD_COUNT][CSV_WORD_BYTES];
    size_t count = csv_split_words(row, words, FIELD_COUNT);

    for (size_t i = 0; i < count && i < FIELD_COUNT; i++) {
        if (strcasecmp(words[i], "nan") != 0 && !human_number_parse(words[i], &fields[i])) {
            return SITE_FAIL(err, row->line, "'%.40s' is not a number", words[i]);
        }
    }
    return count == FIELD_COUNT ||
           SITE_FAIL(err, row->line, "it has %zu fields, not %d", count, FIELD_COUNT);
}

static bool check_polygon_is_whole(const struct reading *reading, struct error *err)
{
    return reading->corners_left == 0 ||
           SITE_FAIL(err, reading->polygon.line,
                     "this polygon does not have the number of corners that it declares");
}

static bool add_corner(struct reading *reading, enum site_kind kind,
                       const struct mission_item *item, double corner_count, struct error *err)
{
    struct site_area *polygon = &reading->polygon;

    if (reading->corners_left == 0) {
        *polygon = (struct site_area){ .kind = kind, .line = item->line };
        reading->corners_left = corner_count;
    }
    return (kind == polygon->kind || check_polygon_is_whole(reading, err)) &&
           shape_add_corner(&polygon->shape, item->place, item->line, err) &&
           (--reading->corners_left != 0 || site_add_area(reading->site, polygon, err));
}

static bool read_item(struct reading *reading, const double fields[FIELD_COUNT], size_t line,
                      struct error *err)
{
    const struct mission_item item = {
        line, fields[COMMAND], fields[FRAME], { fields[LATITUDE], fields[LONGITUDE] }, fields[Z]
    };
    bool is_polygon = item.command == MAV_CMD_NAV_FENCE_POLYGON_VERTEX_INCLUSION ||
                      item.command == MAV_CMD_NAV_FENCE_POLYGON_VERTEX_EXCLUSION;
    bool is_circle = item.command == MAV_CMD_NAV_FENCE_CIRCLE_INCLUSION ||
                     item.command == MAV_CMD_NAV_FENCE_CIRCLE_EXCLUSION;
    enum site_kind kind = item.command == MAV_CMD_NAV_FENCE_POLYGON_VERTEX_INCLUSION ||
                                  item.command == MAV_CMD_NAV_FENCE_CIRCLE_INCLUSION
                              ? KIND_FENCE
                              : KIND_KEEP_OUT;

    if (is_polygon) {
        return add_corner(reading, kind, &item, fields[PARAM1], err);
    }
    if (!check_polygon_is_whole(reading, err)) {
        return false;
    }
    if (is_circle) {
        struct site_area circle = { .kind = kind, .radius_m = fields[PARAM1], .line = line };
        return shape_add_corner(&circle.shape, item.place, line, err) &&
               site_add_area(reading->site, &circle, err);
    }
    if (fields[INDEX] == 0 && item.command <= MAV_CMD_NAV_WAYPOINT) {
        site_skip(reading->site, line, "it is the home position");
        return true;
    }
    return mission_item_add_to_site(reading->site, &item, err);
}

static bool read_row(void *context, const struct csv_row *row, struct error *err)
{
    struct reading *reading = context;
    double fields[FIELD_COUNT] = { 0 };

    if (!reading->has_header) {
        reading->has_header = true;
        return !strstr(row->cells[0], "WPL 100") ||
               SITE_FAIL(err, row->line, "version 100 is not read; save it as QGC WPL 110");
    }
    return row->cells[0][0] == '#' ||
           (read_fields(row, fields, err) && read_item(reading, fields, row->line, err));
}

bool site_read_waypoints(const char *bytes, size_t length, struct site_reading *reading,
                         struct error *err)
{
    struct reading items = { .site = reading->site };
    bool ok = csv_read_rows(bytes, length, '\t', read_row, &items, err) &&
              check_polygon_is_whole(&items, err);

    free(items.polygon.shape.corners);
    return ok;
}
