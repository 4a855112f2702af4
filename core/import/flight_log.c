#include "core/import/flight_log.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/telemetry/sample_time.h"

static const double YEAR_2200_MS = 7258118400e3;

/* A record that is further than this from the log's true time has a damaged time. */
static const double LONGEST_LOG_MS = 7 * 86400e3;

enum { CLOCK_AGREEMENT_MS = 1000, UNNAMED_DRONE_ID = 1 };

struct flight_log flight_log_open(struct recording *recording, struct recording_sink sink,
                                  struct error *err)
{
    return (struct flight_log){
        .state = { GEO_NOWHERE, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, "" },
        .clock = { NAN, NAN, NAN },
        .ok = true,
        .err = err,
        .recording = recording,
        .sink = sink,
        .first_altitude_m = NAN,
    };
}

bool flight_log_is_true_time(double time_ms)
{
    return time_ms >= (double)SAMPLE_TIME_EARLIEST_MS && time_ms < YEAR_2200_MS;
}

bool flight_log_read_utc(const char *text, int64_t *time_ms, struct error *err)
{
    const char *clock = strchr(text, ':');
    char zoned[80];

    snprintf(zoned, sizeof zoned, "%.70s%s", text, clock && !strpbrk(clock, "Zz+-") ? "Z" : "");
    return time_from_text(zoned, "", time_ms, err);
}

bool flight_log_read_start(const char *text, int64_t *start_ms, struct error *err)
{
    return time_from_query(text, "start", start_ms, err) &&
           (flight_log_is_true_time((double)*start_ms) ||
            FAIL(err, ERROR_INVALID, "bad_time", "start must be between the years 2002 and 2200"));
}

/* Later times are better, because a receiver learns the leap seconds only minutes after its first
 * fix. Logs have no checksums, so a new offset counts only if it comes twice in a row. */
void flight_log_note_time(struct flight_log *log, double log_ms, double true_ms)
{
    struct log_clock *clock = &log->clock;
    double offset_ms = true_ms - log_ms;

    if (!flight_log_is_true_time(true_ms) || !isfinite(offset_ms)) {
        return;
    }
    if (isnan(clock->offset_ms) ||
        (fabs(offset_ms - clock->latest_offset_ms) < CLOCK_AGREEMENT_MS &&
         fabs(offset_ms - clock->offset_ms) >= CLOCK_AGREEMENT_MS / 2.0)) {
        clock->offset_ms = offset_ms;
        clock->noted_ms = log_ms;
    }
    clock->latest_offset_ms = offset_ms;
}

void flight_log_note_drone(struct flight_log *log, double system_id)
{
    if (!log->drone_id && system_id >= 1 && system_id <= FLIGHT_LOG_MAX_DRONE_ID) {
        log->drone_id = (int)system_id;
    }
}

double flight_log_height_above_first(struct flight_log *log)
{
    if (!isfinite(log->first_altitude_m)) {
        log->first_altitude_m = log->state.altitude_m;
    }
    return round((log->state.altitude_m - log->first_altitude_m) * 1000) / 1000;
}

/* Returns false if the record has no usable time. */
static bool find_true_time(struct flight_log *log, double log_ms, int64_t *time_ms)
{
    struct recording *recording = log->recording;

    if (isnan(log->clock.offset_ms) && recording->start_ms && isfinite(log_ms)) {
        log->clock.offset_ms = (double)recording->start_ms - log_ms;
        recording->is_start_used = true;
    }
    double true_ms = log_ms + log->clock.offset_ms;
    if (!(true_ms >= 0 && true_ms <= YEAR_2200_MS) ||
        fabs(log_ms - log->clock.noted_ms) > LONGEST_LOG_MS) {
        return false;
    }
    *time_ms = llround(true_ms);
    return true;
}

struct member {
    const char *key;
    double value;
};

/* Numbers that are not known are left out, and so is a group that has none. */
static void append_group(struct buffer *text, const char *name, int digits,
                         const struct member *members, size_t count)
{
    size_t start = text->length;

    for (const struct member *member = members; member < members + count; member++) {
        if (!isfinite(member->value)) {
            continue;
        }
        if (text->length == start) {
            buffer_append_format(text, ",\"%s\":{", name);
        } else {
            buffer_append_text(text, ",");
        }
        buffer_append_format(text, "\"%s\":%.*g", member->key, digits, member->value);
    }
    buffer_append_text(text, text->length > start ? "}" : "");
}

static double to_four_decimals(double value)
{
    return nearbyint(value * 1e4) / 1e4;
}

