/* Reads an exported mission. An export can be gigabytes long, so this file only finds where each
 * value starts and ends, and then parses each value separately. */
#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/recording.h"

enum { KNOWN_VERSION = 1, COUNTED_BYTES = 64 << 10 };

static const char *const LIST_KEYS[] = {
    [MISSION_POINTS] = "points",
    [MISSION_MEASUREMENTS] = "measurements",
    [MISSION_SHOTS] = "shots",
    [MISSION_EVENTS] = "events",
};

struct scanner {
    struct recording *recording;
    const char *next;
    const char *end;
    struct recording_sink sink;
    struct payload payload;
    const char *counted; /* the recording knows that the bytes up to here have been read */
    json_t *mission;
    bool has_samples;
};

struct span {
    const char *text;
    size_t length;
};

static bool take(struct scanner *scanner, char wanted)
{
    while (scanner->next < scanner->end && *scanner->next && strchr(" \t\r\n", *scanner->next)) {
        scanner->next++;
    }
    bool found = scanner->next < scanner->end && *scanner->next == wanted;
    scanner->next += found;
    return found;
}

static bool fail_here(const struct scanner *scanner, const char *reason, struct error *err)
{
    size_t line = 1;

    for (size_t at = 0, end = (size_t)(scanner->next - scanner->recording->bytes); at < end;) {
        size_t piece_end = at + recording_piece_at(scanner->recording, at);
        for (; at < piece_end && at < end; at++) {
            line += scanner->recording->bytes[at] == '\n';
        }
    }
    return FAIL(err, ERROR_INVALID, "bad_export", "line %zu: %s", line,
                scanner->next < scanner->end ? reason : "the file ends too soon");
}

/* Returns the text up to the ',', ':' or closing bracket that follows the value. */
static struct span scan_value(struct scanner *scanner)
{
    const char *start = scanner->next;
    bool in_text = false;

    for (int depth = 0; scanner->next < scanner->end; scanner->next++) {
        char c = *scanner->next;
        if (scanner->next - scanner->counted >= COUNTED_BYTES) {
            recording_count_read(scanner->recording, (size_t)(scanner->next - scanner->counted));
            scanner->counted = scanner->next;
        }
        if (in_text) {
            scanner->next += c == '\\' && scanner->next + 1 < scanner->end;
            in_text = c != '"';
        } else if (depth == 0 && (c == ',' || c == ':' || c == ']' || c == '}')) {
            break;
        } else {
            in_text = c == '"';
            depth += (c == '[' || c == '{') - (c == ']' || c == '}');
        }
    }
    return (struct span){ start, (size_t)(scanner->next - start) };
}

static bool read_id(const struct token *row, const char *key, int64_t *id, struct error *err)
{
    double number = token_number(token_member(row, key));

    *id = number >= 1 && number <= (double)ID_MAX && number == floor(number) ? (int64_t)number : 0;
    return *id || FAIL(err, ERROR_INVALID, "bad_export", "a sample has no %s", key);
}

static bool read_sample(struct scanner *scanner, struct span row, size_t which, struct error *err)
{
    enum stream_kind kind = (enum stream_kind)which;
    struct document *document = &scanner->payload.document;
    struct stream_name stream = { .kind = kind };
    struct error why;
    bool ok = (row.length <= PAYLOAD_MAX_STORED_BYTES ||
               FAIL(&why, ERROR_TOO_LARGE, "too_large", "a sample is too large")) &&
              document_read(document, row.text, row.length, &why) &&
              read_id(document->tokens, "missionId", &stream.mission_id, &why) &&
              read_id(document->tokens, "taskId", &stream.task_id, &why) &&
              read_id(document->tokens, stream_kind_key(kind), &stream.source_id, &why);
    double time_ms = ok ? token_number(token_member(document->tokens, "time")) : NAN;

    ok = ok && payload_read_stored(&scanner->payload, &stream, row.text, row.length, &why);
    /* Exported times are always milliseconds, even if they are small enough to look like seconds
     * because a clock was never set. */
    if (ok && time_ms <= (double)TIME_MAX_MS) {
        scanner->payload.time_ms = llround(time_ms);
    }
    return (ok || fail_here(scanner, why.message, err)) &&
           scanner->sink.take(scanner->sink.context, &stream, &scanner->payload, err);
}

static bool read_mission_item(struct scanner *scanner, struct span item, size_t which,
                              struct error *err)
{
    const struct recording_sink *sink = &scanner->sink;

