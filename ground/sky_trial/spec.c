#include "ground/sky_trial/spec.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/fleet_defaults.h"
#include "core/script/bundle.h"
#include "ground/assign/policy/plan.h"
#include "ground/sim_setup/sim_settings.h"

#define RECENT_MEAN "recent-mean"

enum { LONGEST_TRIAL_S = 6 * 3600, FURTHEST_AHEAD_S = 300, MOST_FIXED_SENSORS = 250 };

struct lists {
    json_t *policies;
    json_t *patrols;
    json_t *fixed;
    json_t *models;
};

static bool read_sky(json_t *given, struct trial_spec *spec, struct error *err)
{
    json_t *text = NULL;
    const struct field fields[] = {
        { "name", .text = &spec->sky_name, .limit = FIELD_NAME_BYTES },
        { "text", .json = &text },
    };

    if (!given || json_is_true(given) || json_is_string(given)) {
        spec->sky_name = json_is_string(given) ? json_string_value(given) : "builtin";
        return true;
    }
    if (json_is_object(given) && !fields_read(given, "sky", fields, COUNT_OF(fields), err)) {
        return false;
    }
    spec->sky_name = spec->sky_name ? spec->sky_name : "upload";
    spec->sky_text = json_string_value(text);
    spec->sky_length = json_string_length(text);
    return spec->sky_text ||
           FAIL(err, ERROR_INVALID, "bad_field",
                "sky must be \"builtin\", \"sim\", or a table as {\"name\",\"text\"}");
}

static bool read_named(const struct script_folders *folders, const char *kind, const char *name,
                       struct trial_script *script, struct error *err)
{
    bool is_model = strcmp(kind, SCRIPT_MODELS) == 0;
    struct error why;

    *script = (struct trial_script){ name, bundle_read(folders, kind, name, &why) };
    return script->bundle ||
           FAIL(err, ERROR_INVALID, is_model ? "unknown_model" : "unknown_policy", "no %s '%s': %s",
                is_model ? "model" : "policy", name, why.message);
}

/* `given` is a script's name, or a draft as {"name", "text"}. */
static bool read_script(const struct script_folders *folders, const char *kind, json_t *given,
                        struct trial_script *script, struct error *err)
{
    const char *name = json_string_value(given);
    const char *text = NULL;
    const struct field fields[] = {
        { "name", .text = &name, .limit = FIELD_NAME_BYTES },
        { "text", .text = &text, .limit = SCRIPT_MAX_BYTES },
    };

    if (!name && !fields_read(given, "draft", fields, COUNT_OF(fields), err)) {
        return false;
    }
    name = name ? name : "draft";
    if (!text) {
        return read_named(folders, kind, name, script, err);
    }
    *script = (struct trial_script){ name, bundle_from_text(folders, kind, name, text) };
    return true;
}

static bool add_flights(const struct script_folders *folders, const json_t *list,
                        enum trial_entry_kind kind, struct trial_spec *spec, struct error *err)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct trial_entry *entry = &spec->entries[spec->entry_count++];
        entry->kind = kind;
        if (!read_script(folders, SCRIPT_POLICIES, json_array_get(list, i), &entry->policy, err)) {
            return false;
        }
        entry->label =
            text_format("%s%s", kind == ENTRY_PATROL ? "patrol:" : "", entry->policy.name);
    }
    return true;
}

static bool add_fixed(const json_t *points, struct trial_spec *spec, struct error *err)
{
    struct buffer label = { 0 };
    bool ok = json_array_size(points) > 0 && json_array_size(points) <= MOST_FIXED_SENSORS;

    buffer_append_text(&label, "fixed:");
    for (size_t i = 0; ok && i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        buffer_append_text(&label, i > 0 ? " " : "");
        if (json_is_string(point)) {
            buffer_append_text(&label, json_string_value(point));
        } else {
            buffer_append_integer(&label, json_integer_value(point));
            ok = json_is_integer(point);
        }
    }
    spec->entries[spec->entry_count++] =
        (struct trial_entry){ ENTRY_FIXED, label.data, .points = points };
    return ok || FAIL(err, ERROR_INVALID, "bad_field",
                      "each of fixed must be a list of 1 to %d points, by id or name",
                      MOST_FIXED_SENSORS);
}

static bool check_lists(const struct lists *lists, struct error *err)
{
    const json_t *all[] = { lists->policies, lists->patrols, lists->fixed, lists->models };
    size_t entry_count = json_array_size(lists->policies) + json_array_size(lists->patrols) +
                         json_array_size(lists->fixed);

    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i] && !json_is_array(all[i])) {
            return FAIL(err, ERROR_INVALID, "bad_field",
                        "policies, patrols, fixed and models must be lists");
        }
    }
    return (entry_count <= TRIAL_MAX_ENTRIES &&
            json_array_size(lists->models) <= TRIAL_MAX_ENTRIES) ||
           FAIL(err, ERROR_INVALID, "bad_field",
                "a trial takes up to %d policies, patrols and sets of fixed sensors, and as many "
                "models",
                TRIAL_MAX_ENTRIES);
}

