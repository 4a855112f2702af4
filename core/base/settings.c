#include "core/base/settings.h"

#include <assert.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/data_folder.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum { SETTING_COUNT = 9, MAX_PREFIX = 100 };

struct setting_rows {
    struct option_row rows[SETTING_COUNT];
};

struct reading {
    struct setting_rows table;
    FILE *file;
    int line;
    int failed_line; /* 0 while all is well */
    struct error failure;
};

/* Text that was read from the file, which is in use until the program ends. */
static char *kept_values[SETTING_COUNT];

struct settings settings_defaults(void)
{
    return (struct settings){
        .mqtt_port = -1,
        .client_id = "bandada-ingest",
        .topic_prefix = SETTINGS_DEFAULT_PREFIX,
    };
}

static bool check_prefix(const char *prefix, struct error *err)
{
    size_t length = strlen(prefix);

    return (length <= MAX_PREFIX && text_is_utf8(prefix, length) && !strpbrk(prefix, "+#") &&
            prefix[0] != '$' && prefix[length - 1] != '/') ||
           FAIL(err, ERROR_INVALID, "bad_option",
                "must be up to %d bytes of text with no + or #, no $ first and no / last",
                MAX_PREFIX);
}

static struct setting_rows describe(struct settings *settings)
{
    return (struct setting_rows){ {
        { "mqtt-host", OPTION_TEXT, &settings->mqtt_host, "HOST", .help = "a broker of your own" },
        { "mqtt-port", OPTION_INTEGER, &settings->mqtt_port, "PORT",
          "its port (default 1883), or the private broker's (default 11883; 0 picks one)",
          .max = UINT16_MAX },
        { "mqtt-username", OPTION_TEXT, &settings->mqtt_username, "NAME",
          .help = "for the broker" },
        { "mqtt-password", OPTION_TEXT, &settings->mqtt_password, "WORD",
          .help = "for the broker" },
        { "client-id", OPTION_TEXT, &settings->client_id, "ID",
          .help = "names ingest's session at the broker" },
        { "topic-prefix", OPTION_TEXT, &settings->topic_prefix, "PREFIX",
          "what each topic starts with", .check = check_prefix },
        { "auto-register", OPTION_SWITCH, &settings->auto_register,
          .help = "register missions, tasks, drones and sensors on first sight" },
        { "retention-days", OPTION_REAL, &settings->retention_days, "DAYS",
          "delete samples older than this; 0 keeps all", .max = 100000 },
        { "retention-mb", OPTION_REAL, &settings->retention_mb, "MB",
          "delete the oldest samples beyond this size; 0 keeps all", .max = 1e9 },
    } };
}

static size_t find_row(const struct setting_rows *table, const char *name)
{
    size_t index = 0;

    while (index < SETTING_COUNT && strcmp(table->rows[index].name, name) != 0) {
        index++;
    }
    return index;
}

struct option_row settings_flag(struct settings *settings, const char *name)
{
    struct setting_rows table = describe(settings);

    if (strcmp(name, "data") == 0) {
        return (struct option_row)DATA_OPTION(settings->data);
    }
    assert(find_row(&table, name) < SETTING_COUNT);
    return table.rows[find_row(&table, name)];
}

static bool apply(struct reading *reading, const char *key, const char *value, struct error *err)
{
    size_t index = find_row(&reading->table, key);
    struct error why;

    if (index == SETTING_COUNT) {
        return FAIL(err, ERROR_INVALID, "bad_setting", "there is no setting '%s'", key);
    }
    if (kept_values[index]) {
        return FAIL(err, ERROR_INVALID, "bad_setting", "%s is set twice", key);
    }
    kept_values[index] = text_format("%s", value);
    return option_assign(&reading->table.rows[index], kept_values[index], &why) ||
           FAIL(err, ERROR_INVALID, "bad_setting", "%s %s", key, why.message);
}

static int take_setting(void *context, const char *section, const char *key, const char *value)
{
    struct reading *reading = context;

    (void)section; /* headings are the user's own */
    if (!reading->failed_line && !apply(reading, key, value, &reading->failure)) {
        reading->failed_line = reading->line;
    }
    return !reading->failed_line;
}

/* inih would take an indented line for more of the value above it. */
static char *read_line(char *line, int size, void *context)
{
    struct reading *reading = context;

    if (!fgets(line, size, reading->file)) {
        return NULL;
    }
    const char *text = line + strspn(line, " \t");
    reading->line++;
    return memmove(line, text, strlen(text) + 1);
}

static bool read_file(struct settings *settings, const char *path, struct error *err)
{
    struct reading reading = { .table = describe(settings), .file = fopen(path, "re") };

    if (!reading.file) {
        return errno == ENOENT || errno == ENOTDIR || FAIL_ERRNO(err, "cannot read %s", path);
    }
    int bad_line = ini_parse_stream(read_line, &reading, take_setting, &reading);
    fclose(reading.file);
    return bad_line == 0 ||
           FAIL(err, ERROR_INVALID, "bad_setting", "%s, line %d: %s", path, bad_line,
                bad_line == reading.failed_line ? reading.failure.message
                                                : "expected NAME = VALUE");
}

void settings_parse(struct settings *settings, const struct program_usage *usage, int argc,
                    char **argv)
{
    struct error err;

    options_parse(usage, argc, argv);
    if (!settings->data) {
        return;
    }
    char *path = text_format("%s/" SETTINGS_FILE, settings->data);
    bool ok = read_file(settings, path, &err);
    free(path);
    if (!ok) {
        exit(program_status(false, &err));
    }
    options_parse(usage, argc, argv); /* the flags have the last word */
}
