/* What the field `watch` changes in a request: its defaults, and the fields that it rules out. */
#pragma once

#include "core/base/json.h"
#include "core/mission/request.h"

#define WATCH_DEFAULT_PROTOCOL "watch"

/* Call this once the body's other fields have been read, and before they get their defaults. */
bool watch_request_read(const json_t *body, const char *magnitude, struct mission_request *request,
                        struct error *err);

/* Whatever the protocol says that it needs, a vehicle must be able to read the magnitude. */
bool watch_request_add_need(struct mission_terms *terms, struct error *err);
