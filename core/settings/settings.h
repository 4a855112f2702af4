/* The settings file that a server's programs share. A setting is also a flag, which overrides it.
 */
#pragma once

#include <stdint.h>

#include "core/config/fleet_defaults.h"
#include "core/mesh/tdma.h"
#include "core/settings/settings_file.h"

#define SETTINGS_DEFAULT_PREFIX "d112"

struct settings {
    const char *data;      /* the folder that holds the file; only a flag */
    bool no_auth;          /* only a flag too, so that no file can leave a server open */
    const char *mqtt_host; /* NULL for the private broker */
    int64_t mqtt_port;     /* negative when it is not set */
    const char *mqtt_username;
    const char *mqtt_password;
    bool mqtt_tls;
    const char *mqtt_ca; /* NULL for the system's authorities */
    bool mqtt_requests;
    const char *broker_listen; /* these three may be NULL */
    const char *broker_certificate;
    const char *broker_certificate_key;
    const char *client_id;
    const char *topic_prefix;
    bool auto_register;
    int64_t retention_days; /* these two are 0 for no limit */
    int64_t retention_mb;

    const char *url; /* NULL if it is not known */
    bool public_read;
    const char *allow_origins; /* lists with spaces between, or NULL */
    const char *admin_groups;
    const char *operator_groups;
    const char *viewer_groups;
    bool nginx_users;
    int64_t rate_limit;

    bool no_ground;
    const char *radio; /* NULL for none */
    struct tdma_schedule schedule;
    bool admit_plain;
    struct flight_limits limits;
    double endurance_s;
    double linger_s;
    const char *assign; /* NULL for the usual policies */
    double autonomy_s;

    const char *mbtiles; /* these three may be NULL */
    const char *tile_url;
    const char *tile_attribution;
    int64_t tile_zoom;
};

struct settings settings_defaults(void);

/* The row of the setting with this name, or of "data" or "no-auth", for a program that takes it as
 * a flag. */
struct option_row settings_flag(struct settings *settings, const char *name);

/* As options_parse, with the data folder's file, if it has one, under the flags. Exits 1 for a
 * fault in the file, naming its line. */
void settings_parse(struct settings *settings, const struct program_usage *usage, int argc,
                    char **argv);

/* The file alone, for a command that has found its data folder by other means. */
void settings_load(struct settings *settings);

/* Where a tile-url leads, as a Content-Security-Policy names it. The caller frees it. */
char *settings_tile_origin(const char *tile_url);
