/* Decides what in a file is the fence or the keep-out areas that the user has asked for: its
 * polygons and circles, a path, or a list of corners. */
#pragma once

#include "core/site/reading/reading.h"

/* Keeps a path until the whole file is read. Takes ownership of the shape, whose ring has not been
 * ended, and copies the name. */
void area_kinds_offer_path(struct site_reading *reading, struct shape *shape, const char *name,
                           size_t line);

/* These are called once the whole file is read, in this order. The first makes areas of the paths
 * that will serve, and lists the others as skipped. */
bool area_kinds_use_paths(struct site_reading *reading, struct error *err);
bool area_kinds_assign(struct site_reading *reading, struct error *err);

void area_kinds_release(struct site_reading *reading);
