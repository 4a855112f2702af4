/* Writes a site as GeoJSON, KML or CSV. site_read reads each format back without loss. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/base/json.h"
#include "core/formats/csv_cells.h"
#include "core/formats/xml.h"
#include "core/site/files/formats.h"

/* A point, a pad or an area. A point, a pad or a circle is at `place`, and has no shape. */
struct part {
    enum site_kind kind;
    int64_t id;
    const char *name;
    struct geo_point place;
    const struct shape *shape;
    double height_m;
    double radius_m;
    double top_m;
    double height_above_ground_m;
};

typedef void part_writer(const struct part *part, bool is_first, struct buffer *output);

static void write_parts(const struct site *site, part_writer *write, struct buffer *output)
{
    size_t count = 0;

    for (const struct site_area *area = site->areas; area < site->areas + site->area_count;
         area++) {
        write(&(struct part){ area->kind, area->id, area->name, area->shape.corners[0],
                              area->radius_m ? NULL : &area->shape, 0, area->radius_m,
                              .top_m = area->top_m },
              count++ == 0, output);
    }
    for (const struct site_point *pad = site->pads; pad < site->pads + site->pad_count; pad++) {
        write(&(struct part){ KIND_PAD, pad->id, "Pad", .place = pad->place }, count++ == 0,
              output);
    }
    for (size_t i = 0; i < site->point_count; i++) {
        const struct site_point *point = &site->points[i];
        write(&(struct part){ KIND_POINT, point->id, point->name, point->place,
                              .height_m = point->height_m,
                              .height_above_ground_m = point->height_above_ground_m },
              count++ == 0, output);
    }
}

static void append_pair(struct buffer *output, const char *before, struct geo_point place,
                        const char *after)
{
    buffer_append_format(output, "%s%.15g,%.15g%s", before, place.longitude_deg, place.latitude_deg,
                         after);
}

static void write_feature(const struct part *part, bool is_first, struct buffer *output)
{
    json_t *properties = json_pack(
        "{s:s, s:I, s:s*, s:o*, s:o*, s:o*, s:o*}", SITE_KIND_KEY, site_kind_name(part->kind), "id",
        (json_int_t)part->id, "name", part->name, "height", json_real_unless_zero(part->height_m),
        "heightAboveGround", json_real_unless_zero(part->height_above_ground_m), "radius",
        json_real_unless_zero(part->radius_m), "top", json_real_unless_zero(part->top_m));

    buffer_append_format(output, "%s\n{\"type\":\"Feature\",\"properties\":", is_first ? "" : ",");
    json_append_text(output, properties);
    json_decref(properties);
    if (!part->shape) {
        append_pair(output, ",\"geometry\":{\"type\":\"Point\",\"coordinates\":[", part->place,
                    "]}}");
        return;
    }
    const struct shape wound = shape_wound(part->shape);

    buffer_append_text(output, ",\"geometry\":{\"type\":\"Polygon\",\"coordinates\":[");
    FOR_EACH_RING (ring, &wound) {
        buffer_append_text(output, ring.corners == wound.corners ? "[" : ",[");
        for (size_t i = 0; i < ring.count; i++) {
            append_pair(output, "[", ring.corners[i], "],");
        }
        append_pair(output, "[", ring.corners[0], "]]");
    }
    buffer_append_text(output, "]}}");
    free(wound.corners);
}

void site_write_geojson(const struct site *site, struct buffer *output)
{
    buffer_append_text(output, "{\"type\":\"FeatureCollection\",");
    if (site->has_elevation) {
        buffer_append_format(output, "\"" SITE_ELEVATION_KEY "\":%.15g,", site->elevation_m);
    }
    buffer_append_text(output, "\"features\":[");
    write_parts(site, write_feature, output);
    buffer_append_text(output, "\n]}\n");
}

/* A GIS reads a plain Data field as text, so the placemarks' fields are declared with their types.
 */
#define KML_SCHEMA                                                                                 \
    "<Schema name=\"site\" id=\"site\">"                                                           \
    "<SimpleField name=\"" SITE_KIND_KEY "\" type=\"string\"/>"                                    \
    "<SimpleField name=\"id\" type=\"double\"/>"                                                   \
    "<SimpleField name=\"height\" type=\"double\"/>"                                               \
    "<SimpleField name=\"heightAboveGround\" type=\"double\"/>"                                    \
    "<SimpleField name=\"radius\" type=\"double\"/>"                                               \
    "<SimpleField name=\"top\" type=\"double\"/></Schema>\n"

