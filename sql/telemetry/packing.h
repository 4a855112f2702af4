/* Compresses a sample's JSON to about a quarter, without loss: one byte stands for a common phrase
 * or for two digits. Unpacking is little more than copying, so history is sent without formatting
 * any number. This is a stored format. Never change a phrase, and add a migration with any new
 * phrase, so that an older program refuses the database. */
#pragma once

#include "core/base/buffer.h"

/* Both functions append to their last argument. */
void packing_pack(const char *text, size_t length, struct buffer *packed);
void packing_unpack(const uint8_t *packed, size_t length, struct buffer *text);
