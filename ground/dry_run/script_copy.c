#include "ground/dry_run/script_copy.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/script/script_set.h"

/* `path` is KIND/NAME.lua. */
static bool write_script(const char *folder, const char *path, const char *text, struct error *err)
{
    char *subfolder = text_format("%s/%.*s", folder, (int)strcspn(path, "/"), path);
    char *file = text_format("%s/%s", folder, path);
    bool ok = file_make_folder(subfolder, err) && file_replace(file, text, err);

    free(file);
    free(subfolder);
    return ok;
}

static bool copy_folder(const char *from, const char *to, struct error *err)
{
    json_t *set = script_set_read(from, NULL);
    const char *path;
    json_t *text;
    bool ok = true;

    json_object_foreach (set, path, text) {
        ok = ok && write_script(to, path, json_string_value(text), err);
    }
    json_decref(set);
    return ok;
}

bool script_copy_add(const struct script_copy *copy, const char *kind, const char *name,
                     const char *text, struct error *err)
{
    char *path = text_format("%s/%s.lua", kind, name);
    bool ok =
        write_script(copy->own, path, text, err) && write_script(copy->merged, path, text, err);

    free(path);
    return ok;
}

bool script_copy_make(struct script_copy *copy, const struct dry_run_spec *spec, const char *data,
                      struct error *err)
{
    *copy = (struct script_copy){ .temporary = file_make_temporary_folder(err) };
    if (!copy->temporary) {
        return false;
    }
    copy->own = text_format("%s/own", copy->temporary);
    copy->merged = text_format("%s/merged", copy->temporary);
    copy->shipped = file_beside_program(SHIPPED_FOLDER "/lua");

    char *saved = data ? text_format("%s/" DATA_LUA, data) : NULL;
    bool ok = copy_folder(saved, copy->own, err) && copy_folder(copy->shipped, copy->merged, err) &&
              copy_folder(copy->own, copy->merged, err);

    free(saved);
    return ok && (!spec->draft ||
                  script_copy_add(copy, SCRIPT_PROTOCOLS, spec->protocol, spec->draft, err));
}

void script_copy_remove(struct script_copy *copy)
{
    struct error ignored;

    if (copy->temporary) {
        file_remove_folder(copy->temporary, &ignored);
    }
    free(copy->temporary);
    free(copy->own);
    free(copy->merged);
    free(copy->shipped);
}

struct script_folders script_copy_for_ground(const struct script_copy *copy)
{
    return (struct script_folders){ .own = copy->own, .shipped = copy->shipped };
}

struct script_folders script_copy_for_vehicle(const struct script_copy *copy)
{
    return (struct script_folders){ .shipped = copy->merged };
}
