/* Finds out whether the autopilot has a camera, or a gimbal, and reads the parameters that describe
 * it. An autopilot that has no such device accepts the question and never answers it. */
#pragma once

#include "vehicle/autopilot/link.h"

enum { DEVICE_MAX_PARAMETERS = 5 };

struct device_search {
    enum mavlink_id answer;              /* the message that is asked for */
    const char *const *names;            /* of the parameters; NULL for a place that is not used */
    float values[DEVICE_MAX_PARAMETERS]; /* NAN until read */
    int answer_count;
    int unanswered_count; /* questions since the last answer */
    int64_t next_question_ms;
};

void device_search_init(struct device_search *search, enum mavlink_id answer,
                        const char *const names[DEVICE_MAX_PARAMETERS]);
void device_search_hear(struct device_search *search, struct autopilot_link *link,
                        const struct mavlink_message *message);

/* The search goes on while the aircraft is disarmed, because a device may boot late or be removed.
 */
void device_search_tend(struct device_search *search, struct autopilot_link *link, bool is_armed);

bool device_search_has_found(const struct device_search *search);

/* The device has been found, or has been asked for in vain. */
bool device_search_has_result(const struct device_search *search);
