/* Which protocols a request may name. */
#pragma once

#include "core/base/json.h"
#include "core/script/files.h"

/* False for the protocols that vehicles run by themselves, such as land. */
bool protocol_may_be_named(const char *name);

/* Returns a new list. The default protocol comes first, and the rest are in alphabetical order. */
json_t *protocol_list_names(const struct script_folders *folders);

/* Returns the protocol's bundle as a new reference. Fails as "unknown_protocol" unless a request
 * may name it. */
json_t *protocol_read_named(const struct script_folders *folders, const char *name,
                            struct error *err);
