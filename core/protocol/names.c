#include "core/protocol/names.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/mesh/work.h"
#include "core/script/bundle.h"

/* The vehicles run these by themselves. */
static const char NOT_FOR_REQUESTS[] = "wait land manual bid check";

bool protocol_may_be_named(const char *name)
{
    return !text_is_listed(name, NOT_FOR_REQUESTS);
}

static void add_in_order(json_t *names, const char *name)
{
    size_t at = 1;
    int order = 1;

    if (text_is_listed(name, NOT_FOR_REQUESTS) || strcmp(name, WORK_DEFAULT_PROTOCOL) == 0) {
        return;
    }
    while (at < json_array_size(names) &&
           (order = strcmp(name, json_string_value(json_array_get(names, at)))) > 0) {
        at++;
    }
    if (order != 0) {
        json_array_insert_new(names, at, json_string(name));
    }
}

static void add_folder(json_t *names, const char *folder)
{
    char *path = text_format("%s/" SCRIPT_PROTOCOLS, folder);
    DIR *files = opendir(path);

    for (const struct dirent *file; files && (file = readdir(files));) {
        if (script_is_file_name(file->d_name)) {
            char *name = text_format("%.*s", (int)strcspn(file->d_name, "."), file->d_name);
            add_in_order(names, name);
            free(name);
        }
    }
    if (files) {
        closedir(files);
    }
    free(path);
}

json_t *protocol_list_names(const struct script_folders *folders)
{
    const char *const places[] = { folders->own, folders->fleets, folders->shipped };
    json_t *names = json_pack("[s]", WORK_DEFAULT_PROTOCOL);

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (places[i]) {
            add_folder(names, places[i]);
        }
    }
    return names;
}

static void refuse_name(const struct script_folders *folders, const char *name, struct error *err)
{
    json_t *names = protocol_list_names(folders);
    struct buffer known = { 0 };

    for (size_t i = 0; i < json_array_size(names); i++) {
        buffer_append_format(&known, "%s%s", i ? ", " : "",
                             json_string_value(json_array_get(names, i)));
    }
    error_set(err, ERROR_INVALID, "unknown_protocol",
              "there is no protocol '%.64s' for a request to name; the protocols are %s", name,
              known.data);
    buffer_free(&known);
    json_decref(names);
}

json_t *protocol_read_named(const struct script_folders *folders, const char *name,
                            struct error *err)
{
    if (text_is_listed(name, NOT_FOR_REQUESTS) || !script_check_name(name, err)) {
        refuse_name(folders, name, err);
        return NULL;
    }
    json_t *bundle = bundle_read(folders, SCRIPT_PROTOCOLS, name, err);
    if (!bundle && strcmp(name, WORK_DEFAULT_PROTOCOL) == 0) {
        /* The vehicles fall back to a version that they can read. */
        return bundle_read(&(struct script_folders){ .shipped = folders->shipped },
                           SCRIPT_PROTOCOLS, name, err);
    }
    if (!bundle && err->kind == ERROR_NOT_FOUND) {
        refuse_name(folders, name, err);
    }
    return bundle;
}
