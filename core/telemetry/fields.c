#include "core/telemetry/fields.h"

#include <math.h>

static const char *const POSITION_KEYS[] = { "latitude", "longitude", "altitude", "height", NULL };
static const char *const ATTITUDE_KEYS[] = { "roll", "pitch", "yaw", NULL };
static const char *const SPEED_KEYS[] = { "x", "y", "z", NULL };

struct checker {
    const struct document *sample;
    struct buffer unquoted; /* a copy of the sample's text, once a number has lost its quotes */
    struct error *err;
};

static bool refuse(const struct checker *checker, const struct token *value, const char *group,
                   const char *key, const char *wanted)
{
    return FAIL(checker->err, ERROR_INVALID, "bad_field", "%s%s%s must be %s, not %.*s", group,
                *group ? "." : "", key, wanted, value->length < 40 ? (int)value->length : 40,
                value->text);
}

/* Returns false if the value is not a number in quotes. */
static bool unquote(struct checker *checker, const struct token *value)
{
    const struct buffer *text = &checker->sample->text;
    struct document inside = { 0 };
    struct error ignored;
    bool is_number = value->kind == TOKEN_TEXT &&
                     document_read(&inside, value->text + 1, value->length - 2, &ignored) &&
                     (inside.tokens->kind == TOKEN_NUMBER || inside.tokens->kind == TOKEN_NULL);

    document_free(&inside);
    if (!is_number) {
        return false;
    }
    if (checker->unquoted.length == 0) {
        buffer_append(&checker->unquoted, text->data, text->length);
    }
    char *opening = checker->unquoted.data + (value->text - text->data);
    opening[0] = opening[value->length - 1] = ' ';
    return true;
}

/* A member may always be absent or null. */
static bool check_kind(struct checker *checker, const struct token *object, const char *group,
                       const char *key, enum token_kind kind)
{
    static const char *const names[] = {
        [TOKEN_NUMBER] = "a number",
        [TOKEN_TEXT] = "text",
        [TOKEN_LIST] = "a list",
        [TOKEN_OBJECT] = "an object",
    };
    const struct token *value = token_member(object, key);

    return !value || value->kind == kind || (kind == TOKEN_NUMBER && unquote(checker, value)) ||
           refuse(checker, value, group, key, names[kind]);
}

static bool check_numbers(struct checker *checker, const char *group, const char *const *keys)
{
    const struct token *object = token_member(checker->sample->tokens, group);
    bool ok =
        !object || object->kind == TOKEN_OBJECT || refuse(checker, object, "", group, "an object");

    for (; ok && *keys; keys++) {
        ok = check_kind(checker, object, group, *keys, TOKEN_NUMBER);
    }
    return ok;
}

static bool check_degrees(const struct checker *checker, const struct token *position,
                          const char *key, double limit, const char *range)
{
    const struct token *value = token_member(position, key);

    return !value || value->kind != TOKEN_NUMBER || fabs(token_number(value)) <= limit ||
           refuse(checker, value, "position", key, range);
}

static bool check_drone(struct checker *checker)
{
    const struct token *sample = checker->sample->tokens;
    const struct token *position = token_member(sample, "position");

    return check_kind(checker, sample, "", "battery", TOKEN_NUMBER) &&
           check_numbers(checker, "position", POSITION_KEYS) &&
           check_numbers(checker, "attitude", ATTITUDE_KEYS) &&
           check_numbers(checker, "speed", SPEED_KEYS) &&
           check_degrees(checker, position, "latitude", 90, "degrees from -90 to 90") &&
           check_degrees(checker, position, "longitude", 180, "degrees from -180 to 180");
}

/* A sensor's position was never required to be numbers, so other values are kept as they are. */
static void unquote_position(struct checker *checker)
{
    const struct token *position = token_member(checker->sample->tokens, "position");

    for (const char *const *key = POSITION_KEYS; position && *key; key++) {
        const struct token *value = token_member(position, *key);

        if (value) {
            unquote(checker, value);
        }
    }
}

static bool check_sensor(struct checker *checker)
{
    const struct token *values = token_member(checker->sample->tokens, "values");

    if (!values) {
        return FAIL(checker->err, ERROR_INVALID, "missing_field",
                    "a sensor's payload needs values, a list of {magnitude, value, unit}");
    }
    if (!check_kind(checker, checker->sample->tokens, "", "values", TOKEN_LIST)) {
        return false;
    }
    FOR_EACH_ITEM (item, values) {
        if (item->kind != TOKEN_OBJECT) {
            return refuse(checker, item, "", "each of values", "{magnitude, value, unit}");
        }
        if (!check_kind(checker, item, "values[]", "magnitude", TOKEN_TEXT) ||
            !check_kind(checker, item, "values[]", "value", TOKEN_NUMBER) ||
            !check_kind(checker, item, "values[]", "unit", TOKEN_TEXT)) {
            return false;
        }
    }
    unquote_position(checker);
    return true;
}

bool fields_check(struct document *sample, enum stream_kind kind, struct error *err)
{
    bool (*check)(struct checker *) = kind == STREAM_DRONE ? check_drone : check_sensor;
    struct checker checker = { sample, .err = err };
    bool ok = check(&checker);

    if (ok && checker.unquoted.length > 0) {
        ok = document_read(sample, checker.unquoted.data, checker.unquoted.length, err) &&
             check(&checker);
    }
    buffer_free(&checker.unquoted);
    return ok;
}
