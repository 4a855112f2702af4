#include "fcgi/history/export/tracks.h"

struct track_writer {
    struct export *export;
    const struct tracks_format *format;
    int64_t feature_count;
    struct track track;
    struct geo_point last_place;
    struct buffer first_vertex; /* held back until we know whether a second follows */
};

void tracks_append_coordinates(struct buffer *output, const struct fix *fix)
{
    const struct token *parts[] = { fix->longitude, fix->latitude, fix->altitude };

    for (size_t i = 0; i < 3 && parts[i]; i++) {
        buffer_append_text(output, i ? "," : "");
        buffer_append(output, parts[i]->text, parts[i]->length);
    }
}

static bool read_fix(struct track_writer *writer, const struct sample *sample, struct fix *fix,
                     struct geo_point *place)
{
    const struct token *payload = export_parse(writer->export, sample);
    const struct token *position = token_member(payload, "position");
    const struct token *altitude = token_member(position, "altitude");

    *fix = (struct fix){ sample, payload, token_member(position, "latitude"),
                         token_member(position, "longitude"),
                         altitude && altitude->kind == TOKEN_NUMBER ? altitude : NULL };
    return payload_place(payload, place);
}

static bool take_reading(void *context, const struct sample *sample)
{
    struct track_writer *writer = context;
    struct fix fix;
    struct geo_point place;

    if (read_fix(writer, sample, &fix, &place)) {
        writer->format->write_marker(writer->export->output, &fix, writer->feature_count++ == 0);
    }
    return export_sample_written(writer->export);
}

static void open_track(struct track_writer *writer)
{
    writer->format->open_track(writer->export->output, &writer->track,
                               writer->feature_count++ == 0);
    buffer_append_text(writer->export->output, writer->first_vertex.data);
}

static void end_track(struct track_writer *writer)
{
    if (writer->track.count == 1) {
        open_track(writer);
    }
    if (writer->track.count > 0) {
        writer->format->close_track(writer->export->output, &writer->track);
    }
    writer->track = (struct track){ 0 };
}

static void extend_track(struct track_writer *writer, const struct fix *fix, struct geo_point place)
{
    struct track *track = &writer->track;

    if (track->count++ == 0) {
        track->stream = fix->sample->stream;
        track->start_ms = fix->sample->key.time_ms;
        track->has_altitude = fix->altitude;
        writer->first_vertex.length = 0;
        writer->format->write_vertex(&writer->first_vertex, fix);
    } else {
        if (track->count == 2) {
            open_track(writer);
        }
        track->distance_m += geo_distance_m(writer->last_place, place);
        buffer_append_text(writer->export->output, writer->format->between_vertices);
        writer->format->write_vertex(writer->export->output, fix);
    }
    track->end_ms = fix->sample->key.time_ms;
    writer->last_place = place;
}

static bool take_telemetry(void *context, const struct sample *sample)
{
    struct track_writer *writer = context;
    struct fix fix;
    struct geo_point place;

    if (sample->stream.task_id != writer->track.stream.task_id) {
        end_track(writer);
    }
    if (read_fix(writer, sample, &fix, &place)) {
        extend_track(writer, &fix, place);
    }
    return export_sample_written(writer->export);
}

/* Markers are written before tracks, because GPX requires that order. */
bool tracks_export(struct export *export, const struct tracks_format *format, struct error *err)
{
    struct track_writer writer = { .export = export, .format = format };

    buffer_append_text(export->output, format->opening);
    bool ok = export_load_fixed_sensors(export, err) &&
              selection_walk(export->selection, STREAM_SENSOR, false,
                             (struct sample_sink){ take_reading, &writer }, err) &&
              selection_walk(export->selection, STREAM_DRONE, true,
                             (struct sample_sink){ take_telemetry, &writer }, err);
    end_track(&writer);
    buffer_append_text(export->output, format->closing);
    buffer_free(&writer.first_vertex);
    return ok;
}
