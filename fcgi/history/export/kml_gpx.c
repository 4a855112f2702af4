/* Writes samples as KML 2.2 or GPX 1.1. */
#include <inttypes.h>
#include <string.h>

#include "core/formats/xml.h"
#include "fcgi/history/export/tracks.h"

/* The name is like "irradiance 812 W/m2, wind 3 m/s". */
static void append_reading_name(struct buffer *output, const struct fix *fix)
{
    static const char *const keys[] = { "magnitude", "value", "unit", NULL };
    const struct token *values = token_member(fix->payload, "values");
    struct buffer name = { 0 };

    FOR_EACH_ITEM (item, values) {
        buffer_append_text(&name, name.length ? "," : "");
        for (const char *const *key = keys; *key; key++) {
            if (token_member(item, *key)) {
                buffer_append_text(&name, name.length ? " " : "");
                token_append_plain(token_member(item, *key), &name);
            }
        }
    }
    buffer_append_text(output, "<name>");
    xml_append_text(output, name.data ? name.data : "");
    buffer_append_text(output, "</name>");
    buffer_free(&name);
}

static void append_track_name(struct buffer *output, const struct track *track)
{
    buffer_append_format(output,
                         "<name>Drone %" PRId64 ", task %" PRId64 ", mission %" PRId64 "</name>",
                         track->stream.source_id, track->stream.task_id, track->stream.mission_id);
}

static void open_kml_geometry(struct buffer *output, const char *name, bool has_altitude)
{
    buffer_append_format(output, "<%s>%s<coordinates>", name,
                         has_altitude ? "<altitudeMode>absolute</altitudeMode>" : "");
}

static void write_kml_marker(struct buffer *output, const struct fix *fix, bool is_first_feature)
{
    (void)is_first_feature;
    buffer_append_text(output, "<Placemark>");
    append_reading_name(output, fix);
    buffer_append_format(output, "<TimeStamp><when>%s</when></TimeStamp>",
                         time_to_text(fix->sample->key.time_ms).text);
    open_kml_geometry(output, "Point", fix->altitude);
    tracks_append_coordinates(output, fix);
    buffer_append_text(output, "</coordinates></Point></Placemark>\n");
}

static const char *kml_geometry_of(const struct track *track)
{
    return track->count > 1 ? "LineString" : "Point";
}

static void open_kml_track(struct buffer *output, const struct track *track, bool is_first_feature)
{
    (void)is_first_feature;
    buffer_append_text(output, "<Placemark>");
    append_track_name(output, track);
    open_kml_geometry(output, kml_geometry_of(track), track->has_altitude);
}

static void close_kml_track(struct buffer *output, const struct track *track)
{
    buffer_append_format(output, "</coordinates></%s></Placemark>\n", kml_geometry_of(track));
}

bool export_kml(struct export *export, struct error *err)
{
    static const struct tracks_format format = {
        .opening = XML_DECLARATION "<kml xmlns=\"http://www.opengis.net/kml/2.2\"><Document>\n",
        .write_marker = write_kml_marker,
        .write_vertex = tracks_append_coordinates,
        .between_vertices = "\n",
        .open_track = open_kml_track,
        .close_track = close_kml_track,
        .closing = "</Document></kml>\n",
    };

    return tracks_export(export, &format, err);
}

/* GPX's numbers are xsd:decimal, which has no exponent. */
static void append_decimal(struct buffer *output, const struct token *number)
{
    if (strspn(number->text, "-.0123456789") == number->length) {
        buffer_append(output, number->text, number->length);
    } else {
        buffer_append_format(output, "%.12f", token_number(number));
    }
}

static void open_gpx_point(struct buffer *output, const char *name, const struct fix *fix)
{
    buffer_append_format(output, "<%s lat=\"", name);
    append_decimal(output, fix->latitude);
    buffer_append_text(output, "\" lon=\"");
    append_decimal(output, fix->longitude);
    buffer_append_text(output, "\">");
    if (fix->altitude) {
        buffer_append_text(output, "<ele>");
        append_decimal(output, fix->altitude);
        buffer_append_text(output, "</ele>");
    }
    buffer_append_format(output, "<time>%s</time>", time_to_text(fix->sample->key.time_ms).text);
}

static void write_gpx_marker(struct buffer *output, const struct fix *fix, bool is_first_feature)
{
    (void)is_first_feature;
    open_gpx_point(output, "wpt", fix);
    append_reading_name(output, fix);
    buffer_append_text(output, "</wpt>\n");
}

static void write_gpx_vertex(struct buffer *output, const struct fix *fix)
{
    open_gpx_point(output, "trkpt", fix);
    buffer_append_text(output, "</trkpt>\n");
}

static void open_gpx_track(struct buffer *output, const struct track *track, bool is_first_feature)
{
    (void)is_first_feature;
    buffer_append_text(output, "<trk>");
    append_track_name(output, track);
    buffer_append_text(output, "<trkseg>\n");
}

static void close_gpx_track(struct buffer *output, const struct track *track)
{
    (void)track;
    buffer_append_text(output, "</trkseg></trk>\n");
}

bool export_gpx(struct export *export, struct error *err)
{
    static const struct tracks_format format = {
        .opening = XML_DECLARATION "<gpx version=\"1.1\" creator=\"Bandada\""
                                   " xmlns=\"http://www.topografix.com/GPX/1/1\">\n",
        .write_marker = write_gpx_marker,
        .write_vertex = write_gpx_vertex,
        .between_vertices = "",
        .open_track = open_gpx_track,
        .close_track = close_gpx_track,
        .closing = "</gpx>\n",
    };

    return tracks_export(export, &format, err);
}
