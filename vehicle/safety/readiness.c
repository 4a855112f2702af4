#include "vehicle/safety/readiness.h"

enum { DUPLICATE_ID_REMEMBERED_MS = 5000 };

void readiness_init(struct readiness *readiness, const struct vehicle_config *config,
                    const struct vehicle_clock *clock, const struct autopilot *autopilot)
{
    *readiness = (struct readiness){ .config = config, .clock = clock, .autopilot = autopilot };
}

void readiness_note_duplicate_id(struct readiness *readiness)
{
    readiness->duplicate_id_until_ms = readiness->clock->now_ms + DUPLICATE_ID_REMEMBERED_MS;
}

bool readiness_has_duplicate_id(const struct readiness *readiness)
{
    return readiness->clock->now_ms < readiness->duplicate_id_until_ms;
}

enum hindrance readiness_hindrance(const struct readiness *readiness)
{
    const struct autopilot *autopilot = readiness->autopilot;

    if (readiness->config->is_preflight_check) {
        return HINDRANCE_PREFLIGHT_CHECK;
    }
    /* A vehicle in the air must be able to take a land order, whatever its id or parameters. */
    if (autopilot->state.armed) {
        return autopilot_is_ready(autopilot) ? HINDRANCE_NONE : HINDRANCE_AUTOPILOT;
    }
    if (readiness_has_duplicate_id(readiness)) {
        return HINDRANCE_DUPLICATE_ID;
    }
    if (!autopilot_is_ready(autopilot) || !parameters_are_known(&autopilot->parameters)) {
        return HINDRANCE_AUTOPILOT;
    }
    return parameters_are_safe(&autopilot->parameters) ? HINDRANCE_NONE : HINDRANCE_FAILSAFES;
}
