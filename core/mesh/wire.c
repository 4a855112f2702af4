#include "core/mesh/wire.h"

#include <sodium.h>

uint32_t wire_hash(const uint8_t *bytes, size_t length)
{
    uint8_t digest[crypto_generichash_BYTES_MIN];

    crypto_generichash(digest, sizeof digest, bytes, length, NULL, 0);
    return (uint32_t)digest[0] << 24 | digest[1] << 16 | digest[2] << 8 | digest[3] | 1;
}
