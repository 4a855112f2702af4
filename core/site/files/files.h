/* Reads and writes site files. docs/site.md says what is read from each format. */
#pragma once

#include "core/base/buffer.h"
#include "core/site/reading/reading.h"

/* Detects the format from the content. Fails as "crs_needed" if the user must name the projection.
 * Free the site even after a failure. */
bool site_read(const char *bytes, size_t length, struct site_options options, struct site *site,
               struct error *err);

/* Like site_read, but reads the file at `options.name`, and a shapefile's sidecars. Error messages
 * begin with its path. */
bool site_read_file(struct site_options options, struct site *site, struct error *err);

struct site_format {
    const char *name; /* also the file extension */
    const char *media_type;
    void (*write)(const struct site *site, struct buffer *output);
};

/* Accepts "geojson", "kml", "csv" or "plan". NULL means "geojson". */
const struct site_format *site_format_named(const char *name, struct error *err);
