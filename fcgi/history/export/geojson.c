/* Writes samples as GeoJSON (RFC 7946). */
#include <inttypes.h>
#include <string.h>

#include "fcgi/history/export/tracks.h"

enum { MAX_VALUE_COLUMNS = 32 };

static void open_feature(struct buffer *output, const char *geometry, bool is_first)
{
    buffer_append_format(output,
                         "%s\n{\"type\":\"Feature\",\"geometry\":{\"type\":\"%s\",\"coordinates\":",
                         is_first ? "" : ",", geometry);
}

static void write_vertex(struct buffer *output, const struct fix *fix)
{
    buffer_append_text(output, "[");
    tracks_append_coordinates(output, fix);
    buffer_append_text(output, "]");
}

static bool is_same_text(const struct token *a, const struct token *b)
{
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

/* A GIS cannot use a list, so each magnitude's first value is also a property, "value.MAGNITUDE".
 */
static void write_value_columns(struct buffer *output, const struct token *values)
{
    const struct token *written[MAX_VALUE_COLUMNS];
    size_t count = 0;

    FOR_EACH_ITEM (item, values) {
        const struct token *magnitude = token_member(item, "magnitude");
        const struct token *value = token_member(item, "value");
        bool is_wanted = count < MAX_VALUE_COLUMNS && magnitude && magnitude->kind == TOKEN_TEXT &&
                         value && value->kind == TOKEN_NUMBER;
        for (size_t i = 0; is_wanted && i < count; i++) {
            is_wanted = !is_same_text(written[i], magnitude);
        }
        if (is_wanted) {
            written[count++] = magnitude;
            buffer_append_format(output, ",\"value.%.*s:%.*s", (int)magnitude->length - 1,
                                 magnitude->text + 1, (int)value->length, value->text);
        }
    }
}

static void write_marker(struct buffer *output, const struct fix *fix, bool is_first_feature)
{
    const struct token *values = token_member(fix->payload, "values");

    open_feature(output, "Point", is_first_feature);
    write_vertex(output, fix);
    buffer_append_text(output, "},\"properties\":");
    sample_append_json(fix->sample, output);
    output->length--; /* reopens the sample's object */
    if (values && values->kind == TOKEN_LIST) {
        write_value_columns(output, values);
    }
    buffer_append_text(output, "}}");
}

static void open_track(struct buffer *output, const struct track *track, bool is_first_feature)
{
    open_feature(output, track->count > 1 ? "LineString" : "Point", is_first_feature);
    buffer_append_text(output, track->count > 1 ? "[" : "");
}

static void close_track(struct buffer *output, const struct track *track)
{
    buffer_append_format(
        output,
        "%s},\"properties\":{\"missionId\":%" PRId64 ",\"taskId\":%" PRId64 ",\"droneId\":%" PRId64
        ",\"start\":%" PRId64 ",\"end\":%" PRId64 ",\"distance\":%.1f}}",
        track->count > 1 ? "]" : "", track->stream.mission_id, track->stream.task_id,
        track->stream.source_id, track->start_ms, track->end_ms, track->distance_m);
}

bool export_geojson(struct export *export, struct error *err)
{
    static const struct tracks_format format = {
        .opening = "{\"type\":\"FeatureCollection\",\"features\":[",
        .write_marker = write_marker,
        .write_vertex = write_vertex,
        .between_vertices = ",",
        .open_track = open_track,
        .close_track = close_track,
        .closing = "]}\n",
    };

    return tracks_export(export, &format, err);
}
