#include "ground/dry_run/setup.h"

#include "core/base/text.h"
#include "core/protocol/child.h"
#include "core/protocol/description.h"
#include "core/protocol/names.h"
#include "core/protocol/params.h"

#define SIMULATED_MAGNITUDES "irradiance temperature"

static const char DRIVER_START[] =
    "local function one() return 1 end\n"
    "return {\n"
    "  { magnitude = 'irradiance', unit = 'W/m2', read = simulator.irradiance },\n"
    "  { magnitude = 'temperature', unit = 'degC', read = simulator.temperature },\n";

struct question {
    const struct dry_run_spec *spec;
    const json_t *bundle;
};

static json_t *needs_of(struct description *description, const struct dry_run_spec *spec)
{
    const json_t *declared = description_params(description);
    json_t *given = json_object_get(spec->request, "params");
    struct description_terms terms;
    struct error ignored;
    json_t *params =
        declared ? params_fill(declared, given, spec->protocol, &ignored) : json_object();

    return params && description_terms(description, params, &terms, &ignored)
               ? needs_to_json(&terms.needs)
               : NULL;
}

/* Runs in a child process, which ends without freeing anything. */
static json_t *ask_protocol(const void *context, struct error *err)
{
    const struct question *question = context;
    struct description *description =
        description_open(question->bundle, question->spec->protocol, err);

    if (!description) {
        return NULL;
    }
    const char *sample = description_works_on(description, "paths")   ? "path"
                         : description_works_on(description, "areas") ? "area"
                                                                      : "point";
    return json_pack("{s:s, s:o*}", "sample", sample, "needs",
                     needs_of(description, question->spec));
}

static void append_stand_in(struct buffer *driver, const char *magnitude)
{
    buffer_append_text(driver, "  { magnitude = '");
    for (const char *byte = magnitude; *byte; byte++) {
        buffer_append_format(driver, "\\%03d", (unsigned char)*byte);
    }
    buffer_append_text(driver, "', unit = 'stand-in', read = one },\n");
}

static bool add_driver(const struct script_copy *scripts, const json_t *needs, json_t *stand_ins,
                       struct error *err)
{
    const json_t *magnitudes = json_object_get(needs, "magnitudes");
    struct buffer driver = { 0 };

    buffer_append_text(&driver, DRIVER_START);
    for (size_t i = 0; i < json_array_size(magnitudes); i++) {
        const char *magnitude = json_string_value(json_array_get(magnitudes, i));
        if (!text_is_listed(magnitude, SIMULATED_MAGNITUDES)) {
            append_stand_in(&driver, magnitude);
            json_array_append_new(stand_ins, json_string(magnitude));
        }
    }
    buffer_append_text(&driver, "}\n");

    bool ok = script_copy_add(scripts, SCRIPT_SENSORS, DRY_RUN_DRIVER, driver.data, err);
    buffer_free(&driver);
    return ok;
}

bool dry_run_set_up(const struct dry_run_spec *spec, const struct scene *scene,
                    const struct script_copy *scripts, json_t *stand_ins, struct error *err)
{
    const struct script_folders folders = script_copy_for_ground(scripts);
    struct error ignored;
    json_t *bundle = protocol_read_named(&folders, spec->protocol, &ignored);
    const struct question question = { spec, bundle };
    json_t *answer = bundle ? child_call(ask_protocol, &question, spec->protocol, &ignored) : NULL;

    if (!spec->is_on_site) {
        const char *suited = answer ? json_text_at(answer, "sample") : "point";
        scene_add_sample(scene, spec->sample ? spec->sample : suited, spec->request);
    }
    bool ok = add_driver(scripts, json_object_get(answer, "needs"), stand_ins, err);

    json_decref(answer);
    json_decref(bundle);
    return ok;
}
