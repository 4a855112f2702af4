#include "vehicle/autopilot/parameter_rule.h"

#include <stdlib.h>
#include <string.h>

double parameter_value(const struct parameter_facts *facts, const char *name)
{
    for (size_t i = 0; i < facts->rule_count; i++) {
        if (strcmp(facts->rules[i].names[0].text, name) == 0) {
            return facts->values[i];
        }
    }
    abort();
}

struct parameter_verdict parameter_should_be(double wanted)
{
    return (struct parameter_verdict){ .wanted = wanted };
}

struct parameter_verdict parameter_should_be_height(const struct parameter_facts *facts,
                                                    double wanted)
{
    return (struct parameter_verdict){ wanted, .follows_lift = facts->heights.lift.is_followed };
}

struct parameter_verdict parameter_user_must_set(double wanted)
{
    return (struct parameter_verdict){ wanted, .is_left_to_user = true };
}

/* The limits are compared as floats, as the autopilot holds them, so that 0.6 is not under 0.6. */
struct parameter_verdict parameter_judge_range(const struct parameter_facts *facts,
                                               const struct parameter_judge *self, double value)
{
    (void)facts;
    return parameter_should_be(
        (float)value >= self->least && (float)value <= self->most ? value : self->usual);
}

struct parameter_verdict parameter_judge_either(const struct parameter_facts *facts,
                                                const struct parameter_judge *self, double value)
{
    (void)facts;
    return parameter_should_be(value == self->least || value == self->most ? value : self->usual);
}

struct parameter_verdict parameter_judge_least(const struct parameter_facts *facts,
                                               const struct parameter_judge *self, double value)
{
    (void)facts;
    return parameter_user_must_set((float)value >= self->least ? value : self->least);
}
