#include "core/telemetry/payload.h"

#include <string.h>

#include "core/telemetry/fields.h"
#include "core/telemetry/sample_time.h"

/* If a payload's missionId differs from the topic's, it is kept as sent_missionId. The other ids
 * are treated alike. */
#define SENT_PREFIX "sent_"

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

static bool parse(struct payload *payload, const char *text, size_t length, size_t max_bytes,
                  struct error *err)
{
    if (length > max_bytes) {
        return FAIL(err, ERROR_TOO_LARGE, "too_large",
                    "the payload has %zu bytes, and the limit is %zu KiB", length, max_bytes >> 10);
    }
    /* A sender written in C may send its string's terminator too. */
    length -= length > 0 && text[length - 1] == '\0';
    return document_read(&payload->document, text, length, err);
}

/* Returns the parsed sample's time, or NULL if it is not an object with one. */
static const struct token *find_time(const struct document *sample, struct error *err)
{
    const struct token *time = token_member(sample->tokens, "time");

    if (sample->tokens->kind != TOKEN_OBJECT) {
        error_set(err, ERROR_INVALID, "bad_field", "a sample must be a JSON object, not %.40s",
                  sample->text.data);
    } else if (!time) {
        error_set(err, ERROR_INVALID, "missing_field", "the payload has no time");
    }
    return time;
}

static bool read_members(struct payload *payload, const struct stream_name *stream,
                         struct error *err)
{
    return fields_check(&payload->document, stream->kind, err) &&
           (!copy_members(payload->document.tokens, stream, &payload->members) ||
            payload_parse_members(payload) ||
            FAIL(err, ERROR_INVALID, "bad_field",
                 "an id in the payload differs from the topic's, and cannot be kept because "
                 "its " SENT_PREFIX " name is taken"));
}

bool payload_read_stored(struct payload *payload, const struct stream_name *stream,
                         const char *text, size_t length, struct error *err)
{
    if (!parse(payload, text, length, PAYLOAD_MAX_STORED_BYTES, err)) {
        return false;
    }
    const struct token *time = find_time(&payload->document, err);
    if (!time || !sample_time_read_stored(time, &payload->time_ms, err)) {
        return false;
    }
    const struct token *flag = token_member(payload->document.tokens, PAYLOAD_AHEAD_KEY);
    payload->recency_ms = flag && *flag->text == 't' ? 0 : payload->time_ms;
    return read_members(payload, stream, err);
}

static bool has_key(const struct token *object, const char *name)
{
    FOR_EACH_KEY (key, object) {
        if (token_is(key, name)) {
            return true;
        }
    }
    return false;
}

static bool take_sample(struct payload *payload, const struct stream_name *stream,
                        int64_t arrived_ms, struct payload_sink sink, struct error *err)
{
    const struct token *time = find_time(&payload->document, err);

    if (!time || !sample_time_read_sent(time, arrived_ms, &payload->time_ms, err) ||
        !read_members(payload, stream, err)) {
        return false;
    }
    bool is_ahead = payload->time_ms - arrived_ms > SAMPLE_TIME_TOLERANCE_MS;
    if (is_ahead && !has_key(payload->document.tokens, PAYLOAD_AHEAD_KEY)) {
        buffer_append_text(&payload->members, PAYLOAD_AHEAD_MEMBER);
    }
    payload->recency_ms = is_ahead ? arrived_ms - SAMPLE_TIME_TOLERANCE_MS : payload->time_ms;
    return sink.take(sink.context, payload, err);
}

static bool take_list(struct payload *payload, const struct stream_name *stream, int64_t arrived_ms,
                      struct payload_sink sink, struct error *err)
{
    struct document list = payload->document;
    struct error first_fault = { 0 };
    size_t count = 0;
    size_t first_bad = 0;
    size_t bad_count = 0;

    payload->document = (struct document){ 0 };
    FOR_EACH_ITEM (item, list.tokens) {
        count++;
        if (document_read(&payload->document, item->text, item->length, err) &&
            take_sample(payload, stream, arrived_ms, sink, err)) {
            continue;
        }
        if (err->kind != ERROR_INVALID) {
            document_free(&list);
            return false;
        }
        if (bad_count++ == 0) {
            first_fault = *err;
            first_bad = count;
        }
    }
    document_free(&list);
    if (count == 0) {
        return FAIL(err, ERROR_INVALID, "missing_field", "the payload is a list with no samples");
    }
    return bad_count == 0 || FAIL(err, ERROR_INVALID, first_fault.code,
                                  "%zu of the list's %zu samples were kept; sample %zu: %s",
                                  count - bad_count, count, first_bad, first_fault.message);
}

bool payload_read_message(struct payload *payload, const struct stream_name *stream,
                          const char *text, size_t length, int64_t arrived_ms,
                          struct payload_sink sink, struct error *err)
{
    return parse(payload, text, length, PAYLOAD_MAX_BYTES, err) &&
           (payload->document.tokens->kind == TOKEN_LIST
                ? take_list(payload, stream, arrived_ms, sink, err)
                : take_sample(payload, stream, arrived_ms, sink, err));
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
