#include "vehicle/autopilot/parameters.h"

#include <math.h>
#include <string.h>

#include "core/base/log.h"

/* These rates fill about a fifth of a link at 57,600 baud while the parameters are first read. */
enum { BURST_PERIOD_MS = 100, BURST_SIZE = 3, RETRY_MS = 200, REFRESH_PERIOD_MS = 500 };

/* A parameter that only the user can correct is read again this often. */
enum { WATCH_PERIOD_MS = 2000 };

/* An autopilot need not answer a request for a name that it does not have. So a parameter counts as
 * absent once this many requests have been passed over. It is still asked for, slowly. */
enum { MISSES_UNTIL_ABSENT = 5 };

static bool is_resolved(const struct parameter *parameter)
{
    return parameter->name || parameter->miss_count >= MISSES_UNTIL_ABSENT;
}

static bool is_as_wanted(const struct parameter *parameter)
{
    return parameter->name && parameter->value == parameter->wanted;
}

/* A site with no zones does not need the fence's parameters. If this program may set them, it does
 * so anyway, so that the site's first fence can arrive during a flight. */
static bool is_safe(const struct parameters *parameters, size_t index)
{
    const struct parameter_facts *facts = &parameters->facts;
    const struct parameter *parameter = &parameters->list[index];
    enum parameter_need need = facts->rules[index].need;
    bool is_spare = need == PARAMETER_FOR_ZONES && !facts->has_zones;

    if (!parameter->name) {
        return is_resolved(parameter) && (is_spare || need == PARAMETER_IF_PRESENT);
    }
    return is_as_wanted(parameter) || (is_spare && !facts->may_set);
}

static bool is_correctable(const struct parameter *parameter)
{
    return parameter->name && !parameter->is_left_to_user &&
           islessgreater(parameter->value, parameter->wanted);
}

static bool may_correct(const struct parameters *parameters, const struct parameter *parameter)
{
    return (parameters->facts.may_set || parameter->follows_lift) && is_correctable(parameter);
}

static struct parameter_verdict judge_one(const struct parameters *parameters, size_t index)
{
    const struct parameter_facts *facts = &parameters->facts;
    const struct parameter_judge *judge = &facts->rules[index].judge;
    const struct failsafe_action *action = parameters->list[index].action;
    double value = facts->values[index];
    struct parameter_verdict verdict =
        judge->judge(facts, judge, action && value == action->lands ? action->returns : value);

    if (action && facts->lands_in_place && verdict.wanted == action->returns) {
        verdict.wanted = action->lands;
    }
    return verdict;
}

/* A rule may depend on any fact, so all the rules are judged again whenever a fact changes. */
static void judge_all(struct parameters *parameters)
{
    const struct parameter_facts *facts = &parameters->facts;

    parameters->are_known = parameters->are_complete = parameters->are_safe = true;
    for (size_t i = 0; i < facts->rule_count; i++) {
        struct parameter *parameter = &parameters->list[i];

        if (parameter->name) {
            struct parameter_verdict verdict = judge_one(parameters, i);
            parameter->wanted = (float)(verdict.wanted * parameter->name->per_unit);
            parameter->is_left_to_user = verdict.is_left_to_user;
            parameter->follows_lift = verdict.follows_lift;
        }
        parameters->are_known &= is_resolved(parameter);
        parameters->are_complete &=
            parameter->name || (is_resolved(parameter) && facts->rules[i].need != PARAMETER_ALWAYS);
        parameters->are_safe &= is_safe(parameters, i);
    }
    parameters->watches_other_id = parameters->dialect->watches_other_id(facts);
    parameters->is_circle_too_small =
        parameters->are_known && parameters->dialect->is_circle_too_small(facts);
}

void parameters_init(struct parameters *parameters, const struct dialect *dialect,
                     struct parameter_facts facts)
{
    *parameters =
        (struct parameters){ dialect, .facts = facts, .has_chosen_landing = facts.lands_in_place };
    parameters->facts.site_reach_m = INFINITY;
    parameters->facts.rules = dialect->parameter_rules(&parameters->facts.rule_count);
    parameters_forget(parameters);
}

void parameters_forget(struct parameters *parameters)
{
    for (size_t i = 0; i < parameters->facts.rule_count; i++) {
        parameters->facts.values[i] = NAN;
        parameters->list[i] = (struct parameter){ .answers_when_due = UINT32_MAX };
        for (const struct failsafe_action *action = parameters->dialect->failsafe_actions;
             action->name; action++) {
            if (strcmp(action->name, parameters->facts.rules[i].names[0].text) == 0) {
                parameters->list[i].action = action;
            }
        }
    }
    judge_all(parameters);
}

