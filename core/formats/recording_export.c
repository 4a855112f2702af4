/* Reads an exported mission. An export can be gigabytes long, so this file only finds where each
 * value starts and ends, and then parses each value separately. */
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/formats/recording.h"

enum { KNOWN_VERSION = 1 };

struct scanner {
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

    for (const char *byte = scanner->recording->bytes; byte < scanner->next; byte++) {
        line += *byte == '\n';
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

static bool read_row(struct scanner *scanner, enum stream_kind kind, struct error *err)
{
    struct span row = scan_value(scanner);
    struct document *document = &scanner->payload.document;
    struct stream_name stream = { .kind = kind };
    struct error why;
    bool ok = (row.length <= PAYLOAD_IMPORT_LIMITS.max_bytes ||
               FAIL(&why, ERROR_TOO_LARGE, "too_large", "a sample is too large")) &&
              document_read(document, row.text, row.length, &why) &&
              read_id(document->tokens, "missionId", &stream.mission_id, &why) &&
              read_id(document->tokens, "taskId", &stream.task_id, &why) &&
              read_id(document->tokens, stream_kind_key(kind), &stream.source_id, &why);
    double time_ms = ok ? token_number(token_member(document->tokens, "time")) : NAN;

    ok = ok && payload_read(&scanner->payload, &stream, row.text, row.length,
                            &PAYLOAD_IMPORT_LIMITS, &why);
    /* Exported times are always milliseconds, even if they are small enough to look like seconds
     * because a clock was never set. */
    if (ok && time_ms <= (double)TIME_MAX_MS) {
        scanner->payload.time_ms = llround(time_ms);
    }
    return (ok || fail_here(scanner, why.message, err)) &&
           scanner->sink.take(scanner->sink.context, &stream, &scanner->payload, err);
}

static bool read_rows(struct scanner *scanner, enum stream_kind kind, struct error *err)
{
    scanner->has_samples = true;
    if (!take(scanner, '[')) {
        return fail_here(scanner, "expected a list of samples", err);
    }
    if (take(scanner, ']')) {
        return true;
    }
    do {
        if (!read_row(scanner, kind, err)) {
            return false;
        }
    } while (take(scanner, ','));
    return take(scanner, ']') || fail_here(scanner, "expected ',' or ']'", err);
}

static bool read_other(struct scanner *scanner, const char *key, struct error *err)
{
    struct span text = scan_value(scanner);
    struct error why;
    json_t *value = json_from_text(text.text, text.length, &why);
    bool ok = value || fail_here(scanner, why.message, err);

    if (ok && strcmp(key, "version") == 0 && json_number_value(value) > KNOWN_VERSION) {
        ok = fail_here(scanner, "this export is from a newer version of Bandada", err);
    }
    if (ok && strcmp(key, "mission") == 0 && !scanner->recording->mission) {
        scanner->recording->mission = json_incref(value);
    }
    json_decref(value);
    return ok;
}

static bool read_member(struct scanner *scanner, struct error *err)
{
    struct span text = scan_value(scanner);
    json_t *name = json_loadb(text.text, text.length, JSON_DECODE_ANY, NULL);
    const char *key = json_is_string(name) ? json_string_value(name) : "";
    bool ok = (json_is_string(name) && take(scanner, ':')) ||
              fail_here(scanner, "expected a key in quotes", err);

    if (ok && strcmp(key, "telemetry") == 0) {
        ok = read_rows(scanner, STREAM_DRONE, err);
    } else if (ok && strcmp(key, "readings") == 0) {
        ok = read_rows(scanner, STREAM_SENSOR, err);
    } else if (ok) {
        ok = read_other(scanner, key, err);
    }
    json_decref(name);
    return ok;
}

bool recording_read_export(struct recording *recording, struct recording_sink sink,
                           struct error *err)
{
    struct scanner scanner = {
        .recording = recording,
        .next = recording->bytes + text_bom_length(recording->bytes, recording->length),
        .end = recording->bytes + recording->length,
        .sink = sink,
    };
    bool ok = take(&scanner, '{') || fail_here(&scanner, "expected a JSON object in UTF-8", err);

    for (bool more = ok; more;) {
        ok = read_member(&scanner, err);
        more = ok && take(&scanner, ',');
    }
    ok = ok && (take(&scanner, '}') || fail_here(&scanner, "expected ',' or '}'", err));
    if (ok && !take(&scanner, '\0') && scanner.next < scanner.end) {
        ok = fail_here(&scanner, "there is more text after the end of the export", err);
    }
    payload_free(&scanner.payload);
    return ok &&
           (scanner.has_samples ||
            FAIL(
                err, ERROR_INVALID, "bad_export",
                "it has no telemetry or readings; GET /mission/:id/export gives a file to import"));
}
