/* Knows whether fleet.db or telemetry.db has vanished or is damaged, without opening the file. The
 * facts are kept as empty files beside the database, so that every program sees them, and so that
 * they can be written on a full disk. These functions ignore any other database. */
#pragma once

#include "core/base/error.h"

/* Whether the database's folder shows that the database has been created before. */
bool condition_was_created(const char *path);
void condition_note_created(const char *path);

/* Fails as "database_missing" if the database was created before, and is missing or empty. */
bool condition_check_present(const char *path, struct error *err);

/* Fills in "database_missing" and returns false. `state` is a phrase such as "is empty". */
bool condition_fail_as_missing(const char *path, const char *state, struct error *err);

/* Notes the damage, fills in "database_damaged" and returns false. */
bool condition_fail_as_damaged(const char *path, const char *detail, struct error *err);
bool condition_is_damaged(const char *path);
void condition_note_sound(const char *path);

/* Fails if the database has vanished or has been found damaged. It takes no lock. */
bool condition_check(const char *path, struct error *err);

/* The endings of the notes' names. */
#define CONDITION_CREATED "-created"
#define CONDITION_DAMAGED "-damage-found"
