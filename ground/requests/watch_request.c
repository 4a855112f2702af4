#include "ground/requests/watch_request.h"

#include <string.h>

#include "core/base/text.h"
#include "core/config/fleet_defaults.h"
#include "core/equipment/report.h"
#include "ground/assign/policy/plan.h"

static bool check_fields(const json_t *body, const char *magnitude, struct error *err)
{
    const char *read = json_text_at(json_object_get(body, "params"), "magnitude");

    if (!equipment_is_label(magnitude, strlen(magnitude), EQUIPMENT_MAGNITUDE_BYTES) ||
        strcmp(magnitude, "all") == 0) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "watch must name one magnitude, such as irradiance, in at most %d bytes",
                    EQUIPMENT_MAGNITUDE_BYTES - 1);
    }
    if (json_is_number(json_object_get(body, "every"))) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "a watch reads all the time, so it cannot have a period; leave out every");
    }
    if (json_array_size(json_object_get(body, "paths")) > 0 ||
        json_array_size(json_object_get(body, "areas")) > 0) {
        return FAIL(err, ERROR_INVALID, "wrong_work",
                    "a watch chooses its own legs between points, so it takes no paths or areas");
    }
    if (strcmp(json_text_at(body, "policy"), FLEET_SWARM_POLICY) == 0) {
        return FAIL(err, ERROR_INVALID, "wrong_work",
                    "a swarm cannot fly a watch, because only the ground has the estimate; leave "
                    "out policy");
    }
    return !*read || strcmp(read, magnitude) == 0 || strcmp(read, "all") == 0 ||
           FAIL(err, ERROR_INVALID, "bad_param",
                "the watch is for %s, but params.magnitude would read %.40s instead", magnitude,
                read);
}

bool watch_request_read(const json_t *body, const char *magnitude, struct mission_request *request,
                        struct error *err)
{
    struct mission_terms *terms = &request->terms;

    if (!check_fields(body, magnitude, err)) {
        return false;
    }
    text_copy(terms->watch, sizeof terms->watch, magnitude);
    terms->every_s = 0;
    terms->dwell_s = json_is_number(json_object_get(body, "dwell")) ? terms->dwell_s : 0;
    request->policy = request->policy ? request->policy : PLAN_WATCH_POLICY;
    return true;
}

bool watch_request_add_need(struct mission_terms *terms, struct error *err)
{
    struct protocol_needs *needs = &terms->needs;

    for (size_t i = 0; i < needs->magnitude_count; i++) {
        if (strcmp(needs->magnitudes[i], terms->watch) == 0) {
            return true;
        }
    }
    if (needs->magnitude_count == EQUIPMENT_MAX_MAGNITUDES) {
        return FAIL(err, ERROR_INVALID, "no_equipment",
                    "the protocol needs %d other magnitudes, so no vehicle can also read %s",
                    EQUIPMENT_MAX_MAGNITUDES, terms->watch);
    }
    needs->sensor = true;
    text_copy(needs->magnitudes[needs->magnitude_count++], EQUIPMENT_MAGNITUDE_BYTES, terms->watch);
    return true;
}
