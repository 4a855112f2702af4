/* Reads a ground station's MAVLink telemetry log (.tlog). */
#include <endian.h>
#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/formats/recording.h"
#include "core/mavlink/flight_state.h"

enum { STAMP_BYTES = 8, SYSTEM_COUNT = 256 };

/* The year 2200. A later timestamp means that the record is damaged. */
static const uint64_t LATEST_STAMP_US = UINT64_C(7258118400000000);

struct aircraft {
    uint8_t component; /* the autopilot's component id; 0 until its first heartbeat */
    struct flight_state state;
    bool has_attitude;
    bool has_samples;
};

struct log {
    struct aircraft aircraft[SYSTEM_COUNT];
    int64_t time_ms; /* of the current record */
    int64_t first_ms;
    struct recording_sink sink;
    struct payload payload;
    bool ok;
    struct error *err;
};

static void find_autopilot(void *context, const struct mavlink_message *message)
{
    struct log *log = context;
    struct aircraft *aircraft = &log->aircraft[message->sender.system];

    if (!aircraft->component && mavlink_is_autopilot_heartbeat(message)) {
        aircraft->component = message->sender.component;
        aircraft->state = flight_state_unknown();
    }
}

static void describe(const struct aircraft *aircraft, struct buffer *members)
{
    const struct flight_state *state = &aircraft->state;

    members->length = 0;
    if (!isnan(state->battery_pct)) {
        buffer_append_format(members, ",\"battery\":%g", state->battery_pct);
    }
    buffer_append_format(members,
                         ",\"position\":{\"latitude\":%.10g,\"longitude\":%.10g,"
                         "\"altitude\":%.10g,\"height\":%.10g}",
                         state->place.latitude_deg, state->place.longitude_deg, state->altitude_m,
                         state->height_m);
    if (aircraft->has_attitude) {
        buffer_append_format(members, ",\"attitude\":{\"roll\":%.4f,\"pitch\":%.4f,\"yaw\":%.4f}",
                             state->roll_rad, state->pitch_rad, state->yaw_rad);
    }
    buffer_append_format(members, ",\"speed\":{\"x\":%g,\"y\":%g,\"z\":%g}", state->north_m_s,
                         state->east_m_s, state->down_m_s);
}

/* Each position message produces a sample, which includes the latest battery level and attitude. */
static void follow_aircraft(void *context, const struct mavlink_message *message)
{
    struct log *log = context;
    uint8_t system = message->sender.system;
    struct aircraft *aircraft = &log->aircraft[system];
    const struct stream_name stream = { 0, system, STREAM_DRONE, system };

    if (!aircraft->component || aircraft->component != message->sender.component) {
        return;
    }
    flight_state_update(&aircraft->state, message);
    aircraft->has_attitude |= message->id == MAVLINK_ATTITUDE;
    if (message->id == MAVLINK_GLOBAL_POSITION_INT) {
        aircraft->has_samples = true;
        log->first_ms = log->first_ms ? log->first_ms : log->time_ms;
        log->payload.time_ms = log->time_ms;
        describe(aircraft, &log->payload.members);
        log->ok = log->sink.take(log->sink.context, &stream, &log->payload, log->err);
    }
}

static void read_records(struct recording *recording, struct log *log, mavlink_handler *handle)
{
    const uint8_t *next = (const uint8_t *)recording->bytes;
    const uint8_t *end = next + recording->length;

    recording->skipped_bytes = recording->length;
    while (log->ok && end - next > STAMP_BYTES) {
        const uint8_t *frame = next + STAMP_BYTES;
        size_t length = mavlink_frame_length(frame, (size_t)(end - frame));
        uint64_t stamp_us;
        memcpy(&stamp_us, next, sizeof stamp_us);
        stamp_us = be64toh(stamp_us);
        recording_count_read(recording, STAMP_BYTES + length);
        if (length == 0 || stamp_us > LATEST_STAMP_US) {
            next++;
            continue;
        }
        log->time_ms = (int64_t)(stamp_us / 1000);
        mavlink_read(&(struct mavlink_reader){ .length = 0 }, frame, length, handle, log);
        next = frame + length;
        recording->skipped_bytes -= STAMP_BYTES + length;
    }
}

static json_t *describe_mission(struct recording *recording, const struct log *log)
{
    crypto_generichash_state hash;
    uint8_t digest[16];
    char uid[2 * sizeof digest + 1];
    json_t *tasks = json_array();

    for (int system = 1; system < SYSTEM_COUNT; system++) {
        if (log->aircraft[system].has_samples) {
            json_array_append_new(
                tasks, json_pack("{s:i, s:{s:i}}", "taskId", system, "drone", "droneId", system));
        }
    }
    /* The uid is a hash of the content, so that a renamed file is still the same flight. */
    crypto_generichash_init(&hash, NULL, 0, sizeof digest);
    for (size_t at = 0, length; (length = recording_piece_at(recording, at)) > 0; at += length) {
        crypto_generichash_update(&hash, (const uint8_t *)recording->bytes + at, length);
    }
    crypto_generichash_final(&hash, digest, sizeof digest);
    sodium_bin2hex(uid, sizeof uid, digest, sizeof digest);
    return json_pack("{s:s, s:s, s:I, s:o}", "uid", uid, "state", "external", "requestedAt",
                     (json_int_t)log->first_ms, "tasks", tasks);
}

bool recording_read_tlog(struct recording *recording, struct recording_sink sink, struct error *err)
{
    struct log *log = memory_new(1, sizeof *log);

    log->sink = sink;
    log->ok = true;
    log->err = err;
    read_records(recording, log, find_autopilot);
    read_records(recording, log, follow_aircraft);

    bool ok = log->ok && (log->payload.members.length > 0 ||
                          FAIL(err, ERROR_INVALID, "bad_tlog",
                               "it holds no positions (GLOBAL_POSITION_INT) from an autopilot"));
    if (ok && !recording->mission) {
        recording->mission = describe_mission(recording, log);
    }
    payload_free(&log->payload);
    free(log);
    return ok;
}
