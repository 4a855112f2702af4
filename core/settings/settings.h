/* The settings that a server's programs share, read from the settings file. Each setting is also a
 * flag, and the flag overrides the file. */
#pragma once

#include <stdint.h>

#include "core/config/fleet_defaults.h"
#include "core/mesh/tdma.h"
#include "core/settings/settings_file.h"

#define SETTINGS_DEFAULT_PREFIX "d112"
#define FIELD_DEFAULT_MODEL "kriging"

struct settings {
    const char *data;      /* the data folder, which holds the file; a flag only */
    bool no_auth;          /* a flag only, so that no file can leave a server open */
    const char *mqtt_host; /* NULL for the private broker */
    int64_t mqtt_port;     /* negative when it is not set */
    const char *mqtt_username;
    const char *mqtt_password;
    bool mqtt_tls;
    const char *mqtt_ca; /* NULL for the system's certificate authorities */
    bool mqtt_requests;
    const char *broker_listen; /* these three may be NULL */
    const char *broker_certificate;
    const char *broker_certificate_key;
    const char *client_id;
    const char *topic_prefix;
    bool auto_register;
    int64_t retention_days; /* 0 means no limit, here and in retention_mb */
    int64_t retention_mb;

    const char *url; /* NULL if it is not known */
    bool public_read;
    const char *allow_origins; /* this and the groups are space-separated lists, or NULL */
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
    const char *assign; /* NULL for the default policies */
    double autonomy_s;

    const char *field_model;

    const char *mbtiles; /* these three may be NULL */
    const char *tile_url;
    const char *tile_attribution;
    int64_t tile_zoom;
};

struct settings settings_defaults(void);

/* Returns the option row for the setting with this name, or for "data" or "no-auth", so that a
 * program can accept it as a flag. */
struct option_row settings_flag(struct settings *settings, const char *name);

/* Like options_parse, but also reads the data folder's settings file, if there is one. Flags
 * override the file. Exits with 1 after an error in the file, naming the line. */
void settings_parse(struct settings *settings, const struct program_usage *usage, int argc,
                    char **argv);

/* Reads only the settings file, for a command that has found its data folder by other means. */
void settings_load(struct settings *settings);

/* Returns the origin of a tile-url, in the form that a Content-Security-Policy needs. The caller
 * frees it. */
char *settings_tile_origin(const char *tile_url);
