/* Reads the scripts that `bandada trial` is given on its command line. */
#pragma once

#include "core/base/json.h"
#include "core/config/options.h"

/* Returns a new list, or NULL after a failure. A word with a dot or a slash is a file, which
 * becomes a draft as {"name", "text"}. Any other word stays a script's name. */
json_t *script_words_read(const struct words *words, struct error *err);
