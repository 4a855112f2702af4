#include "core/teleop/keys.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <zmq.h>

#include "core/base/text.h"

struct teleop_keys teleop_keys_of(const struct mesh_key *fleet_key, uint32_t node_id)
{
    uint8_t secret[crypto_scalarmult_SCALARBYTES];
    uint8_t public[crypto_scalarmult_BYTES];
    struct teleop_keys keys;

    crypto_kdf_derive_from_key(secret, sizeof secret, node_id, "teleop__", fleet_key->bytes);
    crypto_scalarmult_base(public, secret);
    zmq_z85_encode(keys.secret_key, secret, sizeof secret);
    zmq_z85_encode(keys.public_key, public, sizeof public);
    return keys;
}

struct teleop_identity teleop_identity_of(const struct teleop_keys *keys, const char *name)
{
    struct teleop_identity identity;
    uint8_t digest[crypto_generichash_BYTES_MIN];
    char digits[2 * sizeof digest + 1];

    crypto_generichash(digest, sizeof digest, (const uint8_t *)keys->public_key, TELEOP_KEY_LENGTH,
                       NULL, 0);
    sodium_bin2hex(digits, sizeof digits, digest, sizeof digest);
    snprintf(identity.id, sizeof identity.id, "%.8s-%.4s-8%.3s-8%.3s-%.12s", digits, digits + 8,
             digits + 13, digits + 17, digits + 20);
    text_copy(identity.name, sizeof identity.name, name);
    return identity;
}

bool teleop_check_key(const char *text, struct error *err)
{
    uint8_t bytes[crypto_scalarmult_BYTES];

    return (strlen(text) == TELEOP_KEY_LENGTH && zmq_z85_decode(bytes, text)) ||
           FAIL(err, ERROR_INVALID, "bad_key", "must be a CURVE key, %d characters of Z85",
                TELEOP_KEY_LENGTH);
}
