#include "ground/dry_run/script_copy.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/script/script_set.h"

/* `path` is KIND/NAME.lua. */
static bool write_script(const struct script_copy *copy, const char *path, const char *text,
                         struct error *err)
{
    char *folder = text_format("%s/%.*s", copy->own, (int)strcspn(path, "/"), path);
    char *file = text_format("%s/%s", copy->own, path);
    bool ok = file_make_folder(folder, err) && file_replace(file, text, err);

    free(file);
    free(folder);
    return ok;
}

static bool write_named(const struct script_copy *copy, const char *kind, const char *name,
                        const char *text, struct error *err)
{
    char *path = text_format("%s/%s.lua", kind, name);
    bool ok = write_script(copy, path, text, err);

    free(path);
    return ok;
}

static bool copy_own_scripts(const struct script_copy *copy, const char *data, struct error *err)
{
    char *folder = text_format("%s/" DATA_LUA, data);
    json_t *set = script_set_read(folder, NULL);
    const char *path;
    json_t *text;
    bool ok = true;

    json_object_foreach (set, path, text) {
        ok = ok && write_script(copy, path, json_string_value(text), err);
    }
    json_decref(set);
    free(folder);
    return ok;
}

bool script_copy_make(struct script_copy *copy, const struct dry_run_spec *spec, const char *data,
                      struct error *err)
{
    *copy = (struct script_copy){ file_make_temporary_folder(err),
                                  file_beside_program(SHIPPED_FOLDER "/lua") };
    return copy->own && (!data || copy_own_scripts(copy, data, err)) &&
           (!spec->draft || write_named(copy, SCRIPT_PROTOCOLS, spec->protocol, spec->draft, err));
}

void script_copy_remove(struct script_copy *copy)
{
    struct error ignored;

    if (copy->own) {
        file_remove_folder(copy->own, &ignored);
    }
    free(copy->own);
    free(copy->shipped);
}

struct script_folders script_copy_folders(const struct script_copy *copy)
{
    return (struct script_folders){ .own = copy->own, .shipped = copy->shipped };
}
