#include "ground/cli/fly/script_words.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/script/files.h"

static json_t *read_draft(const char *path, struct error *err)
{
    const char *file = basename(path);
    const char *dot = strrchr(file, '.');
    size_t length = dot && strcmp(dot, ".lua") == 0 ? (size_t)(dot - file) : strlen(file);
    char *name = text_format("%.*s", (int)length, file);
    struct buffer text = { 0 };

    text_repair_utf8(name, strlen(name));
    json_t *draft =
        file_read(path, SCRIPT_MAX_BYTES, &text, err) && script_clean_text(&text, name, err)
            ? json_pack("{s:s, s:s}", "name", name, "text", text.data)
            : NULL;
    buffer_free(&text);
    free(name);
    return draft;
}

json_t *script_words_read(const struct words *words, struct error *err)
{
    json_t *entries = json_array();
    bool ok = true;

    for (size_t i = 0; ok && i < words->count; i++) {
        const char *word = words->items[i];
        json_t *entry = strpbrk(word, "./")            ? read_draft(word, err)
                        : script_check_name(word, err) ? json_string(word)
                                                       : NULL;
        ok = json_array_append_new(entries, entry) == 0;
    }
    return json_keep_if(ok, entries);
}
