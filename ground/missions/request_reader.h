/* A request's JSON, as docs/missions.md has it, checked against the fleet. */
#pragma once

#include "ground/state.h"

enum { REQUEST_HASH_BYTES = 33 };

bool request_check_policy(const struct ground_config *config, const char *policy,
                          struct error *err);

/* `request->points` has room for PLAN_MAX_POINTS. Its texts are borrowed from the body. */
bool request_read(struct ground *ground, json_t *body, struct mission_request *request,
                  struct error *err);

/* Of what it asks, however its JSON is laid out. */
void request_hash(const json_t *body, char hash[REQUEST_HASH_BYTES]);
