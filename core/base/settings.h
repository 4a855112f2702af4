/* The settings file that a server's programs share. A setting is also a flag, which overrides it.
 */
#pragma once

#include <stdint.h>

#include "core/base/fleet_defaults.h"
#include "core/base/settings_file.h"
#include "core/mesh/tdma.h"

#define SETTINGS_DEFAULT_PREFIX "d112"

struct settings {
    const char *data;      /* the folder that holds the file; only a flag */
    const char *mqtt_host; /* NULL for this machine */
    int64_t mqtt_port;     /* negative when it is not set */
    const char *mqtt_username;
    const char *mqtt_password;
    const char *client_id;
    const char *topic_prefix;
    bool auto_register;
    int64_t retention_days; /* these two are 0 for no limit */
    int64_t retention_mb;

    const char *radio; /* NULL for none */
    struct tdma_schedule schedule;
    bool admit_plain;
    struct flight_limits limits;
    double endurance_s;
    double linger_s;

    const char *mbtiles; /* these three may be NULL */
    const char *tile_url;
    const char *tile_attribution;
    int64_t tile_zoom;
};

struct settings settings_defaults(void);

/* The row of the setting with this name, or of "data", for a program that takes it as a flag. */
struct option_row settings_flag(struct settings *settings, const char *name);

/* As options_parse, with the data folder's file, if it has one, under the flags. Exits 1 for a
 * fault in the file, naming its line. */
void settings_parse(struct settings *settings, const struct program_usage *usage, int argc,
                    char **argv);

/* Where a tile-url leads, as a Content-Security-Policy names it. The caller frees it. */
char *settings_tile_origin(const char *tile_url);
