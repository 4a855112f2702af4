#include "core/script/choice.h"

bool script_has_failed(const json_t *failed, const json_t *bundle)
{
    for (size_t i = 0; i < json_array_size(failed); i++) {
        if (json_equal(json_array_get(failed, i), bundle)) {
            return true;
        }
    }
    return false;
}

/* Takes over the bundle. Returns false if the bundle is NULL or has failed before. */
static bool try_bundle(struct script_choice *choice, const json_t *failed, json_t *bundle,
                       enum script_source source)
{
    json_decref(choice->bundle);
    choice->bundle = bundle;
    choice->source = source;
    return bundle && !script_has_failed(failed, bundle);
}

struct script_choice script_choose(const struct script_candidates *candidates)
{
    const struct script_folders shipped = { .shipped = candidates->folders->shipped };
    const json_t *failed = candidates->failed;
    struct script_choice choice = { 0 };
    struct error ignored;
    json_t *current =
        bundle_read(candidates->folders, candidates->kind, candidates->name, &choice.why);

    choice.is_file_unreadable = !current;
    if (!try_bundle(&choice, failed, current, SCRIPT_CURRENT_FILE) &&
        !try_bundle(&choice, failed,
                    candidates->read_earlier(candidates->context, candidates->name, current),
                    SCRIPT_EARLIER_VERSION)) {
        try_bundle(&choice, failed,
                   bundle_read(&shipped, candidates->kind, candidates->default_name, &ignored),
                   SCRIPT_SHIPPED_DEFAULT);
    }
    return choice;
}
