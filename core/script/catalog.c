#include "core/script/catalog.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BASE_KEY "base"

uint32_t script_hash_label(const struct script_hash *hash)
{
    const uint8_t *bytes = hash->bytes;

    return (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

bool script_hash_equals(const struct script_hash *a, const struct script_hash *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

void script_hash_to_text(const struct script_hash *hash, char text[SCRIPT_HASH_TEXT])
{
    sodium_bin2hex(text, SCRIPT_HASH_TEXT, hash->bytes, sizeof hash->bytes);
}

bool script_hash_from_text(const char *text, struct script_hash *hash)
{
    return text && strlen(text) == SCRIPT_HASH_TEXT - 1 &&
           sodium_hex2bin(hash->bytes, sizeof hash->bytes, text, SCRIPT_HASH_TEXT - 1, NULL, NULL,
                          NULL) == 0;
}

struct script_hash script_hash_of(const char *text, size_t length)
{
    struct script_hash hash;

    crypto_generichash(hash.bytes, sizeof hash.bytes, (const uint8_t *)text, length, NULL, 0);
    return hash;
}

static json_t *text_of(const json_t *catalog, const struct script_hash *hash)
{
    char key[SCRIPT_HASH_TEXT];

    script_hash_to_text(hash, key);
    return json_object_get(catalog, key);
}

static void put(json_t *catalog, const struct script_hash *hash, json_t *text)
{
    char key[SCRIPT_HASH_TEXT];

    script_hash_to_text(hash, key);
    json_attach(catalog, key, json_incref(text));
}

struct script_hash catalog_add(json_t *catalog, json_t *text)
{
    const struct script_hash hash =
        script_hash_of(json_string_value(text), json_string_length(text));

    put(catalog, &hash, text);
    return hash;
}

static void add_entry(json_t *entries, const char *key, struct script_hash hash)
{
    char text[SCRIPT_HASH_TEXT];

    script_hash_to_text(&hash, text);
    json_attach(entries, key, json_string(text));
}

struct script_hash catalog_add_files(json_t *catalog, const json_t *files,
                                     const struct script_hash *base)
{
    json_t *entries = json_object();
    const char *path;
    json_t *text;

    if (base) {
        add_entry(entries, BASE_KEY, *base);
    }
    json_object_foreach ((json_t *)files, path, text) {
        add_entry(entries, path, catalog_add(catalog, text));
    }
    char *written = json_to_text(entries);
    json_t *listing = json_string(written);
    const struct script_hash hash = catalog_add(catalog, listing);

    json_decref(listing);
    free(written);
    json_decref(entries);
    return hash;
}

const json_t *catalog_find(const json_t *catalog, uint32_t label, struct script_hash *hash)
{
    char prefix[sizeof "ffffffff"];
    const char *key;
    json_t *text;

    snprintf(prefix, sizeof prefix, "%08" PRIx32, label);
    json_object_foreach ((json_t *)catalog, key, text) {
        if (strncmp(key, prefix, sizeof prefix - 1) == 0 &&
            (!hash || script_hash_from_text(key, hash))) {
            return text;
        }
    }
    return NULL;
}

/* Returns a new reference. A text that is missing, or is not a listing, has no entries. */
static json_t *read_entries(const json_t *catalog, const struct script_hash *listing)
{
    return json_loads(json_string_value(text_of(catalog, listing)), 0, NULL);
}

static bool find_base(const json_t *catalog, const struct script_hash *listing,
                      struct script_hash *base)
{
    json_t *entries = read_entries(catalog, listing);
    bool has_base = script_hash_from_text(json_text_at(entries, BASE_KEY), base);

    json_decref(entries);
    return has_base;
}

typedef void visitor(void *context, const struct script_hash *hash, json_t *text);

static void visit_entries(const json_t *catalog, const struct script_hash *listing, visitor *visit,
                          void *context)
{
    json_t *entries = read_entries(catalog, listing);
    struct script_hash hash;
    const char *path;
    json_t *entry;

    json_object_foreach (entries, path, entry) {
        if (script_hash_from_text(json_string_value(entry), &hash)) {
            visit(context, &hash, text_of(catalog, &hash));
        }
    }
    json_decref(entries);
}

/* Visits every text that the listing needs. The text is NULL if the catalog lacks it. */
static void visit_all(const json_t *catalog, const struct script_hash *listing, visitor *visit,
                      void *context)
{
    struct script_hash base;

    visit(context, listing, text_of(catalog, listing));
    visit_entries(catalog, listing, visit, context);
    if (find_base(catalog, listing, &base)) {
        visit_entries(catalog, &base, visit, context);
    }
}

struct missing_list {
    struct script_hash *hashes;
    size_t count;
    size_t most;
};

static void note_if_missing(void *context, const struct script_hash *hash, json_t *text)
{
    struct missing_list *list = context;

    if (!text && list->count < list->most) {
        list->hashes[list->count++] = *hash;
    }
}

size_t catalog_find_missing(const json_t *catalog, const struct script_hash *listing,
                            struct script_hash *missing, size_t most)
{
    struct missing_list list = { missing, .most = most };

    visit_all(catalog, listing, note_if_missing, &list);
    return list.count;
}

json_t *catalog_files(const json_t *catalog, const struct script_hash *listing)
{
    json_t *entries = read_entries(catalog, listing);
    json_t *files = json_object();
    const char *path;
    json_t *entry;

    json_object_del(entries, BASE_KEY);
    json_object_foreach (entries, path, entry) {
        json_attach(files, path, json_incref(json_object_get(catalog, json_string_value(entry))));
    }
    json_decref(entries);
    return files;
}

json_t *catalog_base_files(const json_t *catalog, const struct script_hash *listing)
{
    struct script_hash base;

    return find_base(catalog, listing, &base) ? catalog_files(catalog, &base) : json_object();
}

static void copy_text(void *extract, const struct script_hash *hash, json_t *text)
{
    put(extract, hash, text);
}

json_t *catalog_extract(const json_t *catalog, const struct script_hash *listing)
{
    json_t *extract = json_object();

    visit_all(catalog, listing, copy_text, extract);
    return extract;
}
