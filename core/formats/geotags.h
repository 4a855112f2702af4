/* Writes a mission's shots as a table that tells a photogrammetry tool where each picture was
 * taken. docs/cameras.md says how the rows are matched to image files. */
#pragma once

#include "core/base/json.h"

enum geotag_format {
    GEOTAGS_ODM, /* OpenDroneMap's geo.txt */
    GEOTAGS_CSV, /* for PIX4Dmatic and Metashape */
};

/* Zeroed, it is empty. */
struct geotags {
    struct buffer rows;
};

/* Returns false unless the name is "odm" or "csv". */
bool geotags_format_named(const char *name, enum geotag_format *format);

/* Takes a shot as the API shows it. Shots may come in any order. */
void geotags_add(struct geotags *table, const json_t *shot);

/* `first_files` is NULL, or names the file of each drone's first shot: "1:DSC00042.JPG,2:...". The
 * id may be left out if all the shots are one drone's. Fails if two rows would get the same name.
 */
bool geotags_write(struct geotags *table, enum geotag_format format, const char *first_files,
                   struct buffer *output, struct error *err);

void geotags_free(struct geotags *table);
