#include "core/settings/settings.h"

#include <assert.h>
#include <regex.h>
#include <string.h>

#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/ipc/net.h"
#include "core/mesh/radio/pairs.h"

enum { SETTING_COUNT = 46, MAX_PREFIX = 100 };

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
        .autonomy_s = FLEET_AUTONOMY_S,
        .field_model = FIELD_DEFAULT_MODEL,
        .tile_zoom = 19,
        .rate_limit = 200,
    };
}

static bool check_host(const char *host, struct error *err)
{
    const char *colon = strchr(host, ':');
    bool has_port = colon && !strchr(colon + 1, ':'); /* an IPv6 address has several */

    return (!has_port && !strpbrk(host, "/ ")) ||
           FAIL(err, ERROR_INVALID, "bad_option",
                "must be only a host name or an address; set the port with mqtt-port");
}

static bool check_prefix(const char *prefix, struct error *err)
{
    size_t length = strlen(prefix);

    return (length <= MAX_PREFIX && text_is_utf8(prefix, length) && !strpbrk(prefix, "+#") &&
            prefix[0] != '$' && prefix[length - 1] != '/') ||
           FAIL(err, ERROR_INVALID, "bad_option",
                "must be up to %d bytes of text with no + or #, and must not start with $ or end "
                "with /",
                MAX_PREFIX);
}

char *settings_tile_origin(const char *tile_url)
{
    static const char any_host[] = "{s}.";
    const char *host = strstr(tile_url, "//") + 2;
    bool has_subdomains = strncmp(host, any_host, strlen(any_host)) == 0;
    const char *rest = has_subdomains ? host + strlen(any_host) : host;

    return text_format("%.*s%s%.*s", (int)(host - tile_url), tile_url, has_subdomains ? "*." : "",
                       (int)strcspn(rest, "/"), rest);
}

static bool require_match(const char *text, const char *pattern, const char *example,
                          struct error *err)
{
    regex_t compiled;

    regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
    bool matches = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches || FAIL(err, ERROR_INVALID, "bad_option", "must be like %s", example);
}

/* The check is strict because the URL's host goes into nginx's configuration, and because Leaflet
 * fills in only these placeholders. */
static bool check_tile_url(const char *url, struct error *err)
{
    bool has_placeholders = strstr(url, "{z}") && strstr(url, "{x}") && strstr(url, "y}");

    return require_match(
        has_placeholders ? url : "",
        "^https?://(\\{s}\\.)?[A-Za-z0-9.-]+(:[0-9]+)?/([!-z|~]|\\{([xyzr]|-y)})*$",
        "https://tiles.example.org/{z}/{x}/{y}.png", err);
}

#define ORIGIN "https?://([a-z0-9.-]+|\\[[0-9a-f:]+])(:[0-9]+)?"

static bool check_url(const char *url, struct error *err)
{
    return require_match(url, "^" ORIGIN "(/[A-Za-z0-9._~/-]*)?$", "https://example.org/fleet/",
                         err);
}

static bool check_origins(const char *origins, struct error *err)
{
    return require_match(origins, "^" ORIGIN "([, ]+" ORIGIN ")*$",
                         "https://a.example.org https://b.example.org:8443, with no path and no *",
                         err);
}

static bool check_policy(const char *name, struct error *err)
{
    return require_match(name, "^[A-Za-z0-9_-]+$", "swarm or nearest, with no .lua", err);
}

static bool check_model(const char *name, struct error *err)
{
    return require_match(name, "^[A-Za-z0-9_-]{1,64}$", FIELD_DEFAULT_MODEL ", with no .lua", err);
}

static bool check_listener(const char *address, struct error *err)
{
    struct sockaddr_in parsed;

    return require_match(address, "^[0-9.]+:[0-9]+$", "0.0.0.0:8883", err) &&
           net_parse_address(address, &parsed, err);
}