    if (!sink->take_item ||
        sink->take_item(sink->context, (enum mission_list)which, item.text, item.length, err)) {
        return true;
    }
    const struct error why = *err;
    return why.kind == ERROR_INVALID && fail_here(scanner, why.message, err);
}

/* `which` tells `read_item` which list this is. */
static bool read_list(struct scanner *scanner,
                      bool (*read_item)(struct scanner *, struct span, size_t, struct error *),
                      size_t which, struct error *err)
{
    if (!take(scanner, '[')) {
        return fail_here(scanner, "expected a list", err);
    }
    if (take(scanner, ']')) {
        return true;
    }
    do {
        if (!read_item(scanner, scan_value(scanner), which, err)) {
            return false;
        }
    } while (take(scanner, ','));
    return take(scanner, ']') || fail_here(scanner, "expected ',' or ']'", err);
}

typedef bool member_reader(struct scanner *scanner, const char *key, struct error *err);

static bool read_member(struct scanner *scanner, json_t *seen, member_reader *read,
                        struct error *err)
{
    struct span text = scan_value(scanner);
    json_t *name = json_loadb(text.text, text.length, JSON_DECODE_ANY, NULL);
    const char *key = json_is_string(name) ? json_string_value(name) : "";
    bool ok = (json_is_string(name) && take(scanner, ':')) ||
              fail_here(scanner, "expected a key in quotes", err);

    if (ok && json_object_get(seen, key)) {
        struct error why;
        error_set(&why, ERROR_INVALID, "bad_export", "\"%.40s\" appears twice", key);
        ok = fail_here(scanner, why.message, err);
    }
    ok = ok && json_attach(seen, key, json_true()) && read(scanner, key, err);
    json_decref(name);
    return ok;
}

static bool read_object(struct scanner *scanner, member_reader *read, struct error *err)
{
    json_t *seen = json_object();
    bool ok = take(scanner, '{') || fail_here(scanner, "expected a JSON object in UTF-8", err);

    for (bool more = ok; more;) {
        ok = read_member(scanner, seen, read, err);
        more = ok && take(scanner, ',');
    }
    json_decref(seen);
    return ok && (take(scanner, '}') || fail_here(scanner, "expected ',' or '}'", err));
}

static json_t *read_value(struct scanner *scanner, struct error *err)
{
    struct span text = scan_value(scanner);
    struct error why;
    json_t *value = json_from_text(text.text, text.length, &why);

    if (!value) {
        fail_here(scanner, why.message, err);
    }
    return value;
}

static bool read_mission_member(struct scanner *scanner, const char *key, struct error *err)
{
    for (size_t list = 0; list < COUNT_OF(LIST_KEYS); list++) {
        if (strcmp(key, LIST_KEYS[list]) == 0) {
            return read_list(scanner, read_mission_item, list, err);
        }
    }
    return json_attach(scanner->mission, key, read_value(scanner, err));
}

static bool read_export_member(struct scanner *scanner, const char *key, struct error *err)
{
    bool is_telemetry = strcmp(key, "telemetry") == 0;

    if (is_telemetry || strcmp(key, "readings") == 0) {
        scanner->has_samples = true;
        return read_list(scanner, read_sample, is_telemetry ? STREAM_DRONE : STREAM_SENSOR, err);
    }
    if (strcmp(key, "mission") == 0) {
        scanner->mission = json_object();
        return read_object(scanner, read_mission_member, err);
    }
    json_t *value = read_value(scanner, err);
    bool is_newer = strcmp(key, "version") == 0 && json_number_value(value) > KNOWN_VERSION;
    return json_discard(value) &&
           (!is_newer || fail_here(scanner, "this export is from a newer version of Bandada", err));
}

bool recording_read_export(struct recording *recording, struct recording_sink sink,
                           struct error *err)
{
    struct scanner scanner = {
        .recording = recording,
        .next = recording->bytes + text_bom_length(recording->bytes, recording->length),
        .end = recording->bytes + recording->length,
        .sink = sink,
        .counted = recording->bytes,
    };
    bool ok = read_object(&scanner, read_export_member, err);

    if (ok && !take(&scanner, '\0') && scanner.next < scanner.end) {
        ok = fail_here(&scanner, "there is more text after the end of the export", err);
    }
    if (!recording->mission) {
        recording->mission = json_incref(scanner.mission);
    }
    json_decref(scanner.mission);
    payload_free(&scanner.payload);
    return ok &&
           (scanner.has_samples ||
            FAIL(
                err, ERROR_INVALID, "bad_export",
                "it has no telemetry or readings; GET /mission/:id/export gives a file to import"));
}
