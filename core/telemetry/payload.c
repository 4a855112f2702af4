#include "core/telemetry/payload.h"

#include <math.h>
#include <string.h>

/* If a payload's missionId differs from the topic's, it is kept as sent_missionId. The other ids
 * are treated alike. */
#define SENT_PREFIX "sent_"

static const char *const POSITION_KEYS[] = { "latitude", "longitude", "altitude", "height", NULL };
static const char *const ATTITUDE_KEYS[] = { "roll", "pitch", "yaw", NULL };
static const char *const SPEED_KEYS[] = { "x", "y", "z", NULL };

static bool refuse_value(const struct token *value, const char *group, const char *key,
                         const char *wanted, struct error *err)
{
    return FAIL(err, ERROR_INVALID, "bad_field", "%s%s%s must be %s, not %.*s", group,
                *group ? "." : "", key, wanted, value->length < 40 ? (int)value->length : 40,
                value->text);
}

/* A member may always be absent or null. */
static bool check_kind(const struct token *object, const char *group, const char *key,
                       enum token_kind kind, struct error *err)
{
    static const char *const names[] = {
        [TOKEN_NUMBER] = "a number",
        [TOKEN_TEXT] = "text",
        [TOKEN_LIST] = "a list",
        [TOKEN_OBJECT] = "an object",
    };
    const struct token *value = token_member(object, key);

    return !value || value->kind == kind || refuse_value(value, group, key, names[kind], err);
}

static bool check_numbers(const struct token *payload, const char *group, const char *const *keys,
                          struct error *err)
{
    const struct token *object = token_member(payload, group);
    bool ok = !object || object->kind == TOKEN_OBJECT ||
              refuse_value(object, "", group, "an object", err);

    for (; ok && *keys; keys++) {
        ok = check_kind(object, group, *keys, TOKEN_NUMBER, err);
    }
    return ok;
}

static bool check_degrees(const struct token *position, const char *key, double limit,
                          const char *range, struct error *err)
{
    const struct token *value = token_member(position, key);

    return !value || fabs(token_number(value)) <= limit ||
           refuse_value(value, "position", key, range, err);
}

static bool check_drone(const struct token *payload, struct error *err)
{
    const struct token *position = token_member(payload, "position");

    return check_kind(payload, "", "battery", TOKEN_NUMBER, err) &&
           check_numbers(payload, "position", POSITION_KEYS, err) &&
           check_numbers(payload, "attitude", ATTITUDE_KEYS, err) &&
           check_numbers(payload, "speed", SPEED_KEYS, err) &&
           check_degrees(position, "latitude", 90, "degrees from -90 to 90", err) &&
           check_degrees(position, "longitude", 180, "degrees from -180 to 180", err);
}

static bool check_sensor(const struct token *payload, struct error *err)
{
    const struct token *values = token_member(payload, "values");

    if (!values) {
        return FAIL(err, ERROR_INVALID, "missing_field",
                    "a sensor's payload needs values, a list of {magnitude, value, unit}");
    }
    if (!check_kind(payload, "", "values", TOKEN_LIST, err)) {
        return false;
    }
    FOR_EACH_ITEM (item, values) {
        if (item->kind != TOKEN_OBJECT) {
            return refuse_value(item, "", "each of values", "{magnitude, value, unit}", err);
        }
        if (!check_kind(item, "values[]", "magnitude", TOKEN_TEXT, err) ||
            !check_kind(item, "values[]", "value", TOKEN_NUMBER, err) ||
            !check_kind(item, "values[]", "unit", TOKEN_TEXT, err)) {
            return false;
        }
    }
    return true;
}

static bool read_time(const struct token *time, int64_t *time_ms, struct error *err)
{
    struct buffer text = { 0 };

    if (!time) {
        return FAIL(err, ERROR_INVALID, "missing_field", "the payload has no time");
    }
    if (time->kind == TOKEN_NUMBER) {
        return time_from_number(token_number(time), "time", time_ms, err);
    }
    token_append_plain(time, &text);
    bool ok = time_from_text(text.data, "time", time_ms, err);
    buffer_free(&text);
    return ok;
}

