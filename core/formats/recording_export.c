/* An export can be gigabytes, so it is only cut into its values here; each is then read alone. */
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/formats/recording.h"

enum { KNOWN_VERSION = 1 };

struct cutter {
    struct recording *recording;
    const char *next;
    const char *end;
    struct recording_sink sink;
    struct payload payload;
    bool has_samples;
};

struct span {
    const char *text;
    size_t length;
};

static bool take(struct cutter *cutter, char wanted)
{
    while (cutter->next < cutter->end && *cutter->next && strchr(" \t\r\n", *cutter->next)) {
        cutter->next++;
    }
    bool found = cutter->next < cutter->end && *cutter->next == wanted;
    cutter->next += found;
    return found;
}

static bool fail_here(const struct cutter *cutter, const char *reason, struct error *err)
{
    size_t line = 1;

    for (const char *byte = cutter->recording->bytes; byte < cutter->next; byte++) {
        line += *byte == '\n';
    }
    return FAIL(err, ERROR_INVALID, "bad_export", "line %zu: %s", line,
                cutter->next < cutter->end ? reason : "the file ends too soon");
}

/* Up to the ',', ':' or closing bracket that follows the value. */
static struct span cut_value(struct cutter *cutter)
{
    const char *start = cutter->next;
    bool in_text = false;

    for (int depth = 0; cutter->next < cutter->end; cutter->next++) {
        char c = *cutter->next;
        if (in_text) {
            cutter->next += c == '\\' && cutter->next + 1 < cutter->end;
            in_text = c != '"';
        } else if (depth == 0 && (c == ',' || c == ':' || c == ']' || c == '}')) {
            break;
        } else {
            in_text = c == '"';
            depth += (c == '[' || c == '{') - (c == ']' || c == '}');
        }
    }
    return (struct span){ start, (size_t)(cutter->next - start) };
}

static bool read_id(const struct token *row, const char *key, int64_t *id, struct error *err)
{
    double number = token_number(token_member(row, key));

    *id = number >= 1 && number <= (double)ID_MAX && number == floor(number) ? (int64_t)number : 0;
    return *id || FAIL(err, ERROR_INVALID, "bad_export", "a sample has no %s", key);
}

static bool read_row(struct cutter *cutter, enum stream_kind kind, struct error *err)
{
    struct span row = cut_value(cutter);
    struct document *document = &cutter->payload.document;
    struct stream_name stream = { .kind = kind };
    struct error why;
    bool ok = (row.length <= PAYLOAD_IMPORT_LIMITS.max_bytes ||
               FAIL(&why, ERROR_TOO_LARGE, "too_large", "a sample is too large")) &&
              document_read(document, row.text, row.length, &why) &&
              read_id(document->tokens, "missionId", &stream.mission_id, &why) &&
              read_id(document->tokens, "taskId", &stream.task_id, &why) &&
              read_id(document->tokens, stream_kind_key(kind), &stream.source_id, &why);
    double time_ms = ok ? token_number(token_member(document->tokens, "time")) : NAN;

    ok = ok && payload_read(&cutter->payload, &stream, row.text, row.length, &PAYLOAD_IMPORT_LIMITS,
                            &why);
    /* We write only milliseconds, even those of a clock that was never set. */
    if (ok && time_ms <= (double)TIME_MAX_MS) {
        cutter->payload.time_ms = llround(time_ms);
    }
    return (ok || fail_here(cutter, why.message, err)) &&
           cutter->sink.take(cutter->sink.context, &stream, &cutter->payload, err);
}

static bool read_rows(struct cutter *cutter, enum stream_kind kind, struct error *err)
{
    cutter->has_samples = true;
    if (!take(cutter, '[')) {
        return fail_here(cutter, "expected a list of samples", err);
    }
    if (take(cutter, ']')) {
        return true;
    }
    do {
        if (!read_row(cutter, kind, err)) {
            return false;
        }
    } while (take(cutter, ','));
    return take(cutter, ']') || fail_here(cutter, "expected ',' or ']'", err);
}

static bool read_other(struct cutter *cutter, const char *key, struct error *err)
{
    struct span text = cut_value(cutter);
    struct error why;
    json_t *value = json_from_text(text.text, text.length, &why);
    bool ok = value || fail_here(cutter, why.message, err);

    if (ok && strcmp(key, "version") == 0 && json_number_value(value) > KNOWN_VERSION) {
        ok = fail_here(cutter, "this export is from a newer version of Bandada", err);
    }
    if (ok && strcmp(key, "mission") == 0 && !cutter->recording->mission) {
        cutter->recording->mission = json_incref(value);
    }
    json_decref(value);
    return ok;
}

static bool read_member(struct cutter *cutter, struct error *err)
{
    struct span text = cut_value(cutter);
    json_t *name = json_loadb(text.text, text.length, JSON_DECODE_ANY, NULL);
    const char *key = json_is_string(name) ? json_string_value(name) : "";
    bool ok = (json_is_string(name) && take(cutter, ':')) ||
              fail_here(cutter, "expected a key in quotes", err);

    if (ok && strcmp(key, "telemetry") == 0) {
        ok = read_rows(cutter, STREAM_DRONE, err);
    } else if (ok && strcmp(key, "readings") == 0) {
        ok = read_rows(cutter, STREAM_SENSOR, err);
    } else if (ok) {
        ok = read_other(cutter, key, err);
    }
    json_decref(name);
    return ok;
}

bool recording_read_export(struct recording *recording, struct recording_sink sink,
                           struct error *err)
{
    struct cutter cutter = {
        .recording = recording,
        .next = recording->bytes + text_mark_length(recording->bytes, recording->length),
        .end = recording->bytes + recording->length,
        .sink = sink,
    };
    bool ok = take(&cutter, '{') || fail_here(&cutter, "expected a JSON object in UTF-8", err);

    for (bool more = ok; more;) {
        ok = read_member(&cutter, err);
        more = ok && take(&cutter, ',');
    }
    ok = ok && (take(&cutter, '}') || fail_here(&cutter, "expected ',' or '}'", err));
    if (ok && !take(&cutter, '\0') && cutter.next < cutter.end) {
        ok = fail_here(&cutter, "more follows the export's end", err);
    }
    payload_free(&cutter.payload);
    return ok &&
           (cutter.has_samples ||
            FAIL(
                err, ERROR_INVALID, "bad_export",
                "it has no telemetry or readings; GET /mission/:id/export gives a file to import"));
}
