/* Shows GDAL the files that the caller has handed over, as one read-only folder. */
#pragma once

#include <gdal.h>

#include "core/base/json.h"

#define INPUTS_FOLDER "/vsiinput/"

/* `names` lists the files in the order of their descriptors, and must outlive all reading. */
void inputs_install(const json_t *names);

/* Opens a dataset to read. `kind` is GDAL_OF_RASTER or GDAL_OF_VECTOR, and `options` may be NULL.
 * The error, "unreadable_file", has GDAL's reason. */
GDALDatasetH inputs_open(const char *path, unsigned kind, const char *const *options,
                         struct error *err);

/* Whether GDAL has opened the dataset with that driver, such as "GPKG". */
bool inputs_has_driver(GDALDatasetH dataset, const char *driver);

/* Sets the same error after any call to GDAL has failed. */
void inputs_error(struct error *err);

/* Fails with that error if GDAL's last report was of a failure. GDAL ends a damaged list of
 * features as it ends a whole one, and only reports it. */
bool inputs_check(struct error *err);

/* Reads up to `size` bytes from the start of a file, and returns how many there were. */
size_t inputs_read_start(const char *path, void *bytes, size_t size);
