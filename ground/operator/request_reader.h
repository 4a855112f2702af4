/* Reads the JSON of a mission request, and checks it against the fleet and the settings. */
#pragma once

#include "core/base/json.h"
#include "core/mission/request.h"
#include "ground/airspace/separation.h"

enum { REQUEST_READER_HASH_BYTES = 33 };

/* Fails as "unknown_policy" unless a mission could be flown with the policy. */
bool request_reader_check_policy(const struct ground_config *config,
                                 const struct separation *separation, const char *policy,
                                 struct error *err);

/* `request->points` must have room for PLAN_MAX_POINTS. The request borrows its texts from the
 * body. */
bool request_reader_read(const struct fleet_state *fleet, const struct separation *separation,
                         json_t *body, struct mission_request *request, struct error *err);

/* The hash depends on what the body says, and not on how its JSON is laid out. */
void request_reader_hash(const json_t *body, char hash[REQUEST_READER_HASH_BYTES]);
