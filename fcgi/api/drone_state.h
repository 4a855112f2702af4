/* Adds each drone's live state (online, position, battery and so on) to its registry entry. */
#pragma once

#include "fcgi/http/request.h"

/* Adds the state to each item of the page's "drones", and the ground's "settings" to the page. It
 * never fails: if the ground or ingest is down, what they would have supplied is left out. */
void drone_state_add(struct request *request, json_t *page);