static bool check_not_in_future(int64_t time_ms, int64_t latest_ms, struct error *err)
{
    return time_ms <= latest_ms ||
           FAIL(err, ERROR_INVALID, "future_time",
                "time is %s, more than a day in the future: check the sender's clock, and that it "
                "counts milliseconds or seconds",
                time_to_text(time_ms).text);
}

/* Returns the topic's id for this key, or 0 if the key is not one of the topic's. API replies put
 * those ids beside the payload's members, so the names must not collide. */
static int64_t id_in_topic(const struct token *key, const struct stream_name *stream)
{
    if (token_is(key, "missionId")) {
        return stream->mission_id;
    }
    if (token_is(key, "taskId")) {
        return stream->task_id;
    }
    return token_is(key, stream_kind_key(stream->kind)) ? stream->source_id : 0;
}

/* Returns whether any member was renamed. */
static bool copy_members(const struct token *object, const struct stream_name *stream,
                         struct buffer *members)
{
    bool renamed = false;

    members->length = 0;
    buffer_append_text(members, "");
    FOR_EACH_KEY (key, object) {
        int64_t id = id_in_topic(key, stream);
        if (token_is(key, "time") || (id && token_number(&key[1]) == (double)id)) {
            continue;
        }
        renamed = renamed || id;
        buffer_append_text(members, id ? ",\"" SENT_PREFIX : ",\"");
        buffer_append(members, key->text + 1, key->length + key[1].length);
    }
    return renamed;
}

bool payload_read(struct payload *payload, const struct stream_name *stream, const char *text,
                  size_t length, const struct payload_limits *limits, struct error *err)
{
    if (length > limits->max_bytes) {
        return FAIL(err, ERROR_TOO_LARGE, "too_large",
                    "the payload has %zu bytes, and the limit is %zu KiB", length,
                    limits->max_bytes >> 10);
    }
    /* A sender written in C may send its string's terminator too. */
    length -= length > 0 && text[length - 1] == '\0';
    if (!document_read(&payload->document, text, length, err)) {
        return false;
    }
    const struct token *object = payload->document.tokens;
    if (object->kind != TOKEN_OBJECT) {
        return refuse_value(object, "", "the payload", "one JSON object", err);
    }
    if (!read_time(token_member(object, "time"), &payload->time_ms, err) ||
        !check_not_in_future(payload->time_ms, limits->latest_ms, err) ||
        !(stream->kind == STREAM_DRONE ? check_drone(object, err) : check_sensor(object, err))) {
        return false;
    }
    return !copy_members(object, stream, &payload->members) || payload_parse_members(payload) ||
           FAIL(err, ERROR_INVALID, "bad_field",
                "an id in the payload differs from the topic's, and cannot be kept because "
                "its " SENT_PREFIX " name is taken");
}

const struct token *payload_parse_members(struct payload *payload)
{
    struct buffer *members = &payload->members;
    size_t length = members->length;
    struct error err;

    /* The first comma is temporarily replaced by an opening brace. */
    buffer_append_text(members, length ? "}" : ",}");
    members->data[0] = '{';
    bool ok = document_read(&payload->document, members->data, members->length, &err);
    members->data[0] = ',';
    members->length = length;
    buffer_advance(members, 0);
    return ok ? payload->document.tokens : NULL;
}

bool payload_place(const struct token *payload, struct geo_point *place)
{
    const struct token *position = token_member(payload, "position");

    place->latitude_deg = token_number(token_member(position, "latitude"));
    place->longitude_deg = token_number(token_member(position, "longitude"));
    return geo_is_fix(*place);
}

void payload_free(struct payload *payload)
{
    buffer_free(&payload->members);
    document_free(&payload->document);
}
