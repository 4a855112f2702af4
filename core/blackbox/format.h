/* The file format of the black box: one SQLite file for each run of a vehicle's program. */
#pragma once

#define BLACKBOX_FOLDER "blackbox"
#define BLACKBOX_PATTERN "[0-9][0-9][0-9][0-9][0-9][0-9].db"

enum { BLACKBOX_APPLICATION_ID = 0x42424f58, BLACKBOX_VERSION = 1 };

/* `time` is the fleet's time, and is NULL until the vehicle has learnt it. `uptime` counts from the
 * start of the run. Both are in milliseconds. `text` is JSON if the kind is "telemetry". */
#define BLACKBOX_SCHEMA                                                                            \
    "CREATE TABLE run (vehicle_id INTEGER NOT NULL, version TEXT NOT NULL);"                       \
    "CREATE TABLE entry (id INTEGER PRIMARY KEY, time INTEGER, uptime INTEGER NOT NULL,"           \
    " kind TEXT NOT NULL, text TEXT NOT NULL);"
