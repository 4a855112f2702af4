/* Streams a mission's report into a reply. */
#pragma once

#include "fcgi/http/request.h"
#include "sql/missions/report_writer.h"

/* Appends the report to a reply that has begun, and sends the reply as it grows. */
bool mission_reply_append(struct request *request, int64_t mission_id, struct report_extent extent,
                          struct error *err);
