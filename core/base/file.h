/* Reading and replacing whole files, and creating and removing folders. */
#pragma once

#include <stddef.h>

#include "core/base/buffer.h"
#include "core/base/error.h"

/* Appends the file to `content`. A missing file is ERROR_NOT_FOUND, and one of more than
 * `limit` bytes is ERROR_TOO_LARGE. */
bool file_read(const char *path, size_t limit, struct buffer *content, struct error *err);

/* Maps the file into memory until the program ends. */
bool file_map(const char *path, const char **bytes, size_t *length, struct error *err);

/* Replaces the file atomically: readers see the old text or the new, never a part. */
bool file_replace(const char *path, const char *text, struct error *err);

/* Like file_replace, but only the file's owner can read it. */
bool file_replace_privately(const char *path, const char *text, struct error *err);

/* Like file_replace, but the new text survives a power cut. The file must be in the working
 * directory. */
bool file_replace_durably(const char *name, const char *text, struct error *err);

/* Adds text to the end of a file that exists, and syncs the file. After a failure, a part of the
 * text may have been added. */
bool file_append_durably(const char *path, const char *text, struct error *err);

/* Writes to standard output, and reports a failure such as a full disk. */
bool file_print(const char *text, struct error *err);

/* Creates the folder and any missing parents. */
bool file_make_folder(const char *path, struct error *err);

/* Like file_make_folder, but only the owner may enter a folder that it creates. */
bool file_make_private_folder(const char *path, struct error *err);

/* Creates a new folder under TMPDIR. The caller frees its path, which is absolute. */
char *file_make_temporary_folder(struct error *err);

/* Removes the folder and its contents. Symbolic links are removed, not followed. */
bool file_remove_folder(const char *path, struct error *err);

/* The path of something shipped with this program, relative to the folder of its executable:
 * "bandada-ground" or SHIPPED_FOLDER "/lua". The caller frees it. */
char *file_beside_program(const char *relative);
#define SHIPPED_FOLDER "../share/bandada"
