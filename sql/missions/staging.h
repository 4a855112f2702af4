/* Holds the long lists of a mission that is being imported, in a temporary database on disk. They
 * are checked and sorted there, so neither step needs much memory or a lock on fleet.db. */
#pragma once

#include "core/formats/recording.h"
#include "sql/db/db.h"

struct staging;

/* Returns NULL on failure. The temporary database goes when it is closed, or the program ends. */
struct staging *staging_open(struct error *err);
void staging_close(struct staging *staging);

/* Checks and keeps one item of a list, given as JSON text. The error is "bad_export". */
bool staging_add(struct staging *staging, enum mission_list list, const char *text, size_t length,
                 struct error *err);

/* Call this after the last item. It checks that the lists agree with each other. */
bool staging_check(struct staging *staging, struct error *err);

/* For import.c. The tables are `point`, `measurement` and `event`, with rows in the file's order.
 */
struct db *staging_db(const struct staging *staging);