static struct setting_rows describe(struct settings *settings)
{
    return (struct setting_rows){ {
        { "mqtt-host", OPTION_TEXT, &settings->mqtt_host, "HOST", "your own MQTT broker",
          .check = check_host },
        { "mqtt-port", OPTION_INTEGER, &settings->mqtt_port, "PORT",
          "its port (default 1883), or the private broker's (default 11883; 0 picks one)",
          .max = UINT16_MAX },
        { "mqtt-username", OPTION_TEXT, &settings->mqtt_username, "NAME",
          .help = "for the broker" },
        { "mqtt-password", OPTION_TEXT, &settings->mqtt_password, "WORD",
          .help = "for the broker" },
        { "mqtt-tls", OPTION_SWITCH, &settings->mqtt_tls, .help = "reach your broker over TLS" },
        { "mqtt-ca", OPTION_TEXT, &settings->mqtt_ca, "FILE",
          .help = "the broker's certificate authority, if the system does not trust it" },
        { "mqtt-requests", OPTION_SWITCH, &settings->mqtt_requests,
          .help = "take flight requests and commands from your broker" },
        { "broker-listen", OPTION_TEXT, &settings->broker_listen, "ADDRESS:PORT",
          "where drones reach the private broker from the network", .check = check_listener },
        { "broker-certificate", OPTION_TEXT, &settings->broker_certificate, "FILE",
          .help = "the TLS certificate for broker-listen" },
        { "broker-certificate-key", OPTION_TEXT, &settings->broker_certificate_key, "FILE",
          .help = "that certificate's key" },
        { "url", OPTION_TEXT, &settings->url, "ADDRESS",
          "the console's address, as browsers see it", .check = check_url },
        { "public-read", OPTION_SWITCH, &settings->public_read,
          .help = "let clients with no token read /task/:id and /telemetry" },
        { "allow-origins", OPTION_TEXT, &settings->allow_origins, "LIST",
          "other sites whose pages may call the API", .check = check_origins },
        { "nginx-users", OPTION_SWITCH, &settings->nginx_users,
          .help = "take users and groups from nginx's sign-in" },
        { "admin-groups", OPTION_TEXT, &settings->admin_groups, "LIST",
          .help = "nginx groups whose users are admins" },
        { "operator-groups", OPTION_TEXT, &settings->operator_groups, "LIST",
          .help = "nginx groups whose users are operators" },
        { "viewer-groups", OPTION_TEXT, &settings->viewer_groups, "LIST",
          .help = "nginx groups whose users are viewers" },
        { "rate-limit", OPTION_INTEGER, &settings->rate_limit, "N",
          "requests a second for each user or token; 0 for no limit", .max = 1e6 },
        { "no-ground", OPTION_SWITCH, &settings->no_ground,
          .help = "only record and serve telemetry" },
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
          "relay:HOST:PORT, broadcast:ADDRESS:PORT or serial:DEVICE:BAUD; for pairs of radios, "
          "one link for each vehicle, separated by commas",
          .check = radio_list_check, .is_list = true },
        TDMA_OPTIONS(settings->schedule),
        { "admit-plain", OPTION_SWITCH, &settings->admit_plain,
          .help = "also fly vehicles that have only the original schema, and no key" },
        FLEET_LIMIT_OPTIONS(settings->limits),
        { "emergency-landings", OPTION_SWITCH, &settings->limits.allows_emergency_landings,
          .help = "vehicles may land anywhere on the site, so those with no RTL height may fly" },
        { "endurance", OPTION_REAL, &settings->endurance_s, "SECONDS",
          "how long a full battery flies", .min = 60, .max = 86400 },
        { "linger", OPTION_REAL, &settings->linger_s, "SECONDS",
          "how long vehicles stay airborne after a mission", .max = FLEET_LONGEST_LINGER_S },
        { "assign", OPTION_TEXT, &settings->assign, "POLICY",
          "the default policy; with swarm, the vehicles choose points and share heights",
          .check = check_policy },
        { "autonomy", OPTION_REAL, &settings->autonomy_s, "SECONDS",
          "how long a swarm flies on without the ground", .min = 30, .max = 3600 },
        { "field-model", OPTION_TEXT, &settings->field_model, "MODEL",
          "the Lua model that estimates the field", .check = check_model },
        { "mbtiles", OPTION_TEXT, &settings->mbtiles, "FILE", .help = "the console's map" },
        { "tile-url", OPTION_TEXT, &settings->tile_url, "ADDRESS",
          "a tile server for the map, instead of mbtiles", .check = check_tile_url },
        { "tile-zoom", OPTION_INTEGER, &settings->tile_zoom, "N",
          "the tile server's highest zoom level", .max = 24 },
        { "tile-attribution", OPTION_TEXT, &settings->tile_attribution, "TEXT",
          .help = "the map's attribution" },
    } };
}

struct option_row settings_flag(struct settings *settings, const char *name)
{
    struct setting_rows table = describe(settings);
    size_t index = option_find(table.rows, SETTING_COUNT, name);

    if (strcmp(name, "no-auth") == 0) {
        return (struct option_row){ name, OPTION_SWITCH, &settings->no_auth,
                                    .help = "open HTTP and MQTT to every user of this machine" };
    }
    assert(index < SETTING_COUNT || strcmp(name, "data") == 0);
    return index < SETTING_COUNT ? table.rows[index]
                                 : (struct option_row)DATA_OPTION(settings->data);
}

static void apply_implied_settings(struct settings *settings)
{
    settings->limits.shares_heights |=
        settings->assign && strcmp(settings->assign, FLEET_SWARM_POLICY) == 0;
}

void settings_parse(struct settings *settings, const struct program_usage *usage, int argc,
                    char **argv)
{
    struct setting_rows table = describe(settings);

    settings_file_parse(usage, &settings->data, table.rows, SETTING_COUNT, NULL, argc, argv);
    apply_implied_settings(settings);
}

void settings_load(struct settings *settings)
{
    struct setting_rows table = describe(settings);

    settings_file_load(settings->data, table.rows, SETTING_COUNT, NULL);
    apply_implied_settings(settings);
}
