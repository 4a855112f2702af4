#include "fcgi/history/export/export.h"

#include "fcgi/http/reply.h"

bool export_sample_written(struct export *export)
{
    export->sample_count++;
    /* The /last routes read their samples inside one open query, which must not wait for a slow
     * client. */
    return export->selection->last_only || reply_flush(export->request);
}

static bool load_fixed_sensors(struct db *fleet, void *sensors, struct error *err)
{
    return fixed_sensors_load(fleet, sensors, err);
}

bool export_load_fixed_sensors(struct export *export, struct error *err)
{
    return !selection_has_kind(export->selection, STREAM_SENSOR) ||
           worker_read_fleet_at_once(export->request->worker, load_fixed_sensors,
                                     &export->fixed_sensors, err);
}

static bool has_position_key(const struct token *payload)
{
    FOR_EACH_KEY (key, payload) {
        if (token_is(key, "position")) {
            return true;
        }
    }
    return false;
}

const struct token *export_parse(struct export *export, const struct sample *sample)
{
    const struct token *payload = sample_parse(sample, &export->payload);
    const struct sensor_place *fixed =
        sample->stream.kind == STREAM_SENSOR
            ? fixed_sensors_find(&export->fixed_sensors, &sample->stream)
            : NULL;
    const struct sensor_place place =
        fixed ? sensor_place_at(fixed, sample->key.time_ms) : SENSOR_NOT_FIXED;

    if (!payload || !geo_is_valid(place.point) || has_position_key(payload)) {
        return payload;
    }
    json_t *position =
        json_pack("{s:f, s:f, s:o*}", "latitude", place.point.latitude_deg, "longitude",
                  place.point.longitude_deg, "height", json_real_unless_nan(place.height_m));
    buffer_append_text(&export->payload.members, ",\"position\":");
    json_append_text(&export->payload.members, position);
    json_decref(position);
    return payload_parse_members(&export->payload);
}
