#include "vehicle/autopilot/device_search.h"

#include <math.h>
#include <string.h>

enum { RETRY_MS = 500, REFRESH_MS = 5000, MOST_TRIES = 5 };

void device_search_init(struct device_search *search, enum mavlink_id answer,
                        const char *const names[DEVICE_MAX_PARAMETERS])
{
    *search = (struct device_search){ .answer = answer, .names = names };
    for (size_t i = 0; i < DEVICE_MAX_PARAMETERS; i++) {
        search->values[i] = NAN;
    }
}

void device_search_hear(struct device_search *search, struct autopilot_link *link,
                        const struct mavlink_message *message)
{
    const struct mavlink_param_value *parameter = &message->as.param_value;
    bool is_awaited = message->id == search->answer && search->unanswered_count > 0;

    if (is_awaited) {
        search->answer_count += search->answer_count < MOST_TRIES;
        search->unanswered_count = 0;
    }
    for (size_t i = 0; i < DEVICE_MAX_PARAMETERS && search->names[i]; i++) {
        if (is_awaited) {
            link_read_parameter(link, search->names[i]);
        } else if (message->id == MAVLINK_PARAM_VALUE &&
                   strncmp(parameter->param_id, search->names[i], MAVLINK_PARAM_NAME_BYTES) == 0) {
            search->values[i] = parameter->param_value;
        }
    }
}

void device_search_tend(struct device_search *search, struct autopilot_link *link, bool is_armed)
{
    bool has_result = device_search_has_result(search);

    if (link->now_ms >= search->next_question_ms && link->allows_commands && link_is_heard(link) &&
        !(has_result && is_armed)) {
        search->next_question_ms = link->now_ms + (has_result ? REFRESH_MS : RETRY_MS);
        search->unanswered_count += search->unanswered_count < MOST_TRIES;
        link_request_message(link, search->answer);
    }
}

/* A parameter that never comes is one that this version of the firmware does not have. */
static bool has_parameters(const struct device_search *search)
{
    for (size_t i = 0; i < DEVICE_MAX_PARAMETERS && search->names[i]; i++) {
        if (isnan(search->values[i])) {
            return search->answer_count == MOST_TRIES;
        }
    }
    return true;
}

bool device_search_has_found(const struct device_search *search)
{
    return search->answer_count > 0 && search->unanswered_count < MOST_TRIES &&
           has_parameters(search);
}

bool device_search_has_result(const struct device_search *search)
{
    return search->unanswered_count == MOST_TRIES || device_search_has_found(search);
}
