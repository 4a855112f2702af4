/* A script set is a copy in memory of the scripts that vehicles run: a JSON object that maps paths,
 * such as "protocols/measure.lua", to their text. A set is never changed once it has been made, so
 * threads may share it. */
#pragma once

#include "core/script/bundle.h"

/* Reads the protocols, sensor drivers and libraries of one folder, which may be NULL or missing,
 * and returns a new reference. A radio loop must leave this to a job.
 *
 * A file that cannot be read becomes a script that raises the reason. But a failing disk must not
 * take away what stops and lands a vehicle, so those files keep their text from `previous`, which
 * may be NULL. */
json_t *script_set_read(const char *folder, const json_t *previous);

/* Returns a new set that has the files of both. Where both have a path, `upper` wins. Either may be
 * NULL. */
json_t *script_set_overlay(const json_t *lower, const json_t *upper);

/* Whether the path is in the folder `kind`, such as SCRIPT_SENSORS. */
bool script_path_is_of_kind(const char *path, const char *kind);
