/* Shortens a sample's JSON to about a quarter, losing nothing: a byte stands for a common phrase or
 * for two digits. Unpacking is little more than copying, so history is sent without formatting a
 * single number. This is a stored format: a phrase is never changed, and adding one needs a
 * migration, so that an older program refuses the database.
 */
#pragma once

#include "core/base/buffer.h"

/* Both append. */
void packing_pack(const char *text, size_t length, struct buffer *packed);
void packing_unpack(const uint8_t *packed, size_t length, struct buffer *text);
