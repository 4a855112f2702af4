/* Finds and reads script files. A script's path is KIND/NAME.lua, such as assign/nearest.lua. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

#define SCRIPT_POLICIES "assign"
#define SCRIPT_PROTOCOLS "protocols"
#define SCRIPT_SENSORS "sensors"
#define SCRIPT_MODELS "models"
#define SCRIPT_LIBRARIES "lib"

/* Dots and slashes are excluded, because a name can come from a request and ends up in a path. */
#define SCRIPT_NAME_ALPHABET "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
enum { SCRIPT_MAX_NAME = 64, SCRIPT_MAX_BYTES = 256 << 10 };

/* The folders are searched in this order, so that a user's file overrides a shipped file. Any
 * folder may be NULL. */
struct script_folders {
    const char *own;
    const char *fleets;
    const char *shipped;
};

bool script_check_name(const char *name, struct error *err);

/* Whether a file's name is a valid script name followed by ".lua". */
bool script_is_file_name(const char *file_name);

/* Fails if the text contains zero bytes. Replaces bytes that are not UTF-8, such as those of a
 * comment in Latin-1. */
bool script_clean_text(struct buffer *text, const char *name, struct error *err);

/* Appends the script's text. A script that is in no folder is ERROR_NOT_FOUND. */
bool script_read(const struct script_folders *folders, const char *kind, const char *name,
                 struct buffer *text, struct error *err);

/* Whether the user has a file of that name, which hides any shipped file. */
bool script_is_own(const struct script_folders *folders, const char *kind, const char *name);
