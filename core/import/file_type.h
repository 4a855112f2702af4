/* Tells what a file to import is: a site, an elevation model, a mission's export or a flight log.
 * Every door that takes a file asks here, so that they all agree. */
#pragma once

#include "core/formats/recording.h"

enum file_kind { FILE_SITE, FILE_ELEVATION_MODEL, FILE_MISSION_EXPORT, FILE_FLIGHT_LOG };

struct file_type {
    enum file_kind kind;
    const char *title;      /* for messages, such as "a MAVLink log" */
    recording_reader *read; /* NULL for a site or a model */
};

/* The content decides, except for the formats that have no signature. `name` may be a path, or "".
 * A file of no other kind counts as a site, and the site's readers say what is wrong with it. */
const struct file_type *file_type_of(const char *name, struct recording *file);