void parameters_set_pack(struct parameters *parameters, struct pack pack, bool is_in_doubt)
{
    struct parameter_facts *facts = &parameters->facts;

    if (!pack_equals(pack, facts->pack) || is_in_doubt != facts->is_pack_in_doubt) {
        facts->pack = pack;
        facts->is_pack_in_doubt = is_in_doubt;
        judge_all(parameters);
    }
}

void parameters_set_heights(struct parameters *parameters, struct parameter_heights heights)
{
    const struct parameter_heights *old = &parameters->facts.heights;

    if (heights.return_m != old->return_m || heights.ceiling_m != old->ceiling_m ||
        heights.lowest_m != old->lowest_m || heights.lift.is_followed != old->lift.is_followed ||
        heights.lift.is_ending != old->lift.is_ending ||
        heights.lift.own_fence_m != old->lift.own_fence_m) {
        parameters->facts.heights = heights;
        judge_all(parameters);
    }
}

void parameters_set_site(struct parameters *parameters, bool has_zones, double reach_m)
{
    if (has_zones != parameters->facts.has_zones || reach_m != parameters->facts.site_reach_m) {
        parameters->facts.has_zones = has_zones;
        parameters->facts.site_reach_m = reach_m;
        judge_all(parameters);
    }
}

static void update_actions(struct parameters *parameters)
{
    bool lands_in_place = parameters->has_chosen_landing || parameters->forbids_return;

    parameters->has_chosen_actions = true;
    if (lands_in_place != parameters->facts.lands_in_place) {
        parameters->facts.lands_in_place = lands_in_place;
        judge_all(parameters);
    }
}

void parameters_choose_actions(struct parameters *parameters, bool lands_in_place)
{
    parameters->has_chosen_landing = lands_in_place;
    update_actions(parameters);
}

void parameters_forbid_return(struct parameters *parameters, bool is_forbidden)
{
    if (is_forbidden != parameters->forbids_return) {
        parameters->forbids_return = is_forbidden;
        update_actions(parameters);
    }
}

bool parameters_have_landing_action(const struct parameters *parameters)
{
    return parameter_value(&parameters->facts, parameters->dialect->failsafe_actions->name) ==
           parameters->dialect->failsafe_actions->lands;
}

#define FOR_EACH_NAME(each, rule)                                                                  \
    for (const struct parameter_name *(each) = (rule)->names;                                      \
         (each) < (rule)->names + PARAMETER_MAX_NAMES && (each)->text; (each)++)

bool parameters_hear(struct parameters *parameters, const struct mavlink_param_value *value)
{
    parameters->answer_count++;
    for (size_t i = 0; i < parameters->facts.rule_count; i++) {
        struct parameter *parameter = &parameters->list[i];

        if (parameter->is_switching &&
            strncmp(value->param_id, parameter->name->text, sizeof value->param_id) == 0) {
            parameter->is_switching = false;
        }
        FOR_EACH_NAME (name, &parameters->facts.rules[i]) {
            if (strncmp(value->param_id, name->text, sizeof value->param_id) == 0 &&
                (parameter->name != name || parameter->value != value->param_value)) {
                if (may_correct(parameters, parameter) && value->param_value == parameter->wanted) {
                    log_info("changed the autopilot's %s from %g to %g", name->text,
                             parameter->value, parameter->wanted);
                }
                parameter->name = name;
                parameter->value = value->param_value;
                parameters->facts.values[i] = value->param_value / name->per_unit;
                judge_all(parameters);
                return true;
            }
        }
    }
    return false;
}

/* Asks by every name until the autopilot has answered to one. */
static void send_read(const struct parameters *parameters, struct autopilot_link *link,
                      size_t index)
{
    const struct parameter_name *known = parameters->list[index].name;

    FOR_EACH_NAME (name, &parameters->facts.rules[index]) {
        if (!known || known == name) {
            link_read_parameter(link, name->text);
        }
    }
}

/* Reads or corrects a parameter that is not safe yet. Returns false if nothing is due. Nothing is
 * corrected until every value is known, because one rule may depend on another's value. */
