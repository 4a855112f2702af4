/* Writes samples as GeoJSON (RFC 7946). */
#include <inttypes.h>

#include "fcgi/history/export/tracks.h"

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

static void write_marker(struct buffer *output, const struct fix *fix, bool is_first_feature)
{
    open_feature(output, "Point", is_first_feature);
    write_vertex(output, fix);
    buffer_append_text(output, "},\"properties\":");
    sample_append_json(fix->sample, output);
    buffer_append_text(output, "}");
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
