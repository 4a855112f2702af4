/* What drones are doing now. */
#pragma once

#include "fcgi/request.h"

/* Adds it to each of a list of the registry's drones, as far as it is known: the registry is worth
 * having with the other programs down. */
void drone_state_add(struct request *request, json_t *drones);