static bool attend_to(struct parameters *parameters, struct autopilot_link *link, size_t index,
                      bool is_armed)
{
    struct parameter *parameter = &parameters->list[index];
    bool corrects = parameters->are_complete && !is_armed && may_correct(parameters, parameter);
    int64_t period_ms = corrects || !is_resolved(parameter) ? RETRY_MS : WATCH_PERIOD_MS;

    if (is_safe(parameters, index) || link->now_ms - parameter->asked_ms < period_ms) {
        return false;
    }
    if (!is_resolved(parameter) && parameters->answer_count >= parameter->answers_when_due) {
        parameter->miss_count++;
        judge_all(parameters);
    }
    parameter->asked_ms = link->now_ms;
    parameter->answers_when_due = parameters->answer_count + 1;
    if (corrects) {
        link_set_parameter(link, parameter->name->text, parameter->wanted);
    } else {
        send_read(parameters, link, index);
    }
    return true;
}

/* An answer may be lost, so a value is sent again until the autopilot has answered. */
static void switch_actions(struct parameters *parameters, struct autopilot_link *link)
{
    for (size_t i = 0; i < parameters->facts.rule_count; i++) {
        struct parameter *parameter = &parameters->list[i];
        const struct failsafe_action *action = parameter->action;

        if (action && parameter->name && link->now_ms - parameter->asked_ms >= RETRY_MS &&
            (parameter->is_switching ||
             (parameter->value == action->lands && parameter->wanted == action->returns) ||
             (parameter->value == action->returns && parameter->wanted == action->lands))) {
            parameter->asked_ms = link->now_ms;
            parameter->is_switching = true;
            link_set_parameter(link, parameter->name->text, parameter->wanted);
        }
    }
}

static size_t take_turn(size_t *next, size_t count)
{
    size_t index = *next;

    *next = index + 1 < count ? index + 1 : 0;
    return index;
}

void parameters_tend(struct parameters *parameters, struct autopilot_link *link, bool is_armed)
{
    size_t count = parameters->facts.rule_count;

    if (parameters->has_chosen_actions) {
        switch_actions(parameters, link);
    }
    if (link->now_ms < parameters->next_request_ms || (is_armed && parameters->are_known)) {
        return;
    }
    parameters->next_request_ms = link->now_ms + BURST_PERIOD_MS;
    for (size_t tried = 0, sent = 0; !parameters->are_safe && tried < count && sent < BURST_SIZE;
         tried++) {
        sent += attend_to(parameters, link, take_turn(&parameters->next_urgent, count), is_armed);
    }
    /* These answers also show that the link works, without which no request counts as missed. */
    if (!parameters->are_known || link->now_ms >= parameters->next_refresh_ms) {
        parameters->next_refresh_ms = link->now_ms + REFRESH_PERIOD_MS;
        send_read(parameters, link, take_turn(&parameters->next_refresh, count));
    }
}

bool parameters_are_known(const struct parameters *parameters)
{
    return parameters->are_known;
}

bool parameters_are_complete(const struct parameters *parameters)
{
    return parameters->are_complete;
}

bool parameters_are_safe(const struct parameters *parameters)
{
    return parameters->are_safe;
}

bool parameters_enforce_fence(const struct parameters *parameters)
{
    for (size_t i = 0; i < parameters->facts.rule_count; i++) {
        if (parameters->facts.rules[i].need == PARAMETER_FOR_ZONES &&
            !is_as_wanted(&parameters->list[i])) {
            return false;
        }
    }
    return true;
}

bool parameters_could_be_corrected(const struct parameters *parameters)
{
    for (size_t i = 0; i < parameters->facts.rule_count; i++) {
        if (!is_safe(parameters, i) && is_correctable(&parameters->list[i])) {
            return true;
        }
    }
    return false;
}

bool parameters_describe(const struct parameters *parameters, size_t index, struct buffer *text)
{
    const struct parameter_rule *rule = &parameters->facts.rules[index];
    const struct parameter *parameter = &parameters->list[index];
    bool ok = is_safe(parameters, index);

    if (!parameter->name && ok) {
        return true;
    }
    if (parameter->name) {
        buffer_append_format(text, "%s is %g", parameter->name->text, parameter->value);
    } else {
        FOR_EACH_NAME (name, rule) {
            buffer_append_format(text, "%s%s", name == rule->names ? "" : " or ", name->text);
        }
        buffer_append_text(text, " was not reported by the autopilot");
    }
    if (!ok && is_correctable(parameter)) {
        buffer_append_format(text, " and must be %g", parameter->wanted);
    } else if (!ok && parameter->name && isfinite(parameter->wanted)) {
        buffer_append_format(text, " and must be %g or %s; set it yourself", parameter->wanted,
                             parameter->wanted > parameter->value ? "more" : "less");
    }
    buffer_append_format(text, " (%s)", rule->purpose);
    return ok;
}
