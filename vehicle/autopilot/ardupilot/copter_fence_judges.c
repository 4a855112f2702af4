#include "vehicle/autopilot/ardupilot/copter_fence_judges.h"

#include <math.h>

/* The bits of FENCE_TYPE. */
enum { CEILING = 1 << 0, CIRCLE = 1 << 1, SHAPES = 1 << 2, FLOOR = 1 << 3 };

/* How far a ceiling that this program sets is above the lowest that it would accept. */
enum { SPARE_HEIGHT_M = 8 };

/* FENCE_AUTOENABLE switches the fence on for each flight, whatever FENCE_ENABLE says. */
static bool is_on(const struct parameter_facts *facts)
{
    return parameter_value(facts, "FENCE_ENABLE") != 0 ||
           parameter_value(facts, "FENCE_AUTOENABLE") > 0;
}

static bool is_to_be_switched_on(const struct parameter_facts *facts)
{
    return !is_on(facts) && (facts->may_set || facts->has_zones);
}

static int kinds_of(double value)
{
    return value >= 0 && value <= UINT8_MAX ? (int)value : CEILING | CIRCLE | SHAPES | FLOOR;
}

static bool enforces(const struct parameter_facts *facts, int kind)
{
    return is_on(facts) && (kinds_of(parameter_value(facts, "FENCE_TYPE")) & kind);
}

/* The autopilot keeps FENCE_MARGIN inside each limit, and lowers its return height to do so. */
static double margin_m(const struct parameter_facts *facts)
{
    return parameter_value(facts, "FENCE_MARGIN");
}

/* From 4.7, a FENCE_MARGIN_XY above 0 takes its place at the circle and at the zones. */
static double side_margin_m(const struct parameter_facts *facts)
{
    double own_m = parameter_value(facts, "FENCE_MARGIN_XY");

    return own_m > 0 ? own_m : margin_m(facts);
}

static double least_ceiling_m(const struct parameter_facts *facts)
{
    return ceil(fmax(facts->heights.ceiling_m, facts->heights.return_m) + margin_m(facts));
}

/* It must never be so low that it could be taken for a strict limit of the user's. */
static double chosen_ceiling_m(const struct parameter_facts *facts)
{
    return fmax(least_ceiling_m(facts) + SPARE_HEIGHT_M, floor(facts->heights.strict_m) + 1);
}

static double lifted_ceiling_m(const struct parameter_facts *facts)
{
    const struct parameter_lift *lift = &facts->heights.lift;
    bool keeps_own =
        lift->own_fence_m > 0 && (lift->is_ending || lift->own_fence_m >= least_ceiling_m(facts));

    return keeps_own ? lift->own_fence_m : chosen_ceiling_m(facts);
}

static double least_radius_m(const struct parameter_facts *facts)
{
    return ceil(facts->site_reach_m + side_margin_m(facts));
}

/* The fence is switched on last, once its limits are safe. */
struct parameter_verdict copter_judge_fence_switch(const struct parameter_facts *facts,
                                                   const struct parameter_judge *self, double value)
{
    bool has_limits = parameter_value(facts, "FENCE_TYPE") == (CEILING | SHAPES) &&
                      parameter_value(facts, "FENCE_ALT_MAX") == chosen_ceiling_m(facts);

    (void)self;
    (void)value;
    return parameter_should_be(is_on(facts) || has_limits || !facts->may_set ? 1 : NAN);
}

struct parameter_verdict copter_judge_fence_kinds(const struct parameter_facts *facts,
                                                  const struct parameter_judge *self, double value)
{
    (void)self;
    return parameter_should_be(is_on(facts) ? kinds_of(value) | SHAPES : CEILING | SHAPES);
}

struct parameter_verdict copter_judge_fence_ceiling(const struct parameter_facts *facts,
                                                    const struct parameter_judge *self,
                                                    double value)
{
    double least_m = least_ceiling_m(facts);

    (void)self;
    if (is_to_be_switched_on(facts)) {
        return parameter_should_be_height(facts, chosen_ceiling_m(facts));
    }
    if (facts->heights.lift.is_followed && enforces(facts, CEILING) &&
        value > facts->heights.strict_m) {
        return parameter_should_be_height(facts, lifted_ceiling_m(facts));
    }
    return parameter_user_must_set(!enforces(facts, CEILING) || value >= least_m ? value : least_m);
}

/* Every flight begins and ends at the height of the pad, and may go lower over a valley. */
struct parameter_verdict copter_judge_fence_floor(const struct parameter_facts *facts,
                                                  const struct parameter_judge *self, double value)
{
    double most_m = facts->heights.lowest_m - margin_m(facts);

    (void)self;
    return parameter_user_must_set(!enforces(facts, FLOOR) || value <= most_m ? value : most_m);
}

/* Every order, route, bid and manual flight keeps inside the site's fence. So a circle that holds
 * that whole fence is never breached, and nothing else needs to know about the circle. */
struct parameter_verdict copter_judge_fence_radius(const struct parameter_facts *facts,
                                                   const struct parameter_judge *self, double value)
{
    double least_m = least_radius_m(facts);

    (void)self;
    return parameter_user_must_set(!enforces(facts, CIRCLE) || value >= least_m ? value : least_m);
}

struct parameter_verdict copter_judge_range_if_fenced(const struct parameter_facts *facts,
                                                      const struct parameter_judge *self,
                                                      double value)
{
    return is_on(facts) || is_to_be_switched_on(facts) ? parameter_judge_range(facts, self, value)
                                                       : parameter_should_be(value);
}

struct parameter_verdict copter_judge_side_margin(const struct parameter_facts *facts,
                                                  const struct parameter_judge *self, double value)
{
    return value == 0 ? parameter_should_be(0) : copter_judge_range_if_fenced(facts, self, value);
}

double copter_fence_ceiling_m(const struct parameter_facts *facts)
{
    return enforces(facts, CEILING) ? parameter_value(facts, "FENCE_ALT_MAX") : 0;
}

bool copter_is_circle_too_small(const struct parameter_facts *facts)
{
    return enforces(facts, CIRCLE) &&
           parameter_value(facts, "FENCE_RADIUS") < least_radius_m(facts);
}
