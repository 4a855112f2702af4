/* Checks the parameters of the autopilot's own failsafes, which are the only protection left if
 * this computer dies. The parameters are read in a loop, and corrected if the user allows that. The
 * dialect says which parameters matter, and which values are safe. */
#pragma once

#include "core/base/buffer.h"
#include "vehicle/autopilot/dialect.h"
#include "vehicle/autopilot/link.h"

/* What is known of one rule's parameter. */
struct parameter {
    const struct parameter_name *name; /* the one that the autopilot has; NULL until it answers */
    float value;                       /* in that name's unit, as is `wanted` */
    float wanted;
    bool is_left_to_user;
    bool follows_lift;
    const struct failsafe_action *action; /* NULL for most parameters */
    bool is_switching;                    /* another action has been sent, and not yet answered */
    int miss_count;            /* requests that were ignored while others were answered */
    uint32_t answers_when_due; /* the answer count after which the last request is a miss */
    int64_t asked_ms;
};

struct parameters {
    const struct dialect *dialect;
    struct parameter_facts facts;
    struct parameter list[PARAMETER_MAX_RULES];
    bool has_chosen_actions; /* until then, a restarted program leaves the actions as they are */
    bool has_chosen_landing;
    bool forbids_return;
    bool are_known;
    bool are_complete; /* known, and none that is always needed is absent */
    bool are_safe;
    bool watches_other_id; /* see struct dialect for this and the next */
    bool is_circle_too_small;
    uint32_t answer_count;
    size_t next_urgent;
    size_t next_refresh;
    int64_t next_request_ms;
    int64_t next_refresh_ms;
};

/* The caller fills in the facts about the vehicle. The rules are the dialect's. */
void parameters_init(struct parameters *parameters, const struct dialect *dialect,
                     struct parameter_facts facts);

/* Call when the autopilot may have been replaced or given other firmware. */
void parameters_forget(struct parameters *parameters);

void parameters_set_pack(struct parameters *parameters, struct pack pack, bool is_in_doubt);
void parameters_set_heights(struct parameters *parameters, struct parameter_heights heights);
void parameters_set_site(struct parameters *parameters, bool has_zones, double reach_m);

/* Returns true if the value is new. */
bool parameters_hear(struct parameters *parameters, const struct mavlink_param_value *value);

/* Chooses between failsafes that return and failsafes that land in place. The choice is written to
 * the autopilot even in flight, and even if this program may change no other parameter. */
void parameters_choose_actions(struct parameters *parameters, bool lands_in_place);

/* While a return is forbidden, the failsafes land in place whatever has been chosen. */
void parameters_forbid_return(struct parameters *parameters, bool is_forbidden);

/* Whether the autopilot has said that it lands in place if this computer dies. */
bool parameters_have_landing_action(const struct parameters *parameters);

/* Reads the next parameters, or corrects them. While the aircraft is armed nothing else is
 * corrected, and reading stops once every value is known. */
void parameters_tend(struct parameters *parameters, struct autopilot_link *link, bool is_armed);

/* Whether each parameter has been read, or is known not to exist. */
bool parameters_are_known(const struct parameters *parameters);

/* Whether they are known, and the autopilot has all that are always needed. An autopilot that lacks
 * some may not be what its heartbeat says, so nothing is written to it. */
bool parameters_are_complete(const struct parameters *parameters);

bool parameters_are_safe(const struct parameters *parameters);

/* Whether the autopilot would keep to a fence, and would return home round its zones. */
bool parameters_enforce_fence(const struct parameters *parameters);

/* Whether some parameter is wrong that this program would correct if it were allowed to. */
bool parameters_could_be_corrected(const struct parameters *parameters);

/* Appends one parameter's name, value and purpose, and returns false if it is not safe. Appends
 * nothing for a parameter that the autopilot does not have and does not need. */
bool parameters_describe(const struct parameters *parameters, size_t index, struct buffer *text);