static void append_field(struct buffer *output, const char *key, double value)
{
    if (value) {
        buffer_append_format(output, "<SimpleData name=\"%s\">%.16g</SimpleData>", key, value);
    }
}

static void append_kml_polygon(struct buffer *output, const struct shape *shape)
{
    buffer_append_text(output, "<Polygon>");
    FOR_EACH_RING (ring, shape) {
        const char *side = ring.corners == shape->corners ? "outer" : "inner";
        buffer_append_format(output, "<%sBoundaryIs><LinearRing><coordinates>", side);
        for (size_t i = 0; i <= ring.count; i++) {
            append_pair(output, i ? " " : "", ring.corners[i < ring.count ? i : 0], "");
        }
        buffer_append_format(output, "</coordinates></LinearRing></%sBoundaryIs>", side);
    }
    buffer_append_text(output, "</Polygon>");
}

static void write_placemark(const struct part *part, bool is_first, struct buffer *output)
{
    (void)is_first;
    buffer_append_text(output, "<Placemark><name>");
    xml_append_text(output, part->name ? part->name : "");
    buffer_append_format(output,
                         "</name><ExtendedData><SchemaData schemaUrl=\"#site\">"
                         "<SimpleData name=\"" SITE_KIND_KEY "\">%s</SimpleData>",
                         site_kind_name(part->kind));
    append_field(output, "id", (double)part->id);
    append_field(output, "height", part->height_m);
    append_field(output, "heightAboveGround", part->height_above_ground_m);
    append_field(output, "radius", part->radius_m);
    append_field(output, "top", part->top_m);
    buffer_append_text(output, "</SchemaData></ExtendedData>");
    if (part->shape) {
        append_kml_polygon(output, part->shape);
    } else {
        append_pair(output, "<Point><coordinates>", part->place, "</coordinates></Point>");
    }
    buffer_append_text(output, "</Placemark>\n");
}

void site_write_kml(const struct site *site, struct buffer *output)
{
    buffer_append_text(output, XML_DECLARATION
                       "<kml xmlns=\"http://www.opengis.net/kml/2.2\"><Document>\n");
    if (site->has_elevation) {
        buffer_append_format(output,
                             "<ExtendedData><Data name=\"" SITE_ELEVATION_KEY
                             "\"><value>%.16g</value></Data></ExtendedData>\n",
                             site->elevation_m);
    }
    buffer_append_text(output, KML_SCHEMA);
    write_parts(site, write_placemark, output);
    buffer_append_text(output, "</Document></kml>\n");
}

static void append_cell(struct buffer *output, double value)
{
    buffer_append_text(output, ",");
    if (value) {
        buffer_append_format(output, "%.15g", value);
    }
}

static void write_row(const struct part *part, struct geo_point place, int ring,
                      struct buffer *output)
{
    buffer_append_format(output, "%" PRId64 ",", part->id);
    csv_append_text(output, part->name ? part->name : "");
    buffer_append_format(output, ",%.15g,%.15g", place.latitude_deg, place.longitude_deg);
    append_cell(output, part->height_m);
    buffer_append_format(output, ",%s", site_kind_name(part->kind));
    append_cell(output, part->radius_m);
    append_cell(output, part->top_m);
    append_cell(output, ring);
    append_cell(output, part->height_above_ground_m);
    buffer_append_text(output, CSV_END_OF_ROW);
}

static void write_rows(const struct part *part, bool is_first, struct buffer *output)
{
    int ring_number = 0;

    (void)is_first;
    if (!part->shape) {
        write_row(part, part->place, 0, output);
        return;
    }
    FOR_EACH_RING (ring, part->shape) {
        for (size_t i = 0; i < ring.count; i++) {
            write_row(part, ring.corners[i], ring_number, output);
        }
        ring_number++;
    }
}

void site_write_csv(const struct site *site, struct buffer *output)
{
    buffer_append_text(output, "id,name,latitude,longitude,height," SITE_KIND_KEY
                               ",radius,top,ring,heightAboveGround" CSV_END_OF_ROW);
    if (site->has_elevation) {
        buffer_append_format(output, ",,,,%.15g," SITE_ELEVATION_KEY ",,,," CSV_END_OF_ROW,
                             site->elevation_m);
    }
    write_parts(site, write_rows, output);
}
