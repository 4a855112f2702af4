/* Has bandada-gdal do one job on a user's files. That program can open nothing itself, so the files
 * that are handed to it here are all that it can read. ingest/gdal/main.c lists the jobs. */
#pragma once

#include "core/base/json.h"

enum { GDAL_MAX_FILES = 8 };

/* The main file, and then its sidecars. A zeroed set is empty. */
struct gdal_files {
    char *names[GDAL_MAX_FILES];
    int fds[GDAL_MAX_FILES];
    size_t count;
};

/* Some formats need the file's name: a sidecar is found by it, and an SRTM tile is placed by it.
 * Only the last part of a name is used. The first function keeps a duplicate of `fd`, which must
 * be an ordinary file. */
bool gdal_files_add(struct gdal_files *files, const char *name, int fd, struct error *err);
bool gdal_files_add_bytes(struct gdal_files *files, const char *name, const void *bytes,
                          size_t length, struct error *err);

/* Adds the sidecars that lie beside the file at `path`, such as its .prj. They are named
 * after the main file, which must have been added. */
bool gdal_files_add_sidecars(struct gdal_files *files, const char *path, struct error *err);

/* Adds the file at `path`, and its sidecars. */
bool gdal_files_add_path(struct gdal_files *files, const char *path, struct error *err);

void gdal_files_close(struct gdal_files *files);

/* Waits for the job, which ends itself at its time limit. Takes over `options`, which may be NULL.
 * Returns the job's reply as a new reference, or fails with the job's own error. */
json_t *gdal_call(const char *job, const struct gdal_files *files, json_t *options,
                  struct error *err);

/* Likewise for one file that is in memory. */
json_t *gdal_call_on_bytes(const char *job, const char *name, const void *bytes, size_t length,
                           json_t *options, struct error *err);
