#include "core/base/settings.h"

#include <assert.h>
#include <regex.h>
#include <string.h>

#include "core/base/data_folder.h"
#include "core/base/text.h"
#include "core/link/channel.h"

enum { SETTING_COUNT = 23, MAX_PREFIX = 100 };

struct setting_rows {
    struct option_row rows[SETTING_COUNT];
};

struct settings settings_defaults(void)
{
    return (struct settings){
        .mqtt_port = -1,
        .client_id = "bandada-ingest",
        .topic_prefix = SETTINGS_DEFAULT_PREFIX,
        .schedule = TDMA_DEFAULT_SCHEDULE,
        .limits = FLEET_DEFAULT_LIMITS,
        .endurance_s = FLEET_ENDURANCE_S,
        .tile_zoom = 19,
    };
}

static bool check_host(const char *host, struct error *err)
{
    const char *colon = strchr(host, ':');
    bool has_port = colon && !strchr(colon + 1, ':'); /* an IPv6 address has several */

    return (!has_port && !strpbrk(host, "/ ")) ||
           FAIL(err, ERROR_INVALID, "bad_option",
                "is a name or an address alone; mqtt-port gives the port");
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

char *settings_tile_origin(const char *tile_url)
{
    static const char any_host[] = "{s}.";
    const char *host = strstr(tile_url, "//") + 2;
    bool has_several = strncmp(host, any_host, strlen(any_host)) == 0;
    const char *rest = has_several ? host + strlen(any_host) : host;

    return text_format("%.*s%s%.*s", (int)(host - tile_url), tile_url, has_several ? "*." : "",
                       (int)strcspn(rest, "/"), rest);
}

/* Its host goes into nginx's configuration, and Leaflet fills in no other braces. */
static bool check_tile_url(const char *url, struct error *err)
{
    regex_t pattern;

    regcomp(&pattern, "^https?://(\\{s}\\.)?[A-Za-z0-9.-]+(:[0-9]+)?/([!-z|~]|\\{([xyzr]|-y)})*$",
            REG_EXTENDED | REG_NOSUB);
    bool matches = regexec(&pattern, url, 0, NULL, 0) == 0;
    regfree(&pattern);
    return (matches && strstr(url, "{z}") && strstr(url, "{x}") && strstr(url, "y}")) ||
           FAIL(err, ERROR_INVALID, "bad_option",
                "must be like https://tiles.example.org/{z}/{x}/{y}.png");
}

static struct setting_rows describe(struct settings *settings)
{
    return (struct setting_rows){ {
        { "mqtt-host", OPTION_TEXT, &settings->mqtt_host, "HOST", "a broker of your own",
          .check = check_host },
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
        { "retention-days", OPTION_INTEGER, &settings->retention_days, "DAYS",
          "delete samples older than this; 0 keeps all", .max = 100000 },
        { "retention-mb", OPTION_INTEGER, &settings->retention_mb, "MB",
          "delete the oldest samples beyond this size; 0 keeps all", .max = 1e9 },
        { "radio", OPTION_TEXT, &settings->radio, "LINK",
          "relay:HOST:PORT, broadcast:ADDRESS:PORT or serial:DEVICE:BAUD",
          .check = channel_check_name },
        TDMA_OPTIONS(settings->schedule),
        { "admit-plain", OPTION_SWITCH, &settings->admit_plain,
          .help = "also fly vehicles that have only the original schema, and no key" },
        FLEET_LIMIT_OPTIONS(settings->limits),
        { "endurance", OPTION_REAL, &settings->endurance_s, "SECONDS",
          "how long a full battery flies", .min = 60, .max = 86400 },
        { "linger", OPTION_REAL, &settings->linger_s, "SECONDS",
          "how long vehicles stay airborne after a mission", .max = FLEET_LONGEST_LINGER_S },
        { "mbtiles", OPTION_TEXT, &settings->mbtiles, "FILE", .help = "the console's map" },
        { "tile-url", OPTION_TEXT, &settings->tile_url, "ADDRESS", "or where browsers get one",
          .check = check_tile_url },
        { "tile-zoom", OPTION_INTEGER, &settings->tile_zoom, "N", "the deepest that it has",
          .max = 24 },
        { "tile-attribution", OPTION_TEXT, &settings->tile_attribution, "TEXT",
          .help = "whom the map credits" },
    } };
}

struct option_row settings_flag(struct settings *settings, const char *name)
{
    struct setting_rows table = describe(settings);
    size_t index = option_find(table.rows, SETTING_COUNT, name);

    assert(index < SETTING_COUNT || strcmp(name, "data") == 0);
    return index < SETTING_COUNT ? table.rows[index]
                                 : (struct option_row)DATA_OPTION(settings->data);
}

void settings_parse(struct settings *settings, const struct program_usage *usage, int argc,
                    char **argv)
{
    struct setting_rows table = describe(settings);

    settings_file_parse(usage, &settings->data, table.rows, SETTING_COUNT, argc, argv);
}
