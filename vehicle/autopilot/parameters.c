#include "vehicle/autopilot/parameters.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PERIOD_WHILE_UNSAFE_MS = 100, PERIOD_WHILE_SAFE_MS = 1000 };

void parameters_init(struct parameters *parameters, const struct dialect *dialect,
                     double return_height_m, double ceiling_m, bool may_set)
{
    *parameters =
        (struct parameters){ dialect, .facts = { return_height_m, ceiling_m, .may_set = may_set } };
    for (size_t i = 0; i < DIALECT_MAX_PARAMETERS; i++) {
        parameters->facts.values[i] = NAN;
    }
}

void parameters_set_system_id(struct parameters *parameters, uint8_t own_system_id)
{
    parameters->facts.own_system_id = own_system_id;
}

void parameters_require_fence(struct parameters *parameters, bool needs_fence)
{
    parameters->needs_fence = needs_fence;
}

static const struct parameter_rule *rule_at(const struct parameters *parameters, size_t index)
{
    return &parameters->dialect->parameter_rules[index];
}

static float wanted_value(const struct parameters *parameters, size_t index)
{
    return parameters->dialect->wanted_parameter(&parameters->facts, index);
}

/* A site with no zones does not need the fence's parameters. If this program may set them, it does
 * so anyway, so that the site's first fence can arrive during a flight. */
static bool is_safe(const struct parameters *parameters, size_t index)
{
    float value = parameters->facts.values[index];
    bool is_exempt = rule_at(parameters, index)->is_for_fence && !parameters->needs_fence &&
                     (!parameters->facts.may_set || isnan(value));

    return is_exempt || value == wanted_value(parameters, index);
}

static bool are_known(const struct parameters *parameters, bool includes_fence)
{
    for (size_t i = 0; i < parameters->dialect->parameter_count; i++) {
        if (isnan(parameters->facts.values[i]) &&
            (includes_fence || !rule_at(parameters, i)->is_for_fence)) {
            return false;
        }
    }
    return true;
}

void parameters_hear(struct parameters *parameters, const struct mavlink_param_value *value)
{
    for (size_t i = 0; i < parameters->dialect->parameter_count; i++) {
        if (strncmp(value->param_id, rule_at(parameters, i)->name, sizeof value->param_id) == 0) {
            parameters->facts.values[i] = value->param_value;
        }
    }
}

static void send_set(struct autopilot_link *link, const char *name, float value)
{
    struct mavlink_param_set set = { value, link->peer.system, link->peer.component,
                                     .param_type = MAV_PARAM_TYPE_REAL32 };

    memcpy(set.param_id, name, strlen(name));
    link_send(link, (struct mavlink_message){ MAVLINK_PARAM_SET, .as.param_set = set });
}

static void send_read(struct autopilot_link *link, const char *name)
{
    struct mavlink_param_request_read read = { -1, link->peer.system,
                                               .target_component = link->peer.component };

    memcpy(read.param_id, name, strlen(name));
    link_send(link, (struct mavlink_message){ MAVLINK_PARAM_REQUEST_READ,
                                              .as.param_request_read = read });
}

void parameters_tend(struct parameters *parameters, struct autopilot_link *link, bool is_armed)
{
    if (link->now_ms < parameters->next_request_ms || (is_armed && are_known(parameters, true))) {
        return;
    }
    size_t index = parameters->next_index++ % parameters->dialect->parameter_count;
    const char *name = rule_at(parameters, index)->name;
    float wanted = wanted_value(parameters, index);

    parameters->next_request_ms =
        link->now_ms +
        (parameters_are_safe(parameters) ? PERIOD_WHILE_SAFE_MS : PERIOD_WHILE_UNSAFE_MS);
    if (parameters->facts.may_set && !is_armed &&
        islessgreater(parameters->facts.values[index], wanted)) {
        send_set(link, name, wanted);
    } else {
        send_read(link, name);
    }
}

bool parameters_are_known(const struct parameters *parameters)
{
    return are_known(parameters, false);
}

bool parameters_enforce_fence(const struct parameters *parameters)
{
    for (size_t i = 0; i < parameters->dialect->parameter_count; i++) {
        if (rule_at(parameters, i)->is_for_fence &&
            parameters->facts.values[i] != wanted_value(parameters, i)) {
            return false;
        }
    }
    return true;
}

bool parameters_are_safe(const struct parameters *parameters)
{
    for (size_t i = 0; i < parameters->dialect->parameter_count; i++) {
        if (!is_safe(parameters, i)) {
            return false;
        }
    }
    return true;
}

bool parameters_describe(const struct parameters *parameters, size_t index, char *text, size_t size)
{
    const struct parameter_rule *rule = rule_at(parameters, index);
    float value = parameters->facts.values[index];
    float wanted = wanted_value(parameters, index);

    if (isnan(value)) {
        snprintf(text, size, "%s was not reported by the autopilot (%s)", rule->name,
                 rule->purpose);
    } else if (islessgreater(value, wanted) && !is_safe(parameters, index)) {
        snprintf(text, size, "%s is %g and must be %g (%s)", rule->name, value, wanted,
                 rule->purpose);
    } else {
        snprintf(text, size, "%s is %g (%s)", rule->name, value, rule->purpose);
    }
    return is_safe(parameters, index);
}
