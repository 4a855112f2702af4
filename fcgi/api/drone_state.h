/* What drones are doing now. */
#pragma once

#include "fcgi/http/request.h"

/* Adds it to each of a page's "drones", and the ground's "settings" to the page, as far as they are
 * known: the registry is worth having with the other programs down. */
void drone_state_add(struct request *request, json_t *page);
