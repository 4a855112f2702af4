/* Writes a request's entry in the audit log. */
#pragma once

#include "fcgi/http/request.h"

/* Adds the id of what the request has created to its entry; 0 means nothing. */
void audit_trail_set_created_id(struct request *request, int64_t id);

/* Leaves this request out of the audit log. */
void audit_trail_skip(struct request *request);

/* Who made the request, and what it asks, in the words of the audit log. The caller frees them. */
char *audit_trail_actor(const struct request *request);
char *audit_trail_action(const struct request *request, bool is_refused);

/* Records the request once. GET requests, dry runs and anonymous callers are not recorded.
 * `refusal` is NULL for a success. */
void audit_trail_record(struct request *request, const struct error *refusal);
