/* Sites in files. docs/site.md says what is taken from each format. */
#pragma once

#include "core/base/buffer.h"
#include "core/site/site.h"

/* The format is known by the content. Polygons that do not say what they are become `areas_as`.
 * Free the site even after a failure. */
bool site_read(const char *bytes, size_t length, enum site_kind areas_as, struct site *site,
               struct error *err);

/* The same for a file, whose path then begins any error. */
bool site_read_file(const char *path, enum site_kind areas_as, struct site *site,
                    struct error *err);

struct site_format {
    const char *name; /* and the ending of its files */
    const char *media_type;
    void (*write)(const struct site *site, struct buffer *output);
};

/* "geojson", "kml" or "csv"; the first for NULL. */
const struct site_format *site_format_named(const char *name, struct error *err);
