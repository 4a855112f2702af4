#pragma once

#include <stddef.h>

#include "core/base/buffer.h"
#include "core/base/error.h"

/* Appends the file to `content`. A missing file is ERROR_NOT_FOUND, and one of more than
 * `limit` bytes is ERROR_TOO_LARGE. */
bool file_read(const char *path, size_t limit, struct buffer *content, struct error *err);

/* The whole file in memory, until the program ends, without reading it all at once. */
bool file_map(const char *path, const char **bytes, size_t *length, struct error *err);

/* Readers see the old text or the new, never a part. */
bool file_replace(const char *path, const char *text, struct error *err);

/* The same for a secret: only its owner can read it. */
bool file_replace_privately(const char *path, const char *text, struct error *err);

/* The same for a file of the working directory, and it outlasts a power cut. */
bool file_replace_durably(const char *name, const char *text, struct error *err);

/* To standard output, which may be a file on a full disk. */
bool file_print(const char *text, struct error *err);

/* Creates the folder and any missing parents. */
bool file_make_folder(const char *path, struct error *err);

/* The same, but if it is new, only its owner may enter. */
bool file_make_private_folder(const char *path, struct error *err);

/* Creates a new folder under TMPDIR. The caller frees its path, which is absolute. */
char *file_make_temporary_folder(struct error *err);

/* Removes the folder and all that is in it; links are removed, not followed. */
bool file_remove_folder(const char *path, struct error *err);

/* The path of something shipped with this program, relative to the folder of its executable:
 * "bandada-ground" or SHIPPED_FOLDER "/lua". The caller frees it. */
char *file_beside_program(const char *relative);
#define SHIPPED_FOLDER "../share/bandada"
