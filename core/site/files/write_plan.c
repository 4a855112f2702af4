/* Writes a site as a QGroundControl .plan: its points as waypoints, and its fence and keep-out
 * areas as the geofence. The format has no room for names, ids, tops, plain areas or a second pad.
 */
#include "core/config/fleet_defaults.h"
#include "core/mavlink/values.h"
#include "core/site/files/formats.h"

enum { FRAME_TERRAIN = 10 };

/* QGroundControl's own numbers for what an altitude is measured from. */
enum { MODE_MIXED = 0, MODE_RELATIVE = 1, MODE_ABSOLUTE = 2, MODE_TERRAIN_FRAME = 4 };

struct altitude {
    double metres;
    int frame;
    int mode;
};

/* A waypoint must have an altitude. Over terrain, home need not be at the datum, and a fixed height
 * above home may lie inside a hill. */
static struct altitude altitude_of(const struct site *site, const struct site_point *point)
{
    double given_m = point->height_m + point->height_above_ground_m;
    double height_m = given_m ? given_m : FLEET_LOWEST_HEIGHT_M;

    if (site->has_terrain && point->height_m) {
        return (struct altitude){ site->elevation_m + height_m, MAV_FRAME_GLOBAL, MODE_ABSOLUTE };
    }
    return site->has_terrain || point->height_above_ground_m
               ? (struct altitude){ height_m, FRAME_TERRAIN, MODE_TERRAIN_FRAME }
               : (struct altitude){ height_m, MAV_FRAME_GLOBAL_RELATIVE_ALT, MODE_RELATIVE };
}

static void write_waypoint(const struct site *site, size_t index, struct buffer *output)
{
    const struct site_point *point = &site->points[index];
    struct altitude altitude = altitude_of(site, point);

    buffer_append_format(
        output,
        "%s\n{\"type\":\"SimpleItem\",\"doJumpId\":%zu,\"command\":%d,\"frame\":%d,"
        "\"params\":[0,0,0,null,%.15g,%.15g,%.15g],\"autoContinue\":true,"
        "\"Altitude\":%.15g,\"AltitudeMode\":%d,\"AMSLAltAboveTerrain\":null}",
        index ? "," : "", index + 1, MAV_CMD_NAV_WAYPOINT, altitude.frame,
        point->place.latitude_deg, point->place.longitude_deg, altitude.metres, altitude.metres,
        altitude.mode);
}

static struct geo_point home_of(const struct site *site)
{
    if (site->pad_count > 0) {
        return site->pads[0].place;
    }
    if (site->point_count > 0) {
        return site->points[0].place;
    }
    return site->area_count > 0 ? site->areas[0].shape.corners[0] : (struct geo_point){ 0 };
}

static void write_mission(const struct site *site, struct buffer *output)
{
    struct geo_point home = home_of(site);

    buffer_append_format(output,
                         "\"mission\":{\"version\":2,\"firmwareType\":%d,\"vehicleType\":%d,"
                         "\"cruiseSpeed\":15,\"hoverSpeed\":5,\"globalPlanAltitudeMode\":%d,"
                         "\"plannedHomePosition\":[%.15g,%.15g,%.15g],\"items\":[",
                         MAV_AUTOPILOT_ARDUPILOTMEGA, MAV_TYPE_QUADROTOR, MODE_MIXED,
                         home.latitude_deg, home.longitude_deg, site->elevation_m);
    for (size_t i = 0; i < site->point_count; i++) {
        write_waypoint(site, i, output);
    }
    buffer_append_text(output, "\n]},\n");
}

static void append_place(struct buffer *output, const char *before, struct geo_point place)
{
    buffer_append_format(output, "%s[%.15g,%.15g]", before, place.latitude_deg,
                         place.longitude_deg);
}

/* The format wants a polygon's corners clockwise. */
static void write_shape(const struct site_area *area, struct ring ring, struct buffer *output)
{
    bool is_fence = area->kind == KIND_FENCE && ring.corners == area->shape.corners;
    bool is_reversed = !ring_is_clockwise(ring);

    buffer_append_format(output, "\n{\"version\":1,\"inclusion\":%s,", is_fence ? "true" : "false");
    if (area->radius_m) {
        append_place(output, "\"circle\":{\"center\":", ring.corners[0]);
        buffer_append_format(output, ",\"radius\":%.15g}}", area->radius_m);
        return;
    }
    append_place(output, "\"polygon\":[", ring.corners[0]);
    for (size_t i = 1; i < ring.count; i++) {
        append_place(output, ",", ring.corners[is_reversed ? ring.count - i : i]);
    }
    buffer_append_text(output, "]}");
}

/* A hole in a fence is written as a keep-out area. A hole in a keep-out area is forbidden anyway.
 */
static void write_shapes(const struct site *site, bool wants_circles, struct buffer *output)
{
    const char *separator = "";

    for (size_t i = 0; i < site->area_count; i++) {
        const struct site_area *area = &site->areas[i];
        if (area->kind < KIND_FENCE || (area->radius_m > 0) != wants_circles) {
            continue;
        }
        FOR_EACH_RING (ring, &area->shape) {
            if (area->kind == KIND_FENCE || ring.corners == area->shape.corners) {
                buffer_append_text(output, separator);
                write_shape(area, ring, output);
                separator = ",";
            }
        }
    }
}

void site_write_plan(const struct site *site, struct buffer *output)
{
    buffer_append_text(output,
                       "{\"fileType\":\"Plan\",\"version\":1,\"groundStation\":\"Bandada\",\n");
    write_mission(site, output);
    buffer_append_text(output, "\"geoFence\":{\"version\":2,\"polygons\":[");
    write_shapes(site, false, output);
    buffer_append_text(output, "\n],\"circles\":[");
    write_shapes(site, true, output);
    buffer_append_text(output, "\n]},\n\"rallyPoints\":{\"version\":2,\"points\":[]}}\n");
}
