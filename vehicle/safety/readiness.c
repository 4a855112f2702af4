#include "vehicle/safety/readiness.h"

enum { DUPLICATE_ID_REMEMBERED_MS = 5000 };

void readiness_init(struct readiness *readiness, const struct vehicle_config *config,
                    const struct vehicle_clock *clock, const struct autopilot *autopilot,
                    const struct height_check *heights, const struct ground_contact *ground)
{
    *readiness = (struct readiness){ .config = config,
                                     .clock = clock,
                                     .autopilot = autopilot,
                                     .heights = heights,
                                     .ground = ground };
}

void readiness_note_duplicate_id(struct readiness *readiness)
{
    readiness->duplicate_id_until_ms = readiness->clock->now_ms + DUPLICATE_ID_REMEMBERED_MS;
}

bool readiness_has_duplicate_id(const struct readiness *readiness)
{
    return readiness->clock->now_ms < readiness->duplicate_id_until_ms;
}

static enum hindrance position_hindrance(const struct autopilot *autopilot)
{
    static const enum hindrance by_grade[] = {
        [POSITION_GOOD] = HINDRANCE_NONE,
        [POSITION_POOR_FIX] = HINDRANCE_POOR_FIX,
        [POSITION_UNSETTLED] = HINDRANCE_ESTIMATOR,
        [POSITION_LOST] = HINDRANCE_AUTOPILOT,
    };

    return autopilot_is_ready(autopilot) ? by_grade[autopilot->trust.grade] : HINDRANCE_AUTOPILOT;
}

enum hindrance readiness_hindrance(const struct readiness *readiness)
{
    const struct autopilot *autopilot = readiness->autopilot;

    if (readiness->config->is_preflight_check) {
        return HINDRANCE_PREFLIGHT_CHECK;
    }
    /* A vehicle in the air must be able to take a land order, whatever its id or parameters. */
    if (autopilot->state.armed) {
        return position_hindrance(autopilot);
    }
    if (readiness_has_duplicate_id(readiness)) {
        return HINDRANCE_DUPLICATE_ID;
    }
    if (autopilot->identity.firmware.support == FIRMWARE_REFUSED) {
        return HINDRANCE_FIRMWARE;
    }
    if (identity_needs_signing(&autopilot->identity)) {
        return HINDRANCE_SIGNED_LINK;
    }
    if (!autopilot_is_ready(autopilot) || !parameters_are_known(&autopilot->parameters)) {
        return HINDRANCE_AUTOPILOT;
    }
    if (autopilot_doubts_position(autopilot)) {
        return position_hindrance(autopilot);
    }
    if (!parameters_are_safe(&autopilot->parameters)) {
        return HINDRANCE_FAILSAFES;
    }
    if (link_has_id_clash(&autopilot->link)) {
        return HINDRANCE_SYSTEM_ID;
    }
    if (readiness->ground->has_other_spacing) {
        return HINDRANCE_OTHER_SPACING;
    }
    return autopilot->prearm.passes ? height_check_hindrance(readiness->heights) : HINDRANCE_PREARM;
}
