/* The reply to a dry run: what a request would become, if it were queued. */
#pragma once

#include "core/mission/open_mission.h"

/* Returns a new reference. `mission` has the request's points, with their working heights. */
json_t *request_preview(const struct mission_request *request, const struct open_mission *mission);
