#include "ground/cli/fly/request_words.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "ground/assign/policy/plan.h"

static const char *program = REQUEST_PROGRAM;

void request_words_name_program(const char *name)
{
    program = name;
}

json_t *request_words_text(const char *word)
{
    json_t *text = json_string(word);

    if (!text) {
        options_refuse(program, "an argument is not UTF-8");
    }
    return text;
}

json_t *request_words_number_or_text(const char *word)
{
    int64_t integer;
    double real;

    if (text_to_integer(word, &integer)) {
        return json_integer(integer);
    }
    return text_to_real(word, &real) ? json_real(real) : request_words_text(word);
}

/* Returns false unless the word is a range, such as 1-10 or 10-1. */
static bool append_range(json_t *list, const char *word)
{
    char *rest;
    int64_t first = strtoll(word, &rest, 10);
    int64_t last;

    if (!isdigit((unsigned char)*word) || *rest != '-' || !isdigit((unsigned char)rest[1]) ||
        !text_to_integer(rest + 1, &last)) {
        return false;
    }
    if (llabs(last - first) >= PLAN_MAX_POINTS) {
        options_refuse(program, "the range %s has more than %d ids", word, PLAN_MAX_POINTS);
    }
    for (int64_t id = first; id != last; id += last > first ? 1 : -1) {
        json_array_append_new(list, json_integer(id));
    }
    json_array_append_new(list, json_integer(last));
    return true;
}

static bool looks_like_coordinates(const char *word)
{
    return strchr(word, ',') && strspn(word, "0123456789.,;+- ") == strlen(word);
}

json_t *request_words_coordinates(const char *word)
{
    char *rest;
    double latitude = strtod(word, &rest);
    double longitude;

    /* "1,2" is refused, because it was probably meant as two point ids. */
    if (rest == word || *rest != ',' || !strchr(word, '.') || !isfinite(latitude) ||
        !text_to_real(rest + 1, &longitude)) {
        options_refuse(
            program,
            "'%s' is neither a point's id nor LATITUDE,LONGITUDE; put spaces between points", word);
    }
    return json_pack("{s:f, s:f}", "latitude", latitude, "longitude", longitude);
}

static json_t *read_id_or_name(const char *word)
{
    int64_t id;

    return text_to_integer(word, &id) ? json_integer(id) : request_words_text(word);
}

static void append_places(json_t *list, const char *word)
{
    if (!append_range(list, word)) {
        json_array_append_new(list, looks_like_coordinates(word) ? request_words_coordinates(word)
                                                                 : read_id_or_name(word));
    }
}

json_t *request_words_points(const struct words *words)
{
    json_t *list = words->count > 0 ? json_array() : NULL;

    for (size_t i = 0; i < words->count; i++) {
        if (strcmp(words->items[i], "all") != 0) {
            append_places(list, words->items[i]);
        } else if (words->count > 1) {
            options_refuse(program, "'all' stands alone, with no other points");
        } else {
            json_decref(list);
            return json_string("all");
        }
    }
    return list;
}

/* The places are separated by spaces, or by semicolons so that names may have spaces. */
static json_t *read_places(const char *text)
{
    const char *separators = strchr(text, ';') ? ";" : " ";
    char *copy = text_format("%s", text);
    json_t *list = json_array();
    char *rest;

    for (char *word = strtok_r(copy, separators, &rest); word;
         word = strtok_r(NULL, separators, &rest)) {
        word += strspn(word, " ");
        for (size_t end = strlen(word); end > 0 && word[end - 1] == ' '; end--) {
            word[end - 1] = '\0';
        }
        if (*word) {
            append_places(list, word);
        }
    }
    free(copy);
    return list;
}

json_t *request_words_place_lists(const struct words *words)
{
    json_t *lists = words->count > 0 ? json_array() : NULL;

    for (size_t i = 0; i < words->count; i++) {
        json_array_append_new(lists, read_places(words->items[i]));
    }
    return lists;
}

json_t *request_words_paths(const struct words *words)
{
    json_t *paths = request_words_place_lists(words);

    for (size_t i = 0; i < json_array_size(paths); i++) {
        if (json_array_size(json_array_get(paths, i)) < 2) {
            options_refuse(
                program, "a path needs at least two places in one argument, as in --path '1 2 3'");
        }
    }
    return paths;
}

json_t *request_words_areas(const struct words *words)
{
    json_t *list = words->count > 0 ? json_array() : NULL;

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (looks_like_coordinates(word)) {
            json_array_append_new(list, json_pack("{s:o}", "corners", read_places(word)));
        } else if (!append_range(list, word)) {
            json_array_append_new(list, read_id_or_name(word));
        }
    }
    return list;
}

/* A value that is JSON, such as 2, true or "2", has that type. Any other value is text. */
json_t *request_words_params(const struct words *words)
{
    json_t *params = words->count > 0 ? json_object() : NULL;

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        size_t length = strcspn(word, "=");
        if (length == 0 || !word[length]) {
            options_refuse(program, "--param takes NAME=VALUE, not '%s'", word);
        }
        json_t *value = json_loads(word + length + 1, JSON_DECODE_ANY, NULL);
        if (json_object_setn_new(params, word, length,
                                 value ? value : request_words_number_or_text(word + length + 1))) {
            options_refuse(program, "an argument is not UTF-8");
        }
    }
    return params;
}

json_t *request_words_vehicles(const struct words *words)
{
    json_t *list = words->count > 0 ? json_array() : NULL;

    for (size_t i = 0; i < words->count; i++) {
        if (!append_range(list, words->items[i])) {
            json_array_append_new(list, request_words_number_or_text(words->items[i]));
        }
    }
    return list;
}
