#include "vehicle/autopilot/position_trust.h"

#include <math.h>

#include "core/config/margins.h"

/* The estimator bridges a short fault, so a worse grade waits for the first time. A better grade
 * waits for one of the others, so that a marginal fix does not start and stop the vehicle. */
enum { BRIDGED_MS = 1000, SETTLED_IN_FLIGHT_MS = 2000, SETTLED_ON_THE_GROUND_MS = 5000 };

struct fix_limits {
    double satellites;
    double hdop;
    double accuracy_m;
};

static const struct fix_limits TO_LAUNCH = { 8, 1.4, MARGIN_POSITION_ERROR_M - 1 };
static const struct fix_limits TO_FLY_ON = { 6, 2.5, MARGIN_POSITION_ERROR_M };

static const double HIGH_VARIANCE = 0.8;
static const double REJECTED_VARIANCE = 1;

/* The receiver's fix may be this far from the estimate, plus the distance flown in this time. */
static const double FIX_APART_M = 10;
static const double FIX_AGE_S = 1;

struct verdict {
    enum position_grade grade;
    const char *cause;
    bool is_urgent; /* the estimator cannot bridge this fault */
};

static bool is_within(const struct gps_state *gps, const struct fix_limits *limits)
{
    bool has_quality = !isnan(gps->hdop) || !isnan(gps->horizontal_accuracy_m);

    return has_quality && !(gps->satellites < limits->satellites || gps->hdop > limits->hdop ||
                            gps->horizontal_accuracy_m > limits->accuracy_m);
}

/* A variance that is not a number counts as high. */
static int count_high_variances(const struct estimator_state *estimator)
{
    return !(estimator->velocity_variance < HIGH_VARIANCE) +
           !(estimator->position_variance < HIGH_VARIANCE) +
           !(estimator->compass_variance < HIGH_VARIANCE);
}

bool position_trust_has_failed(const struct estimator_state *estimator)
{
    return count_high_variances(estimator) >= 2 ||
           estimator->velocity_variance >= 2 * HIGH_VARIANCE;
}

static bool follows_fix(const struct flight_state *state)
{
    return state->estimator.position_variance < REJECTED_VARIANCE &&
           geo_distance_m(state->place, state->gps.place) <=
               FIX_APART_M + FIX_AGE_S * hypot(state->north_m_s, state->east_m_s);
}

static bool is_fit_to_launch(const struct estimator_state *estimator)
{
    return count_high_variances(estimator) == 0 && estimator->height_variance < HIGH_VARIANCE &&
           estimator->has_height && !estimator->sees_gps_glitch;
}

static struct verdict judge(const struct flight_state *state, bool is_current)
{
    bool has_estimate = state->estimator.has_position && geo_is_fix(state->place);
    bool has_failed = position_trust_has_failed(&state->estimator);

    if (!is_current) {
        return (struct verdict){
            POSITION_LOST,
            "the autopilot does not keep reporting its position: check the cable and its speed",
            has_failed
        };
    }
    if (!state->gps.has_fix) {
        return (struct verdict){ POSITION_LOST,
                                 "no fix yet: the GPS needs open sky, and a minute after power-up",
                                 !has_estimate || has_failed };
    }
    if (!has_estimate) {
        return (struct verdict){
            POSITION_LOST,
            "the estimator has no position yet: leave the aircraft still for a minute", true
        };
    }
    if (has_failed || !follows_fix(state)) {
        return (struct verdict){
            POSITION_LOST,
            "the estimator disagrees with its sensors: check the compass and the GPS", has_failed
        };
    }
    if (!state->armed && !is_fit_to_launch(&state->estimator)) {
        return (struct verdict){
            POSITION_UNSETTLED,
            .cause = "the estimator has not settled: leave the aircraft still, away from metal"
        };
    }
    if (!is_within(&state->gps, state->armed ? &TO_FLY_ON : &TO_LAUNCH)) {
        return (struct verdict){
            POSITION_POOR_FIX,
            .cause = "the fix is too poor to launch on, which needs 8 satellites, an HDOP of 1.4 "
                     "and an accuracy of 2.5 m: wait, or give the GPS more open sky"
        };
    }
    return (struct verdict){ .grade = POSITION_GOOD };
}

static bool is_due(const struct position_trust *trust, struct verdict verdict, bool is_armed,
                   int64_t now_ms)
{
    if (verdict.grade > trust->grade) {
        return verdict.is_urgent || now_ms - trust->worse_since_ms >= BRIDGED_MS;
    }
    return verdict.grade == trust->grade ||
           now_ms - trust->confirmed_ms >=
               (is_armed ? SETTLED_IN_FLIGHT_MS : SETTLED_ON_THE_GROUND_MS);
}

void position_trust_update(struct position_trust *trust, const struct flight_state *state,
                           bool is_current, int64_t now_ms)
{
    if (!trust->has_judged && !is_current) {
        return;
    }
    const struct verdict verdict = judge(state, is_current);

    if (verdict.grade <= trust->grade) {
        trust->worse_since_ms = 0;
    } else if (!trust->worse_since_ms) {
        trust->worse_since_ms = now_ms;
    }
    if (verdict.grade >= trust->grade) {
        trust->confirmed_ms = now_ms;
    }
    if (!trust->has_judged || is_due(trust, verdict, state->armed, now_ms)) {
        *trust = (struct position_trust){
            .has_judged = true,
            .grade = verdict.grade,
            .cause = verdict.cause,
            .doubted_ms = trust->grade == POSITION_GOOD ? now_ms : trust->doubted_ms,
            .confirmed_ms = now_ms,
        };
    }
}

int64_t position_trust_doubt_ms(const struct position_trust *trust, int64_t now_ms)
{
    return trust->grade == POSITION_GOOD ? 0 : now_ms - trust->doubted_ms;
}
