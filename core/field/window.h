/* Which readings a model is given: those of the 30 minutes that end at the newest reading, thinned
 * to a limit. The server's loader applies the rule to the store, and a trial to a list in memory.
 *
 * Each minute of each sensor has a quota, which is its weighted share of the limit. A minute with
 * more readings is cut into that many equal parts, and the last reading of each part is kept. */
#pragma once

#include "core/field/readings.h"

enum { FIELD_WINDOW_MS = 30 * 60000, FIELD_MAX_READINGS = 20000 };

int field_window_weight(int64_t minute, int64_t newest_minute);
int field_window_quota(double share);

/* The order in which a model gets its readings, oldest first. */
int field_window_compare(const struct field_reading *a, const struct field_reading *b);

/* Moves the readings that a model is given to the front, in order, and returns their number. */
size_t field_window_keep(struct field_reading *items, size_t count);