static bool read_entries(const struct script_folders *folders, const struct lists *lists,
                         struct trial_spec *spec, struct error *err)
{
    bool ok = add_flights(folders, lists->policies, ENTRY_WATCH, spec, err) &&
              add_flights(folders, lists->patrols, ENTRY_PATROL, spec, err);

    for (size_t i = 0; ok && i < json_array_size(lists->fixed); i++) {
        ok = add_fixed(json_array_get(lists->fixed, i), spec, err);
    }
    if (!ok || spec->entry_count > 0) {
        return ok;
    }
    spec->entries[spec->entry_count++] =
        (struct trial_entry){ ENTRY_WATCH, .label = text_format(PLAN_WATCH_POLICY) };
    return read_named(folders, SCRIPT_POLICIES, PLAN_WATCH_POLICY, &spec->entries->policy, err);
}

static bool has_model(const struct trial_spec *spec, const char *name)
{
    for (size_t i = 0; i < spec->model_count; i++) {
        if (strcmp(spec->models[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool read_models(const struct script_folders *folders, const json_t *list,
                        const char *default_model, struct trial_spec *spec, struct error *err)
{
    const struct script_folders shipped = { .shipped = folders->shipped };
    bool ok = true;

    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        json_t *given = json_array_get(list, i);
        if (!json_is_string(given) || strcmp(json_string_value(given), TRIAL_CONSTANT) != 0) {
            ok =
                read_script(folders, SCRIPT_MODELS, given, &spec->models[spec->model_count++], err);
        }
    }
    if (ok && spec->model_count == 0) {
        ok = read_named(folders, SCRIPT_MODELS, default_model, &spec->models[spec->model_count++],
                        err);
    }
    return ok &&
           (has_model(spec, RECENT_MEAN) || read_named(&shipped, SCRIPT_MODELS, RECENT_MEAN,
                                                       &spec->models[spec->model_count++], err));
}

bool trial_spec_read(json_t *body, const struct script_folders *folders, const char *default_model,
                     struct trial_spec *spec, struct error *err)
{
    struct lists lists = { 0 };
    json_t *sky = NULL;
    double vehicles = SIM_DEFAULT_VEHICLES;
    const struct field fields[] = {
        { "sky", .json = &sky },
        { "magnitude", .text = &spec->magnitude, .limit = FIELD_NAME_BYTES },
        { "unit", .text = &spec->unit, .limit = FIELD_NAME_BYTES },
        { "seed", .real = &spec->seed, .max = UINT32_MAX },
        { "vehicles", .real = &vehicles, .min = 1, .max = FLEET_MAX_VEHICLES },
        { "duration", .real = &spec->duration_s, .min = 1, .max = LONGEST_TRIAL_S },
        { "scoredFrom", .real = &spec->scored_from_s, .max = LONGEST_TRIAL_S },
        { "ahead", .real = &spec->ahead_s, .min = 1, .max = FURTHEST_AHEAD_S },
        { "patrolEvery", .real = &spec->patrol_every_s, .min = 1, .max = LONGEST_TRIAL_S },
        { "fixedEvery", .real = &spec->fixed_every_s, .min = 1, .max = LONGEST_TRIAL_S },
        { "params", .json = &spec->params },
        { "policies", .json = &lists.policies },
        { "patrols", .json = &lists.patrols },
        { "fixed", .json = &lists.fixed },
        { "models", .json = &lists.models },
    };

    *spec = (struct trial_spec){ .seed = NAN,
                                 .duration_s = NAN,
                                 .scored_from_s = 600,
                                 .ahead_s = 60,
                                 .patrol_every_s = 60,
                                 .fixed_every_s = 5 };
    if (!fields_read(body, "sky trial", fields, COUNT_OF(fields), err)) {
        return false;
    }
    spec->vehicle_count = (size_t)vehicles;
    return ((vehicles == floor(vehicles) && !(spec->seed > floor(spec->seed))) ||
            FAIL(err, ERROR_INVALID, "bad_field", "vehicles and seed must be whole numbers")) &&
           read_sky(sky, spec, err) && check_lists(&lists, err) &&
           read_entries(folders, &lists, spec, err) &&
           read_models(folders, lists.models, default_model, spec, err);
}

void trial_spec_release(struct trial_spec *spec)
{
    for (size_t i = 0; i < spec->entry_count; i++) {
        free(spec->entries[i].label);
        json_decref(spec->entries[i].policy.bundle);
    }
    for (size_t i = 0; i < spec->model_count; i++) {
        json_decref(spec->models[i].bundle);
    }
}
