#include "core/script/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"

bool script_check_name(const char *name, struct error *err)
{
    size_t length = strlen(name);

    return (length > 0 && length <= SCRIPT_MAX_NAME &&
            strspn(name, SCRIPT_NAME_ALPHABET) == length) ||
           FAIL(err, ERROR_INVALID, "bad_script_name",
                "a script's name is its file name without .lua, and has up to %d letters, digits, "
                "'-' and '_'",
                SCRIPT_MAX_NAME);
}

bool script_is_file_name(const char *file_name)
{
    size_t length = strspn(file_name, SCRIPT_NAME_ALPHABET);

    return length > 0 && length <= SCRIPT_MAX_NAME && strcmp(file_name + length, ".lua") == 0;
}

bool script_clean_text(struct buffer *text, const char *name, struct error *err)
{
    buffer_append_text(text, "");
    if (strlen(text->data) != text->length) {
        return FAIL(err, ERROR_INVALID, "script_error",
                    "%s.lua has zero bytes, as UTF-16 does: save it as UTF-8", name);
    }
    text_repair_utf8(text->data, text->length);
    return true;
}

bool script_read(const struct script_folders *folders, const char *kind, const char *name,
                 struct buffer *text, struct error *err)
{
    const char *const places[] = { folders->own, folders->fleets, folders->shipped };

    if (!script_check_name(name, err)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (!places[i]) {
            continue;
        }
        char *path = text_format("%s/%s/%s.lua", places[i], kind, name);
        bool found = file_read(path, SCRIPT_MAX_BYTES, text, err);
        free(path);
        if (found || err->kind != ERROR_NOT_FOUND) {
            return found && script_clean_text(text, name, err);
        }
    }
    return FAIL(err, ERROR_NOT_FOUND, "unknown_script",
                "lua/%s/%s.lua is neither in the data folder nor shipped", kind, name);
}

bool script_is_own(const struct script_folders *folders, const char *kind, const char *name)
{
    char *path = folders->own ? text_format("%s/%s/%s.lua", folders->own, kind, name) : NULL;
    bool exists = path && access(path, F_OK) == 0;

    free(path);
    return exists;
}
