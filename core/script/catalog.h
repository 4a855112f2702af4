/* A catalog holds texts by their hash: it is a JSON object that maps a hash, in hexadecimal, to a
 * string. A text is a script, or a listing.
 *
 * A listing names the files of a script set or of a bundle. It is a JSON object that maps each path
 * to the hash of its text, so one hash stands for all the files. A listing may also name a base,
 * which is another listing. The ground lists its saved scripts on the base of its shipped scripts,
 * so that an edit changes only a short listing. */
#pragma once

#include "core/base/json.h"
#include "core/mesh/scripts/messages.h"

enum { SCRIPT_HASH_TEXT = 2 * sizeof(struct script_hash) + 1 };

uint32_t script_hash_label(const struct script_hash *hash);
bool script_hash_equals(const struct script_hash *a, const struct script_hash *b);
void script_hash_to_text(const struct script_hash *hash, char text[SCRIPT_HASH_TEXT]);
bool script_hash_from_text(const char *text, struct script_hash *hash);
struct script_hash script_hash_of(const char *text, size_t length);

/* `text` is a JSON string, which the catalog shares. */
struct script_hash catalog_add(json_t *catalog, json_t *text);

/* Adds the files and their listing, and returns the listing's hash. `base` may be NULL. */
struct script_hash catalog_add_files(json_t *catalog, const json_t *files,
                                     const struct script_hash *base);

/* Returns the text with that label, as a borrowed JSON string, or NULL. `hash` may be NULL. */
const json_t *catalog_find(const json_t *catalog, uint32_t label, struct script_hash *hash);

/* Finds the texts that the catalog lacks of a listing, of its files and of its base. Returns how
 * many of them it has put in `missing`. */
size_t catalog_find_missing(const json_t *catalog, const struct script_hash *listing,
                            struct script_hash *missing, size_t most);

/* Each returns a new object, which leaves out whatever the catalog lacks. The first has the
 * listing's own files by path, and the second has the files of its base. The third is a catalog of
 * only the texts that the listing needs. */
json_t *catalog_files(const json_t *catalog, const struct script_hash *listing);
json_t *catalog_base_files(const json_t *catalog, const struct script_hash *listing);
json_t *catalog_extract(const json_t *catalog, const struct script_hash *listing);
