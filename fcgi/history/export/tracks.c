#include "fcgi/history/export/tracks.h"

struct map {
    struct export *export;
    const struct map_format *format;
    int64_t feature_count;
    struct track track;
    struct geo_point last_place;
    struct buffer first_corner; /* held back until we know whether a second follows */
};

void map_append_coordinates(struct buffer *output, const struct fix *fix)
{
    const struct token *parts[] = { fix->longitude, fix->latitude, fix->altitude };

    for (size_t i = 0; i < 3 && parts[i]; i++) {
        buffer_append_text(output, i ? "," : "");
        buffer_append(output, parts[i]->text, parts[i]->length);
    }
}

static bool read_fix(struct map *map, const struct sample *sample, struct fix *fix,
                     struct geo_point *place)
{
    const struct token *payload = sample_parse(sample, &map->export->payload);
    const struct token *position = token_member(payload, "position");
    const struct token *altitude = token_member(position, "altitude");

    *fix = (struct fix){ sample, payload, token_member(position, "latitude"),
                         token_member(position, "longitude"),
                         altitude && altitude->kind == TOKEN_NUMBER ? altitude : NULL };
    return payload_place(payload, place);
}

static bool take_reading(void *context, const struct sample *sample)
{
    struct map *map = context;
    struct fix fix;
    struct geo_point place;

    if (read_fix(map, sample, &fix, &place)) {
        map->format->write_spot(map->export->output, &fix, map->feature_count++ == 0);
    }
    return export_flow(map->export);
}

static void open_track(struct map *map)
{
    map->format->open_track(map->export->output, &map->track, map->feature_count++ == 0);
    buffer_append_text(map->export->output, map->first_corner.data);
}

static void end_track(struct map *map)
{
    if (map->track.count == 1) {
        open_track(map);
    }
    if (map->track.count > 0) {
        map->format->close_track(map->export->output, &map->track);
    }
    map->track = (struct track){ 0 };
}

static void extend_track(struct map *map, const struct fix *fix, struct geo_point place)
{
    struct track *track = &map->track;

    if (track->count++ == 0) {
        track->stream = fix->sample->stream;
        track->start_ms = fix->sample->key.time_ms;
        track->has_altitude = fix->altitude;
        map->first_corner.length = 0;
        map->format->write_corner(&map->first_corner, fix);
    } else {
        if (track->count == 2) {
            open_track(map);
        }
        track->distance_m += geo_distance_m(map->last_place, place);
        buffer_append_text(map->export->output, map->format->between_corners);
        map->format->write_corner(map->export->output, fix);
    }
    track->end_ms = fix->sample->key.time_ms;
    map->last_place = place;
}

static bool take_telemetry(void *context, const struct sample *sample)
{
    struct map *map = context;
    struct fix fix;
    struct geo_point place;

    if (sample->stream.task_id != map->track.stream.task_id) {
        end_track(map);
    }
    if (read_fix(map, sample, &fix, &place)) {
        extend_track(map, &fix, place);
    }
    return export_flow(map->export);
}

/* Spots come first, as GPX demands. */
bool map_export(struct export *export, const struct map_format *format, struct error *err)
{
    struct map map = { .export = export, .format = format };

    buffer_append_text(export->output, format->opening);
    bool ok = selection_walk(export->selection, STREAM_SENSOR, false,
                             (struct sample_sink){ take_reading, &map }, err) &&
              selection_walk(export->selection, STREAM_DRONE, true,
                             (struct sample_sink){ take_telemetry, &map }, err);
    end_track(&map);
    buffer_append_text(export->output, format->closing);
    buffer_free(&map.first_corner);
    return ok;
}
