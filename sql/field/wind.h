/* The recent measured wind, from readings of its speed and its direction. */
#pragma once

#include "sql/field/reading_search.h"

/* Gives where the air moves to, in metres each second. It is NAN without a recent reading of both
 * the speed and the direction. */
bool wind_load(struct reading_store *store, const struct reading_area *area, int64_t time_ms,
               struct geo_offset *wind, struct error *err);

bool wind_is_direction(const char *magnitude);
