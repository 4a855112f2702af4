/* Tells what a file to import is: a site, an elevation model, a mission's export or a flight log.
 * Every door that takes a file asks here, so that they all agree. */
#pragma once

#include "core/formats/recording.h"

#define FLIGHT_LOG_FORMATS                                                                         \
    "ArduPilot .bin and .log, PX4 .ulg, .tlog, CSV from Airdata, Litchi or Bandada, and GPX "      \
    "tracks with times"

enum file_kind {
    FILE_SITE,
    FILE_ELEVATION_MODEL,
    FILE_MISSION_EXPORT,
    FILE_FLIGHT_LOG,
    FILE_OTHER_RECORD, /* has places, but is no site, and has no reader */
};

struct file_type {
    enum file_kind kind;
    const char *title;      /* for messages, such as "a MAVLink log" */
    const char *format;     /* for programs; NULL unless it is a log or an export */
    recording_reader *read; /* likewise */
};

/* What the user wants of the file. It decides only for a track, which may be a flight or the
 * outline of an area, and for JSON, which may be a site or an export. */
enum file_use { USE_UNSAID, USE_AS_AREA, USE_AS_FLIGHT };

/* The content decides, except for the formats that have no signature. `name` may be a path, or "".
 * A file of no other kind counts as a site, and the site's readers say what is wrong with it. */
const struct file_type *file_type_for(const char *name, struct recording *file, enum file_use use);
