/* Decides how far the autopilot's position can be trusted. An autopilot goes on reporting a
 * position after it has lost it, so the position itself does not say. docs/margins.md gives the
 * source of each limit. */
#pragma once

#include "core/mavlink/flight_state.h"

/* From the best to the worst. */
enum position_grade {
    POSITION_GOOD,
    POSITION_POOR_FIX,  /* usable, but perhaps beyond the error bounds */
    POSITION_UNSETTLED, /* usable, but the estimator is not fit for a launch */
    POSITION_LOST,      /* the reported place is stale, or a guess */
};

/* Zeroed, it has judged nothing yet. */
struct position_trust {
    bool has_judged;
    enum position_grade grade;
    const char *cause;      /* of a grade that is not good, with its cure */
    int64_t doubted_ms;     /* when the grade stopped being good */
    int64_t worse_since_ms; /* since when the reports have been worse than the grade, or 0 */
    int64_t confirmed_ms;   /* when the reports were last as bad as the grade */
};

/* Call whenever the autopilot has been heard. `is_current` says that its position, its fix and its
 * estimator's status all keep arriving. */
void position_trust_update(struct position_trust *trust, const struct flight_state *state,
                           bool is_current, int64_t now_ms);

/* The autopilot's own failsafe fires when this has been so for a second. */
bool position_trust_has_failed(const struct estimator_state *estimator);

/* For how long the grade has not been good. */
int64_t position_trust_doubt_ms(const struct position_trust *trust, int64_t now_ms);
