#include "vehicle/safety/readiness.h"

enum { DUPLICATE_ID_REMEMBERED_MS = 5000 };

void readiness_init(struct readiness *readiness, const struct vehicle_config *config,
                    const struct vehicle_clock *clock, const struct autopilot *autopilot,
                    const struct height_check *heights, const struct ground_contact *ground,
                    const struct received_terrain *terrain)
{
    *readiness = (struct readiness){ .config = config,
                                     .clock = clock,
                                     .autopilot = autopilot,
                                     .heights = heights,
                                     .ground = ground,
                                     .terrain = terrain };
}

void readiness_note_duplicate_id(struct readiness *readiness)
{
    readiness->duplicate_id_until_ms = readiness->clock->now_ms + DUPLICATE_ID_REMEMBERED_MS;
}

bool readiness_has_duplicate_id(const struct readiness *readiness)
{
    return readiness->clock->now_ms < readiness->duplicate_id_until_ms;
}

bool readiness_allows_pad_height(const struct readiness *readiness)
{
    const struct vehicle_config *config = readiness->config;

    return config->limits.has_terrain || (config->pad_height_m >= CONFIG_LOWEST_FLAT_PAD_M &&
                                          config->pad_height_m <= CONFIG_HIGHEST_FLAT_PAD_M);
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
    if (!received_terrain_allows_take_off(readiness->terrain)) {
        return HINDRANCE_TERRAIN;
    }
    if (!readiness_allows_pad_height(readiness)) {
        return HINDRANCE_PAD_HEIGHT;
    }
    if (!parameters_are_safe(&autopilot->parameters)) {
        return HINDRANCE_FAILSAFES;
    }
    if (!planner_memory_is_enough(&autopilot->planner_memory)) {
        return HINDRANCE_PLANNER_MEMORY;
    }
    if (link_has_id_clash(&autopilot->link)) {
        return HINDRANCE_SYSTEM_ID;
    }
    if (readiness->ground->has_other_spacing) {
        return HINDRANCE_OTHER_SPACING;
    }
    return autopilot->prearm.passes ? height_check_hindrance(readiness->heights) : HINDRANCE_PREARM;
}
