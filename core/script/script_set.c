#include "core/script/script_set.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

bool script_path_is_of_kind(const char *path, const char *kind)
{
    return strncmp(path, kind, strlen(kind)) == 0 && path[strlen(kind)] == '/';
}

static bool is_needed_to_land(const char *path)
{
    return script_path_is_of_kind(path, SCRIPT_LIBRARIES) ||
           text_is_listed(path, SCRIPT_PROTOCOLS "/wait.lua " SCRIPT_PROTOCOLS "/land.lua");
}

static void read_file(json_t *set, const char *folder, const char *kind, const char *name,
                      const json_t *previous)
{
    char *path = text_format("%s/%s.lua", kind, name);
    struct buffer text = { 0 };
    struct error err;

    if (script_read(&(struct script_folders){ .own = folder }, kind, name, &text, &err)) {
        json_attach(set, path, json_string(text.data));
    } else if (err.kind == ERROR_INTERNAL && is_needed_to_land(path)) {
        json_attach(set, path, json_incref(json_object_get(previous, path)));
    } else if (err.kind != ERROR_NOT_FOUND) {
        text_repair_utf8(err.message, strlen(err.message));
        json_attach(set, path, json_sprintf("error([====[%s]====], 0)", err.message));
    }
    buffer_free(&text);
    free(path);
}

static void keep_kind(json_t *set, const char *kind, const json_t *previous)
{
    const char *path;
    json_t *text;

    json_object_foreach ((json_t *)previous, path, text) {
        if (script_path_is_of_kind(path, kind)) {
            json_object_set(set, path, text);
        }
    }
}

static int is_script_entry(const struct dirent *entry)
{
    return script_is_file_name(entry->d_name);
}

/* Not alphasort, whose order depends on the locale. */
static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void read_kind(json_t *set, const char *folder, const char *kind, const json_t *previous)
{
    char *path = text_format("%s/%s", folder, kind);
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_script_entry, compare_entries);

    if (count < 0 && errno != ENOENT && errno != ENOTDIR) {
        keep_kind(set, kind, previous);
    }
    for (int i = 0; i < count; i++) {
        char *name = entries[i]->d_name;
        name[strcspn(name, ".")] = '\0';
        read_file(set, folder, kind, name, previous);
        free(entries[i]);
    }
    free(entries);
    free(path);
}

json_t *script_set_read(const char *folder, const json_t *previous)
{
    static const char *const kinds[] = { SCRIPT_LIBRARIES, SCRIPT_PROTOCOLS, SCRIPT_SENSORS };
    json_t *set = json_object();

    for (size_t i = 0; folder && i < COUNT_OF(kinds); i++) {
        read_kind(set, folder, kinds[i], previous);
    }
    return set;
}

json_t *script_set_overlay(const json_t *lower, const json_t *upper)
{
    json_t *set = json_object();

    json_object_update(set, (json_t *)lower);
    json_object_update(set, (json_t *)upper);
    return set;
}
