/* Finds the sky of the simulation that this server belongs to. */
#pragma once

#include "fcgi/http/request.h"

struct sky;

/* Returns NULL, as "no_sky", except under `bandada sim`. */
const struct sky *true_sky_find(const struct request *request, struct error *err);
