#include "core/formats/json_walk.h"

#include <string.h>

static void advance(struct json_walk *walk, size_t count)
{
    for (; count > 0; count--, walk->next++) {
        bool is_lone_return =
            *walk->next == '\r' && (walk->next + 1 == walk->end || walk->next[1] != '\n');
        walk->line += *walk->next == '\n' || is_lone_return;
    }
}

static void skip_space(struct json_walk *walk)
{
    while (walk->next < walk->end && *walk->next && strchr(" \t\r\n", *walk->next)) {
        advance(walk, 1);
    }
}

static bool take(struct json_walk *walk, char sign)
{
    skip_space(walk);

    bool is_there = walk->next < walk->end && *walk->next == sign;
    advance(walk, is_there);
    skip_space(walk);
    return is_there;
}

static bool expect(struct json_walk *walk, char sign, struct error *err)
{
    return take(walk, sign) || FAIL(err, ERROR_INVALID, "bad_json",
                                    "line %zu: not valid JSON: '%c' expected", walk->line, sign);
}

json_t *json_walk_value(struct json_walk *walk, struct error *err)
{
    size_t left = (size_t)(walk->end - walk->next);
    size_t allowed = left < JSON_WALK_LARGEST_VALUE ? left : JSON_WALK_LARGEST_VALUE;
    size_t first_line = walk->line;
    json_error_t problem;
    json_t *value =
        json_loadb(walk->next, allowed,
                   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &problem);

    advance(walk, (size_t)problem.position);
    if (!value && (size_t)problem.position == allowed && allowed < left) {
        error_set(err, ERROR_TOO_LARGE, "too_large", "line %zu: one item is larger than %d MB",
                  first_line, JSON_WALK_LARGEST_VALUE >> 20);
    } else if (!value && json_error_code(&problem) == json_error_invalid_utf8) {
        error_set(err, ERROR_INVALID, "bad_encoding", "line %zu is not UTF-8 text", walk->line);
    } else if (!value) {
        error_set(err, ERROR_INVALID, "bad_json", "line %zu: not valid JSON: %s", walk->line,
                  problem.text);
    }
    return value;
}

static bool visit_member(struct json_walk *walk, json_visitor *visit, void *context,
                         struct error *err)
{
    json_t *key = json_walk_value(walk, err);
    bool ok = key && (json_is_string(key) || expect(walk, '"', err)) && expect(walk, ':', err) &&
              visit(context, walk, json_is_string(key) ? json_string_value(key) : "", err);

    json_decref(key);
    return ok;
}

static bool walk_within(struct json_walk *walk, const char brackets[2], json_visitor *visit,
                        void *context, struct error *err)
{
    if (!expect(walk, brackets[0], err)) {
        return false;
    }
    if (take(walk, brackets[1])) {
        return true;
    }
    do {
        if (!(brackets[0] == '{' ? visit_member(walk, visit, context, err)
                                 : visit(context, walk, NULL, err))) {
            return false;
        }
    } while (take(walk, ','));
    return expect(walk, brackets[1], err);
}

bool json_walk_object(struct json_walk *walk, json_visitor *visit, void *context, struct error *err)
{
    return walk_within(walk, "{}", visit, context, err);
}

bool json_walk_list(struct json_walk *walk, json_visitor *visit, void *context, struct error *err)
{
    return walk_within(walk, "[]", visit, context, err);
}

bool json_walk_finish(struct json_walk *walk, struct error *err)
{
    skip_space(walk);
    return walk->next == walk->end ||
           FAIL(err, ERROR_INVALID, "bad_json",
                "line %zu: there is more text after the end of the JSON", walk->line);
}
