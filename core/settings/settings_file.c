#include "core/settings/settings_file.h"

#include <assert.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/text.h"

enum { MAX_SETTINGS = 64, MAX_FILE_BYTES = 65536 };

static const char NO_BREAK_SPACE[] = "\u00a0";

struct reading {
    const struct option_row *known;
    size_t known_count;
    const struct settings_sections *sections; /* without these, headings mean nothing */
    const char *next;
    int line;
    int failed_line; /* 0 while all is well */
    struct error failure;
};

/* The values read from the file. The settings point to them until the program ends. */
static char *kept_values[MAX_SETTINGS];

/* A quoted value is taken literally. In an unquoted value, a # or a ; after a space begins a
 * comment. */
static char *copy_value(const char *text)
{
    const char *closing = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
    size_t length = 0;

    if (closing) {
        return text_format("%.*s", (int)(closing - text - 1), text + 1);
    }
    for (size_t i = 0; text[i] && !(i > length && strchr("#;", text[i])); i++) {
        length = strchr(" \t", text[i]) ? length : i + 1;
    }
    return text_format("%.*s", (int)length, text);
}

/* Takes over both strings. `earlier` may be NULL. */
static char *add_value(char *earlier, char *value)
{
    if (!earlier) {
        return value;
    }
    char *both = text_format("%s %s", earlier, value);
    free(earlier);
    free(value);
    return both;
}

static bool apply(struct reading *reading, const char *key, const char *value, struct error *err)
{
    size_t index = option_find(reading->known, reading->known_count, key);
    struct error why;

    if (index == reading->known_count) {
        return FAIL(err, ERROR_INVALID, "bad_setting", "there is no setting '%s'", key);
    }
    if (kept_values[index] && !reading->known[index].is_list) {
        return FAIL(err, ERROR_INVALID, "bad_setting", "%s is set twice", key);
    }
    kept_values[index] = add_value(kept_values[index], copy_value(value));
    return option_assign(&reading->known[index], kept_values[index], &why) ||
           FAIL(err, ERROR_INVALID, "bad_setting", "%s %s", key, why.message);
}

static bool apply_in_section(struct reading *reading, const char *section, const char *key,
                             const char *value, struct error *err)
{
    const struct settings_sections *sections = reading->sections;
    bool is_known = option_find(reading->known, reading->known_count, key) < reading->known_count;

    if (!sections) {
        return apply(reading, key, value, err);
    }
    char *text = copy_value(value);
    bool ok = sections->take(sections->context, section, key, text, is_known, err) &&
              (!is_known || apply(reading, key, value, err));
    free(text);
    return ok;
}

static int take_setting(void *context, const char *section, const char *key, const char *value)
{
    struct reading *reading = context;

    if (!reading->failed_line &&
        !apply_in_section(reading, section, key, value, &reading->failure)) {
        reading->failed_line = reading->line;
    }
    return !reading->failed_line;
}

/* Gives the parser the next line. It accepts any line ending, and turns no-break spaces, as pasted
 * from a web page, into ordinary spaces. */
static char *next_line(char *line, int size, void *context)
{
    struct reading *reading = context;
    size_t length = strcspn(reading->next, "\r\n");
    const char *end = reading->next + length;

    if (!*reading->next) {
        return NULL;
    }
    snprintf(line, (size_t)size, "%.*s", (int)length, reading->next);
    for (char *space; (space = strstr(line, NO_BREAK_SPACE));) {
        memset(space, ' ', strlen(NO_BREAK_SPACE));
    }
    reading->next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    reading->line++;
    return line;
}

static bool read_text(struct reading reading, const char *path, const struct buffer *text,
                      struct error *err)
{
    if (!text_is_utf8(text->data, text->length) || strlen(text->data) != text->length) {
        return FAIL(err, ERROR_INVALID, "bad_setting", "%s must be saved as UTF-8", path);
    }
    ini_allow_multiline = ini_allow_inline_comments = false;
    ini_max_line = MAX_FILE_BYTES + 1;
    reading.next = text->data;

    int bad_line = ini_parse_stream(next_line, &reading, take_setting, &reading);
    return bad_line == 0 ||
           FAIL(err, ERROR_INVALID, "bad_setting", "%s, line %d: %s", path, bad_line,
                bad_line == reading.failed_line ? reading.failure.message
                                                : "expected NAME = VALUE");
}

void settings_file_load(const char *data, const struct option_row *known, size_t known_count,
                        const struct settings_sections *sections)
{
    char *path = text_format("%s/" SETTINGS_FILE, data);
    struct buffer text = { 0 };
    struct error err;

    assert(known_count <= MAX_SETTINGS);
    bool ok = file_read(path, MAX_FILE_BYTES, &text, &err)
                  ? read_text((struct reading){ known, known_count, .sections = sections }, path,
                              &text, &err)
                  : err.kind == ERROR_NOT_FOUND || errno == ENOTDIR;
    buffer_free(&text);
    free(path);
    if (!ok) {
        exit(program_status(false, &err));
    }
}

void settings_file_parse(const struct program_usage *usage, const char *const *data,
                         const struct option_row *known, size_t known_count,
                         const struct settings_sections *sections, int argc, char **argv)
{
    options_parse(usage, argc, argv);
    if (*data) {
        settings_file_load(*data, known, known_count, sections);
        options_parse(usage, argc, argv); /* again, so that flags override the file */
    }
}
