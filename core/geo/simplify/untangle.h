/* Turns an edge that crosses or touches itself, as a walked track does, into one that does not. */
#pragma once

#include "core/geo/outlines.h"
#include "core/geo/simplify/worth.h"

/* A polygon that has the forbidden side on the right of its edges. The owner frees `corners`. */
struct loop {
    struct geo_offset *corners;
    size_t count;
    size_t capacity;
};

/* No corner of the loop is further than this from where it should be. */
#define UNTANGLE_ERROR_M 0.001

/* A keep-out area gives the loop round all of it. A fence gives the loop round the best piece of
 * its inside. Fails if the corners are out of order, so that the meant inside is not known. */
bool untangle(const struct outline *outline, const struct worth *worth, struct loop *loop,
              struct error *err);
