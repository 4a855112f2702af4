/* What a request leaves in the audit log. */
#pragma once

#include "fcgi/http/request.h"

/* Does nothing for one that only reads, or is a stranger's. `refusal` is NULL for a success. */
void trail_record(struct request *request, const struct error *refusal);