static void describe(const struct log_state *state, struct buffer *text)
{
    const struct member position[] = { { "latitude", state->place.latitude_deg },
                                       { "longitude", state->place.longitude_deg },
                                       { "altitude", round(state->altitude_m * 1000) / 1000 },
                                       { "height", round(state->height_m * 1000) / 1000 } };
    const struct member attitude[] = { { "roll", to_four_decimals(state->roll_rad) },
                                       { "pitch", to_four_decimals(state->pitch_rad) },
                                       { "yaw", to_four_decimals(state->yaw_rad) } };
    const struct member speed[] = { { "x", to_four_decimals(state->north_m_s) },
                                    { "y", to_four_decimals(state->east_m_s) },
                                    { "z", to_four_decimals(state->down_m_s) } };

    text->length = 0;
    if (isfinite(state->battery_pct)) {
        buffer_append_format(text, ",\"battery\":%g", state->battery_pct);
    }
    append_group(text, "position", 10, position, COUNT_OF(position));
    append_group(text, "attitude", 6, attitude, COUNT_OF(attitude));
    append_group(text, "speed", 6, speed, COUNT_OF(speed));
    if (*state->mode) {
        json_t *mode = json_string(state->mode);
        buffer_append_text(text, ",\"mode\":");
        json_append_text(text, mode);
        json_decref(mode);
    }
}

void flight_log_add_sample(struct flight_log *log, double log_ms)
{
    int id = log->drone_id ? log->drone_id : UNNAMED_DRONE_ID;
    const struct stream_name stream = { 0, id, STREAM_DRONE, id };

    if (!log->ok) {
        return;
    }
    if (!find_true_time(log, log_ms, &log->payload.time_ms)) {
        log->lacks_clock = isnan(log->clock.offset_ms);
        return;
    }
    log->first_ms = log->has_samples ? log->first_ms : log->payload.time_ms;
    log->has_samples = log->has_flown[id] = true;
    describe(&log->state, &log->payload.members);
    log->ok = log->sink.take(log->sink.context, &stream, &log->payload, log->err);
}

static void add_event(struct flight_log *log, int64_t time_ms, const char *message)
{
    json_t *event = json_pack("{s:I, s:s, s:s}", "time", (json_int_t)time_ms, "code", "log_message",
                              "message", message);
    char *text = json_to_text(event);

    log->ok = log->sink.take_item(log->sink.context, MISSION_EVENTS, text, strlen(text), log->err);
    free(text);
    json_decref(event);
}

void flight_log_add_message(struct flight_log *log, double log_ms, const char *text, size_t length)
{
    char message[sizeof log->last_message];
    int64_t time_ms;

    length = strnlen(text, length < sizeof message ? length : sizeof message - 1);
    while (length > 0 && (unsigned char)text[length - 1] <= ' ') {
        length--;
    }
    memcpy(message, text, length);
    message[length] = '\0';
    text_repair_utf8(message, length);

    /* An app repeats a warning in every row for as long as it shows the warning. */
    bool is_new = length > 0 && strcmp(message, log->last_message) != 0;
    memcpy(log->last_message, message, length + 1);
    if (!log->ok || !is_new || !find_true_time(log, log_ms, &time_ms) || !log->sink.take_item) {
        return;
    }
    if (++log->event_count <= FLIGHT_LOG_MAX_EVENTS) {
        add_event(log, time_ms, message);
    } else if (log->event_count == FLIGHT_LOG_MAX_EVENTS + 1) {
        add_event(log, time_ms, "the log has too many messages, so the rest are left out");
    }
}

static json_t *describe_mission(const struct flight_log *log)
{
    struct recording *recording = log->recording;
    crypto_generichash_state hash;
    uint8_t digest[16];
    char uid[2 * sizeof digest + 1];
    json_t *tasks = json_array();

    for (int id = 1; id <= FLIGHT_LOG_MAX_DRONE_ID; id++) {
        if (log->has_flown[id]) {
            json_array_append_new(
                tasks, json_pack("{s:i, s:{s:i}}", "taskId", id, "drone", "droneId", id));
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

bool flight_log_close(struct flight_log *log, const char *lack)
{
    payload_free(&log->payload);
    if (!log->ok) {
        return false;
    }
    if (!log->has_samples) {
        return log->lacks_clock
                   ? FAIL(log->err, ERROR_INVALID, "no_true_time",
                          "it has positions, but never states the date and time in UTC; say when "
                          "it starts, with --start or start=, such as 2025-06-21T12:00:00Z")
                   : FAIL(log->err, ERROR_INVALID, "bad_log", "it holds no %s", lack);
    }
    log->recording->names_no_drone = !log->drone_id;
    if (!log->recording->mission) {
        log->recording->mission = describe_mission(log);
    }
    return true;
}
